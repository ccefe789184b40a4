suri_add_library(fibers SOURCES devices.cpp memory.cpp LINK suri::serial)
suri_mark_backend(fibers ACCELERATOR AccFibers)
