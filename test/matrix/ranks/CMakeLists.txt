# A project that vendors Suri for its ranks.
cmake_minimum_required(VERSION 3.25)
project(extremes CXX)
add_subdirectory(../../.. suri)
add_executable(extremes extremes.cpp)
target_link_libraries(extremes PRIVATE suri::serial suri::mpi)
