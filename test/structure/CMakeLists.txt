# Every header compiles alone.
file(GLOB_RECURSE headers CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/include/*.hpp ${PROJECT_SOURCE_DIR}/backends/*.hpp)
list(FILTER headers INCLUDE REGEX "/include/suri/")
add_library(headers_alone OBJECT)
suri_move_to_toolchains(headers_alone)
target_link_libraries(headers_alone PRIVATE suri::fibers suri::gpu)
foreach(backend openmp tbb cuda hip mpi)
    if(TARGET suri::${backend})
        target_link_libraries(headers_alone PRIVATE suri::${backend})
    else()
        list(FILTER headers EXCLUDE REGEX "/backends/${backend}/include/")
    endif()
endforeach()
list(TRANSFORM headers REPLACE ".*/include/(suri/)" "\\1")
foreach(header IN LISTS headers)
    file(CONFIGURE OUTPUT ${header}.cpp CONTENT "#include <${header}>\n")
    target_sources(headers_alone PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/${header}.cpp)
endforeach()

# They all compile after common system headers too, or else say which macro is in the way.
list(TRANSFORM headers REPLACE ".+" "#include <\\0>\n" OUTPUT_VARIABLE includes)
string(CONCAT includes ${includes})
file(CONFIGURE OUTPUT all_headers.cpp CONTENT "${includes}")
add_test(NAME system_macros COMMAND_EXPAND_LISTS
    COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/system_macros.sh ${CMAKE_CURRENT_BINARY_DIR}/all_headers.cpp ${CMAKE_CXX_COMPILER}
            "-D$<JOIN:$<TARGET_PROPERTY:headers_alone,COMPILE_DEFINITIONS>,;-D>"
            "-I$<JOIN:$<TARGET_PROPERTY:headers_alone,INCLUDE_DIRECTORIES>,;-I>")

set(check ${CMAKE_CURRENT_SOURCE_DIR}/include_order.cmake)
add_test(NAME include_order COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR} -P ${check})

# add_order_fault(<name> <file> <text> <message>): the check must object to a tree with this file.
function(add_order_fault name file text message)
    set(tree ${CMAKE_CURRENT_BINARY_DIR}/broken/${name})
    file(CONFIGURE OUTPUT ${tree}/${file} CONTENT "${text}\n")
    file(CONFIGURE OUTPUT ${tree}/include/suri/run/high.hpp CONTENT "struct High {};\n")
    add_test(NAME include_order_finds_${name} COMMAND ${CMAKE_COMMAND} -DROOT=${tree} -P ${check})
    set_tests_properties(include_order_finds_${name} PROPERTIES PASS_REGULAR_EXPRESSION "${message}")
endfunction()
add_order_fault(higher_include src/core/a.cpp "#include <suri/grid/grid.hpp>" "a.cpp includes grid")
add_order_fault(stencil_in_backend backends/cpu/a.cpp "#include <suri/grid/grid.hpp>" "a.cpp includes grid")
add_order_fault(climbing_include src/io/a.cpp "#include \"../run/span.hpp\"" "a.cpp climbs")
add_order_fault(declaration include/suri/grid/a.hpp "struct High;" "a.hpp declares High")
add_order_fault(backend_name include/suri/run/a.hpp "using Acc = AccCuda;" "a.hpp names a backend")

include(manual.cmake)
include(index.cmake)

suri_lint_as_host_code(gpu_code.cpp suri::serial)
if(TARGET suri::cuda)
    add_library(gpu_code OBJECT gpu_code.cpp)
    suri_use_backend(gpu_code cuda)
    suri_move_to_toolchains(gpu_code)
    set_target_properties(gpu_code PROPERTIES CUDA_PTX_COMPILATION ON CUDA_ARCHITECTURES 90-virtual)
    add_test(NAME gpu_code
        COMMAND ${CMAKE_COMMAND} -DPTX=$<TARGET_OBJECTS:gpu_code> -DPTXAS=${CUDAToolkit_BIN_DIR}/ptxas
                -P ${CMAKE_CURRENT_SOURCE_DIR}/gpu_code.cmake)
    set_tests_properties(gpu_code PROPERTIES LABELS toolchains)

    set(count ${SURI_PYTHON} ${CMAKE_CURRENT_SOURCE_DIR}/machine_code.py ${CMAKE_CUDA_COMPILER})
    add_test(NAME instructions_of_ice COMMAND ${count} ice $<TARGET_OBJECTS:gpu_code>)
    set_tests_properties(instructions_of_ice PROPERTIES LABELS toolchains)
    if(TARGET jit_gpu_code)
        add_test(NAME instructions_of_fused_steps COMMAND ${count} fused $<TARGET_FILE_DIR:jit_gpu_code>/fused_diffusion.cu)
        set_tests_properties(instructions_of_fused_steps PROPERTIES FIXTURES_REQUIRED fused_source LABELS toolchains)
    endif()

    # nvcc parses differently when clang is its host compiler.
    find_program(SURI_CLANG clang++-19)
    if(SURI_CLANG)
        set(ptx ${CMAKE_CURRENT_BINARY_DIR}/clang_host.ptx)
        add_test(NAME gpu_code_compiles_with_clang_host COMMAND_EXPAND_LISTS
            COMMAND ${CMAKE_CUDA_COMPILER} -ccbin ${SURI_CLANG} -std=c++20 -O3 -arch=sm_90 --expt-relaxed-constexpr
                    --Werror=all-warnings -x cu -ptx ${CMAKE_CURRENT_SOURCE_DIR}/gpu_code.cpp -o ${ptx}
                    "-D$<JOIN:$<TARGET_PROPERTY:gpu_code,COMPILE_DEFINITIONS>,;-D>"
                    "-I$<JOIN:$<TARGET_PROPERTY:gpu_code,INCLUDE_DIRECTORIES>,;-I>")
        add_test(NAME gpu_code_with_clang_host
            COMMAND ${CMAKE_COMMAND} -DPTX=${ptx} -DPTXAS=${CUDAToolkit_BIN_DIR}/ptxas
                    -P ${CMAKE_CURRENT_SOURCE_DIR}/gpu_code.cmake)
        set_tests_properties(gpu_code_compiles_with_clang_host PROPERTIES FIXTURES_SETUP clang_host LABELS toolchains)
        set_tests_properties(gpu_code_with_clang_host PROPERTIES FIXTURES_REQUIRED clang_host LABELS toolchains)
    endif()
endif()

if(TARGET suri::hip)
    add_library(hip_code OBJECT gpu_code.cpp)
    suri_use_backend(hip_code hip)
    suri_move_to_toolchains(hip_code)
    set_target_properties(hip_code PROPERTIES HIP_ARCHITECTURES gfx90a)
    target_compile_options(hip_code PRIVATE --cuda-device-only -S -Wno-unused-command-line-argument)
    add_test(NAME hip_code
        COMMAND ${CMAKE_COMMAND} -DCODE=$<TARGET_OBJECTS:hip_code> -P ${CMAKE_CURRENT_SOURCE_DIR}/hip_code.cmake)
    set_tests_properties(hip_code PROPERTIES LABELS toolchains)
endif()

suri_lint_as_host_code(parity.cpp suri::serial)
foreach(gpu IN LISTS gpus)
    add_library(${gpu}_parity OBJECT parity.cpp)
    suri_use_backend(${gpu}_parity ${gpu})
    suri_move_to_toolchains(${gpu}_parity)
    add_test(NAME ${gpu}_parity
        COMMAND ${CMAKE_COMMAND} -DGPU=${gpu} -DCODE=$<TARGET_OBJECTS:${gpu}_parity> -DREADELF=${CMAKE_READELF}
                -DPTXAS=${CUDAToolkit_BIN_DIR}/ptxas -P ${CMAKE_CURRENT_SOURCE_DIR}/parity.cmake)
    set_tests_properties(${gpu}_parity PROPERTIES LABELS toolchains)
    if(gpu STREQUAL cuda)
        set_target_properties(cuda_parity PROPERTIES CUDA_PTX_COMPILATION ON CUDA_ARCHITECTURES 90-virtual)
    else()
        set_target_properties(hip_parity PROPERTIES HIP_ARCHITECTURES gfx90a)
        target_compile_options(hip_parity PRIVATE --cuda-device-only -S -Wno-unused-command-line-argument)
    endif()
endforeach()

# The benchmarks that time nothing must run to their end, so that `./dev bench` cannot break unseen.
if(TARGET cpu_benchmarks)
    add_test(NAME benchmarks_run COMMAND cpu_benchmarks "--benchmark_filter=^bytes_|^planning_memory")
    set_tests_properties(benchmarks_run PROPERTIES LABELS toolchains FAIL_REGULAR_EXPRESSION "ERROR")
endif()
