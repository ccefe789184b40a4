suri_add_library(fibers
    SOURCES devices.cpp execution.cpp footprint.cpp launch_checker.cpp mapping.cpp memory.cpp operation.cpp
            ordering.cpp queue.cpp
    LINK suri::serial)
suri_mark_backend(fibers ACCELERATOR AccFibers)
suri_sanitize_fibers()
