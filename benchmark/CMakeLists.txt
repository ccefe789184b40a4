suri_find_or_leave_out(benchmarks benchmark)
if(NOT TARGET suri::openmp)
    message(STATUS "Suri: leaving out the benchmarks, since their baselines need OpenMP")
    return()
endif()

add_library(benchmark_main STATIC compare.cpp)
target_link_libraries(benchmark_main PUBLIC benchmark::benchmark suri::openmp)
target_compile_definitions(benchmark_main PRIVATE
    SURI_COMPILER_NAME="${CMAKE_CXX_COMPILER_ID} ${CMAKE_CXX_COMPILER_VERSION}")

# Where a short loop happens to lie in a cache line of code is worth 5% on some processors, to either side.
add_compile_options($<$<COMPILE_LANGUAGE:CXX>:-falign-loops=64> $<$<COMPILE_LANG_AND_ID:CXX,GNU>:-falign-jumps=64>)

add_executable(diffusion_cube programs/diffusion_cube.cpp)
target_link_libraries(diffusion_cube PRIVATE suri::openmp)
add_executable(plain_axpy programs/plain_axpy.cpp)
target_link_libraries(plain_axpy PRIVATE suri::openmp)

add_executable(cpu_benchmarks
    stream.cpp launch.cpp block_sum.cpp pool.cpp vector_math.cpp diffusion.cpp large_term.cpp
    acoustic.cpp stokes.cpp ice.cpp mhd.cpp sum.cpp gradient.cpp processes.cpp ranks/plans.cpp
    fused/planes.cpp fused/examples.cpp fused/sweep.cpp)
# Without these flags, a compiler would not vectorise the workloads' plain loops. Both sides get them.
set(workloads conjugate_gradients diffusion hydro lattice_boltzmann leapfrog many_outputs points stretched tracer weno)
list(TRANSFORM workloads REPLACE ".+" "workloads/\\0.cpp")
list(APPEND workloads cuda_shaped.cpp find_simd/advice.cpp)
set_source_files_properties(${workloads} PROPERTIES COMPILE_OPTIONS "-fno-math-errno;-fno-trapping-math")
target_sources(cpu_benchmarks PRIVATE ${workloads})
target_link_libraries(cpu_benchmarks PRIVATE benchmark_main suri::autodiff suri::serial)
if(TARGET suri::tbb)
    target_sources(cpu_benchmarks PRIVATE sort.cpp)
    target_link_libraries(cpu_benchmarks PRIVATE suri::tbb)
endif()
if(TARGET suri::io)
    target_sources(cpu_benchmarks PRIVATE files.cpp)
    target_link_libraries(cpu_benchmarks PRIVATE suri::io)
endif()
if(TARGET fortran_host)
    target_sources(cpu_benchmarks PRIVATE fortran.cpp)
endif()
find_package(OpenBLAS CONFIG QUIET)
if(OpenBLAS_FOUND)
    target_sources(cpu_benchmarks PRIVATE dgemm.cpp)
    target_include_directories(cpu_benchmarks SYSTEM PRIVATE ${OpenBLAS_INCLUDE_DIRS})
    target_link_libraries(cpu_benchmarks PRIVATE ${OpenBLAS_LIBRARIES})
else()
    message(STATUS "Suri: leaving out the DGEMM benchmark, since OpenBLAS was not found")
endif()
target_compile_definitions(cpu_benchmarks PRIVATE
    SURI_COMPILER="${CMAKE_CXX_COMPILER}"
    SURI_SOURCE_DIR="${PROJECT_SOURCE_DIR}"
    SURI_BINARY_DIR="${CMAKE_CURRENT_BINARY_DIR}")
add_dependencies(cpu_benchmarks diffusion_cube)

# What a user's Release build passes to the compiler, for the compile times.
set(flags "-std=c++20\n-O3\n-DNDEBUG\n${OpenMP_CXX_FLAGS}\n")
suri_find_boost_context()
if(TARGET Boost::context)
    set(context "$<TARGET_FILE:Boost::context>\n")
endif()
if(TARGET suri::hwloc)
    set(hwloc "${SURI_HWLOC_LIBRARY}\n")
endif()
file(GENERATE OUTPUT plain.flags CONTENT "${flags}")
if(TARGET example_common)
    get_target_property(io_libraries suri_io LINK_LIBRARIES)
    list(FILTER io_libraries INCLUDE REGEX "^/")
    list(JOIN io_libraries "\n" io_libraries)
    set(example_libraries "$<TARGET_FILE:example_common>\n$<TARGET_FILE:suri_io>\n${io_libraries}\n")
    add_dependencies(cpu_benchmarks example_common)
endif()
file(GENERATE OUTPUT example.flags CONTENT "${example_libraries}")
file(GENERATE OUTPUT suri.flags CONTENT "${flags}-DSURI_HAS_OPENMP
-I$<JOIN:$<TARGET_PROPERTY:suri_openmp,INTERFACE_INCLUDE_DIRECTORIES>,\n-I>
$<TARGET_FILE:suri_openmp>
$<TARGET_FILE:suri_cpu>
$<TARGET_FILE:suri_stencil>
$<TARGET_FILE:suri_common>
${context}${hwloc}")

if(TARGET suri::cuda)
    add_executable(gpu_benchmarks gpu.cpp native_stream.cu)
    target_link_libraries(gpu_benchmarks PRIVATE benchmark_main $<TARGET_NAME_IF_EXISTS:suri::jit>)
    target_compile_options(gpu_benchmarks PRIVATE -Xcompiler=${OpenMP_CXX_FLAGS})
    suri_use_backend(gpu_benchmarks cuda)
    suri_lint_as_host_code(gpu.cpp benchmark_main suri::cuda)
    suri_find_cuda()
    if(TARGET CUDA::cublas)
        target_link_libraries(gpu_benchmarks PRIVATE CUDA::cublas)
        target_compile_definitions(gpu_benchmarks PRIVATE HAS_CUBLAS)
    endif()
    suri_move_to_toolchains(gpu_benchmarks)
    add_dependencies(cuda_programs gpu_benchmarks)
endif()

# Its compiled-in baselines take minutes to build, so only `./dev bench` and `./dev gpu` do that.
if(TARGET suri::jit)
    add_executable(jit_benchmarks EXCLUDE_FROM_ALL jit.cpp)
    target_link_libraries(jit_benchmarks PRIVATE benchmark_main suri::jit)
    target_compile_definitions(jit_benchmarks PRIVATE SURI_BINARY_DIR="${CMAKE_CURRENT_BINARY_DIR}")
    target_compile_options(jit_benchmarks PRIVATE $<$<COMPILE_LANG_AND_ID:CXX,Clang>:-fconstexpr-steps=100000000>)
    if(SURI_EXAMPLE_BACKEND STREQUAL cuda)
        suri_use_backend(jit_benchmarks cuda)
        target_compile_options(jit_benchmarks PRIVATE -Xcompiler=${OpenMP_CXX_FLAGS} -Xptxas=--disable-warnings)
    endif()
endif()

# The peers are optional.
add_executable(devito_side fused/devito_side.cpp)
target_link_libraries(devito_side PRIVATE suri::openmp)
find_path(HALIDE_HEADERS Halide.h PATH_SUFFIXES halide14)
find_library(HALIDE_LIBRARY NAMES Halide Halide14)
if(HALIDE_HEADERS AND HALIDE_LIBRARY)
    add_executable(halide_benchmarks fused/halide.cpp)
    target_include_directories(halide_benchmarks SYSTEM PRIVATE ${HALIDE_HEADERS})
    target_link_libraries(halide_benchmarks PRIVATE benchmark_main ${HALIDE_LIBRARY})
    suri_move_to_toolchains(halide_benchmarks)
endif()

add_executable(projection ranks/projection.cpp)
target_link_libraries(projection PRIVATE suri::openmp)
if(TARGET suri::mpi)
    add_executable(rank_benchmarks ranks/scaling.cpp ranks/exchange.cpp)
    target_link_libraries(rank_benchmarks PRIVATE benchmark_main suri::mpi)
    suri_move_to_toolchains(rank_benchmarks)
endif()

add_executable(solve_benchmarks solve/growth.cpp solve/tridiagonal.cpp)
target_link_libraries(solve_benchmarks PRIVATE benchmark_main suri::solve suri::serial)
find_path(HYPRE_HEADERS HYPRE_struct_ls.h PATH_SUFFIXES hypre)
find_library(HYPRE_LIBRARY HYPRE)
if(NOT HYPRE_HEADERS OR NOT HYPRE_LIBRARY)
    message(STATUS "Suri: leaving out the comparisons with hypre, since hypre was not found")
elseif(NOT TARGET suri::mpi)
    message(STATUS "Suri: leaving out the comparisons with hypre, since they need MPI")
else()
    target_sources(solve_benchmarks PRIVATE solve/against_hypre.cpp)
    target_include_directories(solve_benchmarks SYSTEM PRIVATE ${HYPRE_HEADERS})
    target_link_libraries(solve_benchmarks PRIVATE suri::mpi ${HYPRE_LIBRARY})
endif()

foreach(target benchmark_main diffusion_cube plain_axpy cpu_benchmarks devito_side projection solve_benchmarks)
    suri_move_to_toolchains(${target})
endforeach()

suri_lint_as_host_code(find_simd/cost.cpp suri::serial)

if(SURI_CAN_PORT AND TARGET suri::openmp)
    add_subdirectory(port)
endif()
