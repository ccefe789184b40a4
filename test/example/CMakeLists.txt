add_test(NAME example_command_line
    COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/command_line.sh $<TARGET_FILE:diffusion3d> ${CMAKE_COMMAND} $<BOOL:${has_png}>)

set(backends serial fibers ${SURI_EXAMPLE_BACKEND})
foreach(backend openmp tbb)
    if(TARGET suri::${backend})
        list(APPEND backends ${backend})
    endif()
endforeach()

function(add_example_test script)
    add_test(NAME example_${script}
        COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/${script}.sh $<TARGET_FILE_DIR:diffusion3d> ${ARGN})
    set_tests_properties(example_${script} PROPERTIES LABELS "${SURI_EXAMPLE_BACKEND}"
        ENVIRONMENT "OMP_WAIT_POLICY=passive;SURI_BANDWIDTH=10")
endfunction()

add_example_test(kernels ${backends})
if(CMAKE_BUILD_TYPE STREQUAL Release)
    add_example_test(solvers ${backends})
    add_example_test(references "$<IF:$<BOOL:${SURI_EXAMPLE_BACKEND}>,${SURI_EXAMPLE_BACKEND},serial>")
    if(TARGET bssn)
        add_example_test(bssn "$<IF:$<BOOL:${SURI_EXAMPLE_BACKEND}>,${SURI_EXAMPLE_BACKEND},serial>" $<TARGET_EXISTS:suri::cuda>)
    endif()
    if(has_hdf5 AND has_png)
        add_example_test(long_runs "$<IF:$<BOOL:${SURI_EXAMPLE_BACKEND}>,${SURI_EXAMPLE_BACKEND},serial>")
    endif()
endif()
set_tests_properties(example_command_line PROPERTIES LABELS "${SURI_EXAMPLE_BACKEND}")
