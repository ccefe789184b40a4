suri_add_library(cpu SOURCES allocate.cpp copy.cpp host.cpp LINK suri::common)
