suri_add_library(gpu SOURCES driver.cpp event.cpp queue.cpp LINK suri::common)
