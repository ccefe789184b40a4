suri_find_or_leave_out(examples CLI11)
if(NOT TARGET suri::io)
    message(STATUS "Suri: leaving out the examples, since SURI_IO is off")
    return()
endif()

add_library(example_common STATIC common/chart.cpp common/options.cpp common/report.cpp common/solver_run.cpp)
target_link_libraries(example_common PUBLIC suri::io PRIVATE CLI11::CLI11)
set_source_files_properties(common/options.cpp PROPERTIES COMPILE_OPTIONS -O0) # most of the demo's build time otherwise

set(backend ${SURI_EXAMPLE_BACKEND})
if(NOT backend)
    set(backend serial)
    if(TARGET suri::openmp)
        set(backend openmp)
    endif()
endif()

set(solvers diffusion3d acoustic3d stokes2d stokes3d shallow_ice convection porosity_waves mhd ice_inversion
    waveform_inversion euler elastic lattice_boltzmann cavity taylor_green)
if(TARGET suri::jit)
    list(APPEND solvers bssn)
endif()
add_custom_target(examples)
add_dependencies(cuda_programs examples)
foreach(name ${solvers} vector_add dgemm histogram monte_carlo_pi charge_deposit)
    set(mpi "")
    if(name IN_LIST solvers AND NOT CMAKE_CXX_FLAGS MATCHES sanitize) # MPI itself leaks
        set(mpi $<TARGET_NAME_IF_EXISTS:suri::mpi>)
    endif()
    set(libraries example_common ${mpi} $<$<STREQUAL:${name},bssn>:suri::jit>)
    if(name MATCHES inversion)
        list(APPEND libraries suri::autodiff)
    elseif(name MATCHES "cavity|taylor_green")
        list(APPEND libraries suri::solve)
    endif()
    add_executable(${name} ${name}.cpp)
    target_link_libraries(${name} PRIVATE
        ${libraries} suri::fibers $<TARGET_NAME_IF_EXISTS:suri::openmp> $<TARGET_NAME_IF_EXISTS:suri::tbb>)
    suri_use_backend(${name} ${backend})
    if(name IN_LIST solvers AND backend MATCHES "cuda|hip") # A GPU's fused kernel is generated.
        target_link_libraries(${name} PRIVATE $<TARGET_NAME_IF_EXISTS:suri::jit>)
    endif()
    add_dependencies(examples ${name})
    if(name IN_LIST solvers AND NOT name STREQUAL diffusion3d AND CMAKE_CXX_FLAGS MATCHES sanitize) # no test runs them there
        set_target_properties(${name} PROPERTIES EXCLUDE_FROM_ALL ON)
    endif()

    # Wherever a GPU's compiler is, the examples also build for it.
    foreach(gpu cuda hip)
        if(SURI_TESTS AND TARGET suri::${gpu} AND NOT backend STREQUAL gpu)
            add_executable(${name}_${gpu} ${name}.cpp)
            target_link_libraries(${name}_${gpu} PRIVATE ${libraries})
            suri_use_backend(${name}_${gpu} ${gpu})
            suri_move_to_toolchains(${name}_${gpu})
            suri_optimise_kernels_only(${name}_${gpu})
        endif()
    endforeach()
endforeach()

if(TARGET suri::fortran AND TARGET suri::mpi)
    add_subdirectory(fortran_host fortran)
endif()

add_subdirectory(find_simd)
