# Every other backend links this one: a program can always run on the host.
suri_add_library(serial LINK suri::cpu)
if(SURI_STENCIL)
    target_link_libraries(suri_serial INTERFACE suri::stencil)
endif()
suri_mark_backend(serial ACCELERATOR AccSerial)
