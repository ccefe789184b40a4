suri_find_or_leave_out(tests Catch2)

add_library(test_support STATIC support/main.cpp support/mock_gpu.cpp support/model.cpp)
target_include_directories(test_support PUBLIC .)
target_link_libraries(test_support PUBLIC Catch2::Catch2 suri::serial suri::gpu)
set_source_files_properties(support/main.cpp PROPERTIES COMPILE_OPTIONS -O0) # all of Catch2
add_library(needs_host OBJECT support/needs.cpp)

if(TARGET suri::cuda)
    add_library(needs_cuda OBJECT support/needs.cpp)
    target_compile_definitions(needs_cuda PRIVATE NEEDS_CUDA)
    target_link_libraries(needs_cuda PRIVATE suri::cuda)
endif()

# add_test_program(<name> <source>... [NEEDS host|cuda] [LABELS <label>...] [LAUNCHER <word>...])
function(add_test_program name)
    cmake_parse_arguments(PARSE_ARGV 1 arg "" "NEEDS" "LABELS;LAUNCHER")
    if(NOT arg_NEEDS)
        set(arg_NEEDS host)
    endif()
    add_executable(${name} ${arg_UNPARSED_ARGUMENTS})
    target_link_libraries(${name} PRIVATE test_support needs_${arg_NEEDS})
    add_test(NAME ${name} COMMAND ${arg_LAUNCHER} ${CMAKE_CROSSCOMPILING_EMULATOR} $<TARGET_FILE:${name}>)
    # More threads than most test grids divide by, which sleep when they outnumber the cores.
    set_tests_properties(${name} PROPERTIES
        SKIP_RETURN_CODE 77 LABELS "${arg_LABELS}" ENVIRONMENT "OMP_NUM_THREADS=3;OMP_WAIT_POLICY=passive")
endfunction()

add_test_program(units core/vec.cpp core/error.cpp backends/gpu.cpp halo/box_fill.cpp schedule/tiling.cpp
                 stencil/footprint.cpp)

# Each of these runs on the CPU backends and the mock GPU, and again, compiled by nvcc, on a real one.
foreach(source conformance/launch conformance/memory grid/field stencil/language run/steps run/random_steps run/reduce)
    string(REPLACE / _ name ${source})
    add_test_program(${name} ${source}.cpp)
    target_link_libraries(${name} PRIVATE $<TARGET_NAME_IF_EXISTS:suri::openmp>)
    if(TARGET suri::cuda)
        add_test_program(cuda_${name} ${source}.cpp NEEDS cuda LABELS gpu)
        suri_use_backend(cuda_${name} cuda)
    endif()
endforeach()

if(TARGET suri::openmp)
    add_test_program(openmp backends/openmp.cpp)
    target_link_libraries(openmp PRIVATE suri::openmp)
    set_property(TEST openmp APPEND PROPERTY
        ENVIRONMENT LSAN_OPTIONS=suppressions=${CMAKE_CURRENT_SOURCE_DIR}/backends/openmp.leaks)
endif()

if(TARGET suri::cuda)
    add_test_program(cuda_presence backends/cuda_presence.cpp LABELS gpu)
    target_link_libraries(cuda_presence PRIVATE suri::cuda)
    set_property(TEST cuda_presence APPEND PROPERTY ENVIRONMENT CUDA_VISIBLE_DEVICES=-1)
    add_test_program(cuda_coexistence backends/coexistence.cpp LABELS gpu)
    suri_use_backend(cuda_coexistence cuda)
endif()
suri_lint_as_host_code(backends/coexistence.cpp test_support)

add_subdirectory(simd)
add_subdirectory(structure)
add_subdirectory(compile_errors)
add_subdirectory(packaging)
if(TARGET diffusion3d)
    add_subdirectory(example)
endif()
