set(openmp $<TARGET_NAME_IF_EXISTS:suri::openmp>)
add_test_program(jit stages.cpp random.cpp cache.cpp LINK suri::jit suri::fibers ${openmp})
target_compile_options(jit PRIVATE $<$<CONFIG:Release>:-O1>)
set_target_properties(jit PROPERTIES UNITY_BUILD ON)
suri_lint_together(jit)
foreach(gpu IN LISTS gpus)
    add_gpu_test_program(${gpu} jit stages.cpp NEEDS ${gpu} LINK suri::jit)
endforeach()

# The same text must compile with the other of g++ and clang.
find_program(SURI_CLANG clang++-19)
if(SURI_CLANG AND CMAKE_CXX_COMPILER_ID STREQUAL GNU)
    add_test(NAME jit_with_clang COMMAND jit [language])
    add_dependencies(toolchains jit)
    set_tests_properties(jit_with_clang PROPERTIES
        LABELS toolchains ENVIRONMENT "SURI_JIT_CXX=${SURI_CLANG};OMP_WAIT_POLICY=passive")
endif()

if(TARGET suri::cuda)
    add_test_program(jit_gpu_code gpu_code.cpp LINK suri::jit suri::autodiff LABELS toolchains)
    target_compile_options(jit_gpu_code PRIVATE -O0)
    target_compile_definitions(jit_gpu_code PRIVATE $<$<TARGET_EXISTS:suri::hip>:HAS_HIPRTC>)
    suri_move_to_toolchains(jit_gpu_code)
endif()
