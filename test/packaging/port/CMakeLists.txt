# An unchanged Fortran program with an installed Suri.
cmake_minimum_required(VERSION 3.25)
project(heat Fortran CXX)
find_package(suri REQUIRED)
add_executable(heat heat.f90)
target_compile_options(heat PRIVATE -fdefault-integer-8)
set_source_files_properties(heat.f90 PROPERTIES COMPILE_OPTIONS -fdefault-real-8)
suri_use_backend(heat fibers)
suri_port(heat)
