# Every other backend links this one: a program can always run on the host.
suri_add_library(serial LINK suri::cpu)
suri_mark_backend(serial ACCELERATOR AccSerial)
