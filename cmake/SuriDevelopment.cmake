# Settings for working on Suri itself. A parent project never reads this file.

option(SURI_TESTS "Build the tests (Catch2)" OFF)
option(SURI_EXAMPLES "Build the examples (CLI11)" OFF)
option(SURI_BENCHMARKS "Build the benchmarks (Google Benchmark)" OFF)
option(SURI_WARNINGS "Turn warnings on" OFF)
option(SURI_WERROR "Make those warnings errors" OFF)
option(SURI_SEPARATE_SOURCES "Compile a library's sources one by one, which is slower from cold and quicker after an edit" OFF)
option(SURI_NATIVE "Compile for this machine's processor" OFF)
set(SURI_EXAMPLE_BACKEND "" CACHE STRING "The examples' backend; by default, the best on the CPU")

if(NOT SURI_STENCIL AND (SURI_TESTS OR SURI_EXAMPLES OR SURI_BENCHMARKS))
    message(FATAL_ERROR "Suri's tests, examples and benchmarks need SURI_STENCIL=ON")
endif()

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
# nvcc passes its own -O3 to the host compiler last, where it would override a target's level.
set(CMAKE_CUDA_FLAGS_RELEASE "-Xcompiler=-O3 -DNDEBUG" CACHE STRING "Flags for nvcc in a Release build")
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)

# The sanitizers are clang's, which gfortran cannot link with.
if((SURI_TESTS OR SURI_EXAMPLES) AND SURI_IO AND NOT CMAKE_CXX_FLAGS MATCHES sanitize)
    suri_has_compiler(has_fortran Fortran)
    if(has_fortran)
        enable_language(Fortran)
    else()
        message(STATUS "Suri: leaving out the Fortran example and tests, since there is no such compiler")
    endif()
endif()

# Suri's own build never downloads fparser. `./dev` installs it into build/venv.
set(SURI_CAN_PORT FALSE)
if(CMAKE_Fortran_COMPILER_LOADED)
    find_program(Python3_EXECUTABLE python3 HINTS ${PROJECT_SOURCE_DIR}/build/venv/bin NO_CACHE)
    suri_find_package(OpenMP COMPONENTS Fortran)
    execute_process(COMMAND ${Python3_EXECUTABLE} ${PROJECT_SOURCE_DIR}/src/tools/port/suri-port --help
                    RESULT_VARIABLE lacks_fparser OUTPUT_QUIET ERROR_QUIET)
    if(lacks_fparser OR NOT TARGET OpenMP::OpenMP_Fortran)
        message(STATUS "Suri: leaving out what tests and measures suri_port, since Python lacks fparser or Fortran lacks OpenMP")
    else()
        set(SURI_CAN_PORT TRUE)
        # This is the solver of example/fortran_host without its port by hand.
        set(SURI_PLAIN_SOLVER ${PROJECT_BINARY_DIR}/plain_solver.f90)
        set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS example/fortran_host/solver.f90)
        file(READ example/fortran_host/solver.f90 solver)
        string(REGEX REPLACE "[^\n]*! port\n" "" solver "${solver}")
        file(CONFIGURE OUTPUT ${SURI_PLAIN_SOLVER} CONTENT "@solver@" @ONLY)
    endif()
endif()

# The tests and benchmarks also build for each GPU whose runtime is found. A machine whose compiler for that GPU is missing
# or does not work must still get those for the CPU. A compiler that the user has chosen is taken as it is.
if((SURI_TESTS OR SURI_BENCHMARKS) AND NOT SURI_EXAMPLE_BACKEND MATCHES "cuda|hip")
    if(SURI_CUDA AND "${CMAKE_CUDA_COMPILER}${CMAKE_CUDA_HOST_COMPILER}$ENV{CUDACXX}$ENV{CUDAHOSTCXX}" STREQUAL "")
        suri_find_cuda()
        if(CUDAToolkit_FOUND)
            execute_process(COMMAND "${CUDAToolkit_NVCC_EXECUTABLE}" -std=c++20 -E -x cu /dev/null
                            RESULT_VARIABLE nvcc_fails OUTPUT_QUIET ERROR_QUIET)
        endif()
        if(CUDAToolkit_FOUND AND (nvcc_fails OR CUDAToolkit_VERSION VERSION_LESS SURI_OLDEST_CUDA))
            message(STATUS "Suri: no cuda backend, since there is no nvcc, ${SURI_OLDEST_CUDA} or later, that accepts the host compiler")
            set(SURI_CUDA OFF)
        endif()
    endif()
    if(SURI_HIP AND "${CMAKE_HIP_COMPILER}$ENV{HIPCXX}" STREQUAL "")
        suri_find_hip()
        find_program(hipcc hipcc HINTS ${ROCM_PATH} $ENV{ROCM_PATH} /opt/rocm PATH_SUFFIXES bin NO_CACHE)
        if(TARGET suri::hip_runtime AND NOT hipcc)
            message(STATUS "Suri: no hip backend, since hipcc was not found")
            set(SURI_HIP OFF)
        endif()
    endif()
endif()

function(suri_add_host_flags)
    list(JOIN ARGN "," joined)
    add_compile_options("$<$<COMPILE_LANGUAGE:C,CXX,Fortran,HIP>:${ARGN}>" "$<$<COMPILE_LANGUAGE:CUDA>:-Xcompiler=${joined}>")
endfunction()

if(SURI_WARNINGS)
    suri_add_host_flags(-Wall -Wextra -Wconversion)
    add_compile_options("$<$<COMPILE_LANGUAGE:C,CXX>:-Wpedantic;-Wshadow>" $<$<COMPILE_LANGUAGE:Fortran>:-std=f2018>
                        $<$<COMPILE_LANGUAGE:CUDA>:-Xptxas=--warn-on-spills>)
endif()
if(SURI_WERROR)
    suri_add_host_flags(-Werror)
    add_compile_options($<$<COMPILE_LANGUAGE:CUDA>:--Werror=all-warnings>)
endif()
if(SURI_NATIVE)
    suri_add_host_flags(-march=native)
endif()

# What is slow to build, or needs a GPU's compiler, is left out of `all` and is part of the target `toolchains`.
# Its tests have that label.
add_custom_target(toolchains)
function(suri_move_to_toolchains target)
    set_target_properties(${target} PROPERTIES EXCLUDE_FROM_ALL ON)
    add_dependencies(toolchains ${target})
endfunction()

# All that `./dev gpu` runs, and the tests among it.
add_custom_target(cuda_programs)
add_custom_target(cuda_tests)
add_dependencies(cuda_programs cuda_tests)

# For a GPU's program whose host code only has to build, or to launch and check.
function(suri_optimise_kernels_only target)
    target_compile_options(${target} PRIVATE
        $<$<COMPILE_LANGUAGE:CUDA>:-Xcompiler=-O0> "$<$<COMPILE_LANGUAGE:HIP>:SHELL:-Xarch_host -O0>")
endfunction()

# Gives clang-tidy a host compile command for a source that only a GPU's compiler builds. The other arguments are its libraries.
function(suri_lint_as_host_code source)
    string(MAKE_C_IDENTIFIER lint_${source} target)
    add_library(${target} OBJECT EXCLUDE_FROM_ALL ${source})
    target_link_libraries(${target} PRIVATE ${ARGN})
endfunction()

# Lets clang-tidy check a target's sources as one file, which reads the headers once. The analyzer treats what a file of
# this name includes as its own. `./dev lint` takes the list of sources that need no check of their own.
file(WRITE ${PROJECT_BINARY_DIR}/linted_together.txt "")
function(suri_lint_together target)
    get_target_property(sources ${target} SOURCES)
    get_target_property(folder ${target} SOURCE_DIR)
    set(text "")
    foreach(source IN LISTS sources)
        cmake_path(ABSOLUTE_PATH source BASE_DIRECTORY ${folder})
        string(APPEND text "#include \"${source}\" // NOLINT(bugprone-suspicious-include)\n")
        cmake_path(RELATIVE_PATH source BASE_DIRECTORY ${PROJECT_SOURCE_DIR})
        file(APPEND ${PROJECT_BINARY_DIR}/linted_together.txt "${source}\n")
    endforeach()
    cmake_path(RELATIVE_PATH folder BASE_DIRECTORY ${PROJECT_SOURCE_DIR})
    string(REGEX REPLACE "/.*" "" top ${folder})
    set(together ${PROJECT_BINARY_DIR}/lint/${target}/UnifiedSource.cpp)
    file(CONFIGURE OUTPUT ${together} CONTENT "${text}")
    if(EXISTS ${PROJECT_SOURCE_DIR}/${top}/.clang-tidy)
        configure_file(${PROJECT_SOURCE_DIR}/${top}/.clang-tidy ${PROJECT_BINARY_DIR}/lint/${target}/.clang-tidy COPYONLY)
    endif()
    add_library(lint_${target} OBJECT EXCLUDE_FROM_ALL ${together})
    target_include_directories(lint_${target} PRIVATE $<TARGET_PROPERTY:${target},INCLUDE_DIRECTORIES>)
    target_compile_definitions(lint_${target} PRIVATE $<TARGET_PROPERTY:${target},COMPILE_DEFINITIONS>)
    get_target_property(libraries ${target} LINK_LIBRARIES)
    target_link_libraries(lint_${target} PRIVATE ${libraries})
    target_compile_features(lint_${target} PRIVATE cxx_std_20)
endfunction()

# Leaves the calling directory out if `package` is missing, and says so.
macro(suri_find_or_leave_out part package)
    suri_find_config(${package} ${ARGN})
    if(NOT ${package}_FOUND)
        message(STATUS "Suri: leaving out the ${part}, since ${package} was not found")
        return()
    endif()
endmacro()
