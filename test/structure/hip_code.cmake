# cmake -DCODE=<assembly for gfx90a> -P hip_code.cmake
# What can be known of the kernels in gpu_code.cpp without an AMD GPU.
cmake_minimum_required(VERSION 3.25)

file(READ ${CODE} text)
string(REPLACE ";" "#" text "${text}")

# Sets `kernel` to the code of the kernel whose name matches, with the compiler's summary of it.
function(find_kernel name)
    string(REGEX MATCH "\n_Z[^\n]*${name}[^\n]*:.*" rest "${text}")
    string(FIND "${rest}" "# Occupancy" end)
    if(end LESS 0)
        message(FATAL_ERROR "there is no kernel ${name}")
    endif()
    string(SUBSTRING "${rest}" 0 ${end} rest)
    set(kernel "${rest}" PARENT_SCOPE)
endfunction()

# require(<kernel> [HAS <instruction>...] [LACKS <instruction>...])
function(require name)
    cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "HAS;LACKS")
    find_kernel(${name})
    foreach(instruction IN LISTS arg_HAS)
        if(NOT kernel MATCHES ${instruction})
            message(SEND_ERROR "${name} has no ${instruction}")
        endif()
    endforeach()
    foreach(instruction IN LISTS arg_LACKS)
        if(kernel MATCHES ${instruction})
            message(SEND_ERROR "${name} has ${instruction}")
        endif()
    endforeach()
endfunction()

foreach(stencil InFloat InDouble mhd5Rates ice4Flow)
    find_kernel("ColumnSweep[^\n]*${stencil}")
    string(REGEX MATCH "TotalNumVgprs: ([0-9]+)\n# ScratchSize: ([0-9]+)" found "${kernel}")
    message(STATUS "${stencil}: ${CMAKE_MATCH_1} registers, ${CMAKE_MATCH_2} bytes of scratch")
    if(NOT CMAKE_MATCH_2 EQUAL 0)
        message(SEND_ERROR "${stencil}: the sweep should spill nothing")
    endif()
endforeach()

# The instructions for a square root are only a first guess, which fused multiply-adds must correct.
require("ColumnSweep[^\n]*4RootLi2EJNS0_14FieldParameterId" HAS v_fma_f64 LACKS v_sqrt_f64)
require("ColumnSweep[^\n]*4RootLi2EJNS0_14FieldParameterIf" HAS v_fma_f32)

# The hardware's floating-point sums are safe in shared memory, but not in the host's coherent memory.
require("DepositILb1E[^\n]*ViewIf" HAS ds_add_f32 LACKS cmpst cmpswap)
require("DepositILb1E[^\n]*ViewId" HAS ds_add_f64 LACKS cmpst cmpswap)
require("DepositILb0E[^\n]*ViewIf" HAS cmpswap LACKS atomic_add_f)
require("DepositILb0E[^\n]*ViewId" HAS cmpswap LACKS atomic_add_f)
