if(NOT TARGET suri::io)
    return()
endif()

suri_add_library(c HEADERS ${PROJECT_SOURCE_DIR}/include SOURCES api.cpp exports.cpp host_grid.cpp LINK suri::io suri::serial EXPORT io)
suri_add_fortran_module(${PROJECT_SOURCE_DIR}/include/suri)
