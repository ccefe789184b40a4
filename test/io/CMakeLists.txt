add_test_program(io backends.cpp background.cpp checkpoint.cpp config.cpp frames.cpp loop.cpp restart.cpp series.cpp
    signals.cpp time.cpp LINK suri::io suri::fibers)
target_compile_definitions(io PRIVATE FIXTURE_DIR="${CMAKE_CURRENT_SOURCE_DIR}")
if(NOT CMAKE_CXX_FLAGS MATCHES sanitize AND NOT CMAKE_CROSSCOMPILING) # neither lets a process limit its memory
    target_sources(io PRIVATE memory.cpp)
endif()
find_package(PNG REQUIRED)
target_sources(io PRIVATE picture.cpp)
target_link_libraries(io PRIVATE PNG::PNG)
set_target_properties(io PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
target_compile_options(io PRIVATE $<$<CONFIG:Release>:-O0>) # all that takes time is in the library
if(TARGET suri::cuda)
    add_gpu_test_program(cuda io backends.cpp LINK suri::io NEEDS cuda)
endif()

find_program(SURI_PYTHON python3 HINTS ${PROJECT_SOURCE_DIR}/build/venv/bin NO_CACHE)
execute_process(COMMAND ${SURI_PYTHON} -c "import h5netcdf, h5py, netCDF4, vtkmodules, xarray"
                RESULT_VARIABLE lacks_readers ERROR_QUIET)
add_executable(io_tool tool.cpp)
target_link_libraries(io_tool PRIVATE suri::io suri::serial)
target_compile_options(io_tool PRIVATE -O0)
if(lacks_readers)
    message(STATUS "Suri: leaving out the tests with other programs' readers, since Python lacks some")
else()
    add_test(NAME io_readers COMMAND ${SURI_PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/readers.py $<TARGET_FILE:io_tool>)
    set_tests_properties(io_readers PROPERTIES LABELS readers)
    add_dependencies(toolchains io_tool)
endif()

add_subdirectory(input)
suri_lint_together(io)
