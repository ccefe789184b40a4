set(libraries suri::autodiff suri::fibers $<TARGET_NAME_IF_EXISTS:suri::openmp>)
set(has_jit HAS_JIT=$<TARGET_EXISTS:suri::jit>)

# The tests on ranks use these steps too.
add_library(random_scheme STATIC random_scheme.cpp)
target_link_libraries(random_scheme PUBLIC test_support ${libraries})
target_compile_definitions(random_scheme PUBLIC ${has_jit})
target_compile_options(random_scheme PRIVATE $<$<CONFIG:Release>:-O1>)

add_test_program(schemes same_bits.cpp stretched.cpp fitted_walls.cpp reconstruction.cpp boxes.cpp columns.cpp
    integrators.cpp steps.cpp LINK random_scheme)
if(has_hdf5 AND has_png)
    target_sources(schemes PRIVATE files.cpp)
    target_link_libraries(schemes PRIVATE suri::io)
endif()
target_compile_options(schemes PRIVATE -O0)
set_target_properties(schemes PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
suri_lint_together(schemes)
file(APPEND ${PROJECT_BINARY_DIR}/linted_together.txt test/schemes/on_gpu.cpp\n) # It only includes other sources.

foreach(gpu IN LISTS gpus)
    add_gpu_test_program(${gpu} schemes on_gpu.cpp NEEDS ${gpu} LINK suri::autodiff)
    target_compile_definitions(${gpu}_schemes PRIVATE ${has_jit})
endforeach()

add_executable(front_door_stretched ../front_door/stretched.cpp)
suri_use_backend(front_door_stretched serial)
add_test(NAME front_door_stretched COMMAND front_door_stretched)
