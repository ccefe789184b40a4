find_package(MPI QUIET COMPONENTS CXX)

# Lets Open MPI start more ranks than there are cores, also as root.
function(use_ranks test)
    set_property(TEST ${test} PROPERTY ENVIRONMENT
        OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_rmaps_base_oversubscribe=1
        PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe OMPI_MCA_mpi_yield_when_idle=1
        OMPI_MCA_odls_base_sigkill_timeout=0 OMP_WAIT_POLICY=passive SURI_BANDWIDTH=10 ${ARGN})
    set_tests_properties(${test} PROPERTIES LABELS ranks PROCESSORS 2)
endfunction()

set(openmp $<TARGET_NAME_IF_EXISTS:suri::openmp>)
add_test_program(ranks same_bits.cpp collectives.cpp messages.cpp random_steps.cpp fusing.cpp adopt.cpp slabs.cpp
    gpus.cpp gradients.cpp flawed_mpi.cpp schemes.cpp solve.cpp transfer.cpp
    LINK random_scheme random_problem suri::autodiff suri::mpi suri::fibers ${openmp} LAUNCHER ${MPIEXEC_EXECUTABLE} -n 8)
target_compile_options(ranks PRIVATE -O1)
set_source_files_properties(slabs.cpp gpus.cpp gradients.cpp flawed_mpi.cpp schemes.cpp solve.cpp transfer.cpp threads.cpp
    PROPERTIES COMPILE_OPTIONS -O0)
if(has_hdf5 AND has_png)
    target_sources(ranks PRIVATE files.cpp)
    target_link_libraries(ranks PRIVATE suri::io)
    set_source_files_properties(threads.cpp PROPERTIES COMPILE_DEFINITIONS HAS_FILES)
    set_source_files_properties(files.cpp PROPERTIES COMPILE_OPTIONS -O0)
endif()
if(TARGET suri::jit)
    target_sources(ranks PRIVATE generated.cpp)
    target_link_libraries(ranks PRIVATE suri::jit)
    set_source_files_properties(generated.cpp PROPERTIES COMPILE_OPTIONS -O0)
endif()
target_sources(ranks PRIVATE threads.cpp) # last, since ranks that have used threads stay in that mode
suri_lint_together(ranks)
use_ranks(ranks OMP_NUM_THREADS=2)
add_test(NAME ranks_nine COMMAND ${MPIEXEC_EXECUTABLE} -n 9 $<TARGET_FILE:ranks> [nine])
use_ranks(ranks_nine)

add_executable(end_before_gpu end_before_gpu.cpp)
target_link_libraries(end_before_gpu PRIVATE suri::mpi suri::fibers)
target_compile_options(end_before_gpu PRIVATE -O0)
add_test(NAME ranks_end_before_gpu COMMAND ${MPIEXEC_EXECUTABLE} -n 2 $<TARGET_FILE:end_before_gpu>)
use_ranks(ranks_end_before_gpu)
set_tests_properties(ranks_end_before_gpu PROPERTIES FAIL_REGULAR_EXPRESSION "runtime has ended first")

add_executable(faults faults.cpp)
target_link_libraries(faults PRIVATE suri::mpi suri::serial ${openmp})
add_test(NAME ranks_faults COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/faults.sh $<TARGET_FILE:faults> ${MPIEXEC_EXECUTABLE})
add_test(NAME ranks_large COMMAND ${MPIEXEC_EXECUTABLE} -n 2 $<TARGET_FILE:faults> large)
use_ranks(ranks_faults)
use_ranks(ranks_large)
if(TARGET diffusion3d)
    add_test(NAME ranks_examples
        COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/examples.sh $<TARGET_FILE_DIR:diffusion3d> ${MPIEXEC_EXECUTABLE} ${CMAKE_COMMAND})
    use_ranks(ranks_examples)
endif()
if(TARGET acoustic3d AND has_hdf5)
    add_test(NAME ranks_survival
        COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/survival.sh $<TARGET_FILE:acoustic3d> ${MPIEXEC_EXECUTABLE})
    use_ranks(ranks_survival)
endif()
if(TARGET fortran_host)
    find_package(MPI QUIET COMPONENTS Fortran)
    list(TRANSFORM MPI_Fortran_INCLUDE_DIRS PREPEND -I OUTPUT_VARIABLE includes)
    add_test(NAME ranks_fortran_host
        COMMAND bash ${PROJECT_SOURCE_DIR}/test/example/fortran_host.sh $<TARGET_FILE_DIR:fortran_host> ${MPIEXEC_EXECUTABLE}
                ${PROJECT_SOURCE_DIR}/example/fortran_host/solver.f90 ${CMAKE_Fortran_COMPILER} ${includes})
    use_ranks(ranks_fortran_host OMP_NUM_THREADS=2)
endif()
