add_test_program(port_sections sections.cpp LINK suri::port)
target_compile_options(port_sections PRIVATE $<$<CONFIG:Release>:-O1>)

if(NOT SURI_CAN_PORT)
    return()
endif()
# Fortran's warnings object to what these programs do on purpose.
set_directory_properties(PROPERTIES COMPILE_OPTIONS "-w;-ffp-contract=off;$<$<BOOL:${SURI_NATIVE}>:-march=native>")
string(REPLACE -O3 -O1 CMAKE_Fortran_FLAGS_RELEASE "${CMAKE_Fortran_FLAGS_RELEASE}")

# add_port_test(<program> SOURCES <file>... BACKENDS <backend>... [LINK <target>...] [LAUNCHER <word>...])
macro(add_port_test program)
    cmake_parse_arguments(arg "" "" "SOURCES;BACKENDS;LINK;LAUNCHER" ${ARGN})
    foreach(backend plain ${arg_BACKENDS})
        set(name port_${program}_${backend})
        if(NOT backend STREQUAL plain AND NOT TARGET suri::${backend})
            continue()
        endif()
        add_executable(${name} programs/checks.f90)
        target_sources(${name} PRIVATE ${arg_SOURCES})
        set_target_properties(${name} PROPERTIES Fortran_MODULE_DIRECTORY ${name}_modules)
        target_compile_definitions(${name} PRIVATE HAS_DEFINITION)
        target_link_libraries(${name} PRIVATE ${arg_LINK})
        if(backend STREQUAL plain)
            continue()
        endif()
        suri_use_backend(${name} ${backend})
        suri_port(${name})
        add_test(NAME ${name} COMMAND ${Python3_EXECUTABLE} -B ${CMAKE_CURRENT_SOURCE_DIR}/compare.py
                                      ${CMAKE_CURRENT_BINARY_DIR} ${program} ${backend} ${arg_LAUNCHER})
        set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE 77 ENVIRONMENT
            "OMP_NUM_THREADS=3;OMP_WAIT_POLICY=passive;OMPI_ALLOW_RUN_AS_ROOT=1;OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1;OMPI_MCA_rmaps_base_oversubscribe=1")
        if(backend IN_LIST gpus)
            suri_move_to_toolchains(${name})
            add_dependencies(${name} port_${program}_plain)
            set_tests_properties(${name} PROPERTIES LABELS "toolchains;${backend}")
        endif()
        if(backend STREQUAL cuda)
            add_dependencies(cuda_tests ${name})
        endif()
    endforeach()
endmacro()

add_port_test(cases BACKENDS openmp fibers cuda hip LINK OpenMP::OpenMP_Fortran
    SOURCES programs/nests.f90 programs/pencils.f90 programs/memory.f90 programs/corners.f90
            programs/legacy.f programs/main.F90)

set(SURI_PORT_SEED 1 CACHE STRING "The seed of the random Fortran nests")
add_custom_command(OUTPUT random_${SURI_PORT_SEED}.f90 DEPENDS random_program.py
    COMMAND ${Python3_EXECUTABLE} ${CMAKE_CURRENT_SOURCE_DIR}/random_program.py ${SURI_PORT_SEED} 20 random_${SURI_PORT_SEED}.f90)
add_custom_target(port_random_source DEPENDS random_${SURI_PORT_SEED}.f90)
add_port_test(random BACKENDS openmp fibers SOURCES ${CMAKE_CURRENT_BINARY_DIR}/random_${SURI_PORT_SEED}.f90)
foreach(backend plain openmp fibers)
    if(TARGET port_random_${backend})
        add_dependencies(port_random_${backend} port_random_source)
    endif()
endforeach()

if(TARGET fortran_host)
    suri_find_package(MPI COMPONENTS Fortran)
    add_port_test(ranks BACKENDS openmp fibers LINK MPI::MPI_Fortran OpenMP::OpenMP_Fortran
        SOURCES ${SURI_PLAIN_SOLVER} programs/ranks.f90 LAUNCHER ${MPIEXEC_EXECUTABLE} -n 2)
endif()

add_test(NAME port_command COMMAND ${Python3_EXECUTABLE} -B ${CMAKE_CURRENT_SOURCE_DIR}/command.py)
