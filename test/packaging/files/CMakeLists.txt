# A project that keeps files, with an installed Suri.
cmake_minimum_required(VERSION 3.25)
project(files CXX)
find_package(suri REQUIRED COMPONENTS io)
add_executable(files main.cpp)
target_link_libraries(files PRIVATE suri::io suri::serial)
