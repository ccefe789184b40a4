# The tests on ranks use these problems too.
add_library(random_problem STATIC random_problem.cpp random_column.cpp)
target_link_libraries(random_problem PUBLIC test_support suri::solve suri::fibers $<TARGET_NAME_IF_EXISTS:suri::openmp>)
target_compile_options(random_problem PRIVATE -O0)

add_test_program(solve random_problems.cpp methods.cpp columns.cpp systems.cpp errors.cpp gradients.cpp transfer.cpp
    LINK random_problem)
if(has_hdf5 AND has_png)
    target_sources(solve PRIVATE restart.cpp)
    target_link_libraries(solve PRIVATE suri::io)
endif()
target_compile_options(solve PRIVATE -O0)
set_target_properties(solve PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
suri_lint_together(solve)
file(APPEND ${PROJECT_BINARY_DIR}/linted_together.txt test/solve/on_gpu.cpp\n) # It only includes other sources.

foreach(gpu IN LISTS gpus)
    add_gpu_test_program(${gpu} solve on_gpu.cpp NEEDS ${gpu} LINK suri::solve)
endforeach()

add_executable(front_door_darcy ../front_door/darcy.cpp)
target_link_libraries(front_door_darcy PRIVATE suri::solve)
suri_use_backend(front_door_darcy serial)
add_test(NAME front_door_darcy COMMAND front_door_darcy)
