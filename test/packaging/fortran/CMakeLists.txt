# A Fortran project with an installed Suri.
cmake_minimum_required(VERSION 3.25)
project(host Fortran CXX)
find_package(suri REQUIRED COMPONENTS fortran)
add_executable(host ../../host/host.f90 ../../host/stages.cpp ../../host/other_axes.cpp)
suri_use_backend(host fibers)
target_link_libraries(host PRIVATE suri::fortran)
