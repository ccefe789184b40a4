suri_find_or_leave_out(tests Catch2)

add_library(test_support STATIC support/main.cpp support/child.cpp support/mock_gpu.cpp support/model.cpp)
target_include_directories(test_support PUBLIC .)
target_link_libraries(test_support PUBLIC Catch2::Catch2 suri::serial suri::gpu)
set_source_files_properties(support/main.cpp support/mock_gpu.cpp PROPERTIES COMPILE_OPTIONS -O0) # slow to optimise

set(gpus "")
foreach(backend serial cuda hip)
    if(TARGET suri::${backend})
        add_library(needs_${backend} OBJECT support/needs.cpp)
        target_link_libraries(needs_${backend} PRIVATE suri::${backend})
        list(APPEND gpus ${backend})
    endif()
endforeach()
list(REMOVE_ITEM gpus serial)
set(cpus suri::fibers $<TARGET_NAME_IF_EXISTS:suri::openmp> $<TARGET_NAME_IF_EXISTS:suri::tbb>)

# add_test_program(<name> <source>... [LINK <target>...] [NEEDS <backend>] [LABELS <label>...] [LAUNCHER <word>...])
function(add_test_program name)
    cmake_parse_arguments(PARSE_ARGV 1 arg "" "NEEDS" "LINK;LABELS;LAUNCHER")
    if(NOT arg_NEEDS)
        set(arg_NEEDS serial)
    endif()
    add_executable(${name} ${arg_UNPARSED_ARGUMENTS})
    target_link_libraries(${name} PRIVATE test_support needs_${arg_NEEDS} ${arg_LINK})
    add_test(NAME ${name} COMMAND ${arg_LAUNCHER} ${CMAKE_CROSSCOMPILING_EMULATOR} $<TARGET_FILE:${name}>)
    # More threads than most test grids divide by, which sleep when they outnumber the cores.
    set_tests_properties(${name} PROPERTIES
        SKIP_RETURN_CODE 77 LABELS "${arg_LABELS}" ENVIRONMENT "OMP_NUM_THREADS=3;OMP_WAIT_POLICY=passive")
    set_property(TEST ${name} APPEND PROPERTY
        ENVIRONMENT LSAN_OPTIONS=suppressions=${PROJECT_SOURCE_DIR}/test/support/libraries.leaks)
endfunction()

macro(add_gpu_test_program gpu name)
    add_test_program(${gpu}_${name} ${ARGN} LABELS toolchains ${gpu})
    suri_use_backend(${gpu}_${name} ${gpu})
    suri_move_to_toolchains(${gpu}_${name})
    if(NOT ${name} STREQUAL coexistence) # the others' host code only launches and checks
        target_compile_options(${gpu}_${name} PRIVATE
            $<$<COMPILE_LANGUAGE:CUDA>:-Xcompiler=-O0> "$<$<COMPILE_LANGUAGE:HIP>:SHELL:-Xarch_host -O0>")
    endif()
endmacro()

add_test_program(units core/vec.cpp core/error.cpp kernel/random.cpp backends/gpu.cpp halo/box_fill.cpp
                 schedule/tiling.cpp stencil/footprint.cpp)

include(conformance/suite.cmake)
add_test_program(conformance ${conformance_sources} LINK ${cpus})
set_target_properties(conformance PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 5)
target_compile_options(conformance PRIVATE $<$<CONFIG:Release>:-O1>) # a third of the time of -O3
suri_lint_together(conformance)
foreach(gpu IN LISTS gpus)
    add_gpu_test_program(${gpu} conformance ${whole_conformance} NEEDS ${gpu})
endforeach()

# The stencil tests are slow to compile, so only those of whole steps also run on fibers, and build for HIP.
foreach(source grid/field stencil/language run/steps run/random_steps run/reduce)
    string(REPLACE / _ name ${source})
    add_test_program(${name} ${source}.cpp LINK $<TARGET_NAME_IF_EXISTS:suri::openmp>)
    if(TARGET suri::cuda)
        add_gpu_test_program(cuda ${name} ${source}.cpp NEEDS cuda)
    endif()
    if(source MATCHES "^run/")
        target_link_libraries(${name} PRIVATE suri::fibers)
        if(TARGET suri::hip)
            add_gpu_test_program(hip ${name} ${source}.cpp NEEDS hip)
        endif()
    endif()
endforeach()

add_test_program(fusing run/fusing.cpp LINK suri::fibers $<TARGET_NAME_IF_EXISTS:suri::openmp> $<TARGET_NAME_IF_EXISTS:suri::tbb>)

# As one source, these share what they compile of the library and of Catch2.
set(solver_parts ${CMAKE_CURRENT_BINARY_DIR}/solver_parts.cpp)
set(includes stencil/arguments halo/walls run/integrators run/points run/access run/diagnostics)
foreach(part IN LISTS includes)
    suri_lint_as_host_code(${part}.cpp test_support suri::fibers)
endforeach()
list(TRANSFORM includes REPLACE ".+" "#include <\\0.cpp>\n")
string(CONCAT includes ${includes})
file(CONFIGURE OUTPUT ${solver_parts} CONTENT "${includes}")
add_test_program(solver_parts ${solver_parts} LINK suri::fibers $<TARGET_NAME_IF_EXISTS:suri::openmp>)
foreach(gpu IN LISTS gpus)
    add_gpu_test_program(${gpu} solver_parts ${solver_parts} NEEDS ${gpu})
endforeach()

# Numbers that depend on no backend, and take too long under a sanitizer.
if(CMAKE_BUILD_TYPE STREQUAL Release)
    add_test_program(numerics stencil/orders.cpp stencil/algebra.cpp stencil/indices.cpp halo/wall_orders.cpp run/references.cpp run/large.cpp
                     LINK $<TARGET_NAME_IF_EXISTS:suri::openmp>)
    target_compile_definitions(numerics PRIVATE REFERENCE_DIR="${PROJECT_SOURCE_DIR}/../shared/reference")
    target_sources(fusing PRIVATE schedule/model.cpp schedule/tuning.cpp)
    target_compile_options(fusing PRIVATE -O1)
    target_compile_options(numerics PRIVATE -O1)
    target_compile_options(solver_parts PRIVATE -O1)
endif()

if(TARGET suri::io)
    get_target_property(has_hdf5 suri_io SURI_HAS_HDF5)
    get_target_property(has_png suri_io SURI_HAS_PNG)
endif()
if(has_hdf5 AND has_png)
    add_subdirectory(io)
endif()
if(TARGET suri::c)
    add_subdirectory(host)
endif()
if(TARGET suri::jit)
    add_subdirectory(jit)
endif()
add_subdirectory(backends)
add_subdirectory(runtime)
add_subdirectory(simd)
add_subdirectory(structure)
add_subdirectory(compile_errors)
add_subdirectory(packaging)
if(TARGET suri::mpi AND CMAKE_BUILD_TYPE STREQUAL Release) # eight ranks take minutes under a sanitizer
    add_subdirectory(ranks)
endif()
if(TARGET diffusion3d)
    add_subdirectory(example)
endif()
