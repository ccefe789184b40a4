# Two shared libraries, each with its own copy of Suri and with hidden symbols, in one program.
cmake_minimum_required(VERSION 3.25)
project(plugins CXX)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
add_subdirectory(${SURI_SOURCE} suri)

add_executable(main main.cpp)
foreach(name first second)
    add_library(${name} SHARED plugin.cpp)
    target_compile_definitions(${name} PRIVATE ENTRY=${name})
    target_link_libraries(${name} PRIVATE suri::fibers)
    target_link_libraries(main PRIVATE ${name})
endforeach()

add_executable(files ../files/main.cpp)
target_link_libraries(files PRIVATE suri::io suri::serial)
