# A project that keeps files, generates code and differentiates, with an installed Suri.
cmake_minimum_required(VERSION 3.25)
project(files CXX)
find_package(suri REQUIRED COMPONENTS io jit autodiff)
add_executable(files main.cpp)
target_link_libraries(files PRIVATE suri::io suri::serial)
add_executable(generated generated.cpp)
target_link_libraries(generated PRIVATE suri::jit suri::autodiff suri::serial)
