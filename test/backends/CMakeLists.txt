add_test_program(cpu cpu.cpp polling.cpp LINK ${cpus})
set_property(TEST cpu APPEND PROPERTY ENVIRONMENT SURI_DEADLOCK_SECONDS=1)
add_test_program(fibers fibers.cpp checker.cpp LINK suri::fibers)
foreach(target cpu fibers)
    set_target_properties(${target} PROPERTIES UNITY_BUILD ON)
    target_compile_options(${target} PRIVATE $<$<CONFIG:Release>:-O1>)
    suri_lint_together(${target})
endforeach()
foreach(backend openmp tbb)
    if(TARGET suri::${backend})
        add_test_program(${backend} ${backend}.cpp LINK suri::${backend})
    endif()
endforeach()

add_test_program(caches_from_sysfs caches.cpp ${PROJECT_SOURCE_DIR}/backends/cpu/caches_from_sysfs.cpp)
# The library defines this function too, so the test's copy needs another name.
target_compile_definitions(caches_from_sysfs PRIVATE find_caches=find_caches_in_sysfs)
if(TARGET suri::hwloc)
    add_test_program(caches_from_hwloc caches.cpp)
    target_compile_definitions(caches_from_hwloc PRIVATE FROM_HWLOC)
endif()

# With gfortran's code in the program, GCC's OpenMP runtime can come before clang's.
if(TARGET suri::openmp AND CMAKE_CXX_COMPILER_ID STREQUAL Clang)
    add_test_program(two_openmp_runtimes two_openmp_runtimes.cpp LINK -l:libgomp.so.1 suri::openmp)
endif()

add_executable(race race.cpp)
target_link_libraries(race PRIVATE suri::fibers)
if(CMAKE_CXX_FLAGS MATCHES "-fsanitize=thread")
    add_test(NAME tsan_accepts_barriers COMMAND race)
    set_tests_properties(tsan_accepts_barriers PROPERTIES LABELS threads)
    foreach(case barrier:Neighbours barrier_in_large_block:Neighbours atomic:Total fence:LastBlock)
        string(REGEX MATCH "(.+):(.+)" found ${case})
        add_test(NAME tsan_finds_missing_${CMAKE_MATCH_1} COMMAND race ${CMAKE_MATCH_1})
        set_tests_properties(tsan_finds_missing_${CMAKE_MATCH_1} PROPERTIES
            LABELS threads PASS_REGULAR_EXPRESSION "data race.*kernel ${CMAKE_MATCH_2}, block {[0-9]+}, thread {[0-9]+}")
    endforeach()
endif()

foreach(gpu IN LISTS gpus)
    add_test_program(${gpu}_presence presence.cpp LINK suri::${gpu} LABELS ${gpu})
    set_property(TEST ${gpu}_presence APPEND PROPERTY ENVIRONMENT CUDA_VISIBLE_DEVICES=-1 HIP_VISIBLE_DEVICES=-1)
    add_gpu_test_program(${gpu} coexistence coexistence.cpp constant.cpp LINK suri::fibers)
endforeach()
suri_lint_as_host_code(coexistence.cpp test_support suri::fibers)
suri_lint_as_host_code(constant.cpp suri::serial)

foreach(backend serial ${gpus})
    add_executable(${backend}_assertion assertion.cpp)
    suri_use_backend(${backend}_assertion ${backend})
    suri_move_to_toolchains(${backend}_assertion)
    # HIP aborts, which CTest would count as a failure whatever the output.
    add_test(NAME ${backend}_assertion COMMAND sh -c "\"$0\" 2>&1 | cat" $<TARGET_FILE:${backend}_assertion>)
    set_tests_properties(${backend}_assertion PROPERTIES
        LABELS "toolchains;${backend}" SKIP_REGULAR_EXPRESSION "no ${backend} device"
        PASS_REGULAR_EXPRESSION "thread 5 says hello.*thread:? [[{]7.*thread_number.acc. != 7")
endforeach()
if(TARGET cuda_assertion)
    add_dependencies(cuda_tests cuda_assertion)
endif()

if(TARGET suri::cuda AND EXISTS ${CUDAToolkit_INCLUDE_DIRS}/nvtx3)
    add_library(nvtx_listener MODULE nvtx_listener.cpp)
    target_link_libraries(nvtx_listener PRIVATE CUDA::toolkit)
    add_test(NAME nvtx COMMAND cuda_presence)
    set_tests_properties(nvtx PROPERTIES
        ENVIRONMENT "CUDA_VISIBLE_DEVICES=-1;NVTX_INJECTION64_PATH=$<TARGET_FILE:nvtx_listener>"
        PASS_REGULAR_EXPRESSION "<allocate><Fill><copy><wait><release>")
endif()
