set(openmp $<TARGET_NAME_IF_EXISTS:suri::openmp>)
add_test_program(autodiff dual.cpp operations.cpp stages.cpp walls.cpp steps.cpp gradients.cpp rules.cpp
    LINK suri::autodiff suri::fibers ${openmp})
target_include_directories(autodiff PRIVATE ${PROJECT_SOURCE_DIR}/example)
set(has_jit $<$<TARGET_EXISTS:suri::jit>:HAS_JIT>)
target_compile_definitions(autodiff PRIVATE ${has_jit})
target_compile_options(autodiff PRIVATE -O0) # the derived code is the library's, or generated
set_target_properties(autodiff PROPERTIES UNITY_BUILD ON)
suri_lint_together(autodiff)
suri_lint_as_host_code(on_gpu.cpp test_support suri::autodiff suri::fibers)
foreach(gpu IN LISTS gpus)
    add_gpu_test_program(${gpu} autodiff on_gpu.cpp NEEDS ${gpu} LINK suri::autodiff)
    target_compile_definitions(${gpu}_autodiff PRIVATE ${has_jit})
endforeach()
