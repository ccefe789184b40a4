# A project with tests and strict warnings of its own, which fetches Suri from SURI_URL and must get nothing else.
cmake_minimum_required(VERSION 3.25)
project(parent CXX)
include(CTest)
# Suri's sources do compare floating-point numbers, so this stands for a warning that a later compiler will learn.
add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:-Werror;-Werror=float-equal>")

include(FetchContent)
FetchContent_Declare(suri GIT_REPOSITORY ${SURI_URL} GIT_TAG main)
FetchContent_MakeAvailable(suri)

# One source, in a folder's several targets: through a shared library, with no backend chosen, and for a GPU.
add_library(solver SHARED solver.cpp)
suri_use_backend(solver ${BACKEND})
add_executable(main main.cpp)
target_link_libraries(main solver)

add_executable(plain_link main.cpp solver.cpp)
target_link_libraries(plain_link PRIVATE suri::serial)

if(TARGET suri::cuda)
    add_executable(on_gpu main.cpp)
    suri_use_backend(on_gpu cuda)
    target_sources(on_gpu PRIVATE solver.cpp)
endif()
