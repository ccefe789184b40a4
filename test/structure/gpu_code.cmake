# cmake -DPTX=<file> -DPTXAS=<program> -P gpu_code.cmake
# What can be known of the sweeps without a GPU.
cmake_minimum_required(VERSION 3.25)

file(READ ${PTX} ptx)
string(REPLACE ";" "" ptx "${ptx}")
execute_process(COMMAND ${PTXAS} -v -arch=sm_90 ${PTX} -o ${PTX}.cubin ERROR_VARIABLE usage COMMAND_ERROR_IS_FATAL ANY)

foreach(tag InFloat InDouble)
    string(REGEX MATCH "\\.entry [^(]*ColumnSweep[^(]*${tag}.*" kernel "${ptx}")
    string(FIND "${kernel}" "\n}" end)
    string(SUBSTRING "${kernel}" 0 ${end} kernel)
    if(tag STREQUAL InFloat AND kernel MATCHES "\\.f64")
        message(SEND_ERROR "the float sweep has double arithmetic")
    endif()
    if(kernel MATCHES "mul\\.f(32|64)")
        message(SEND_ERROR "${tag}: ptxas is free to fuse a product")
    endif()

    # Four points share their column, 4 * 5 + 2 loads, and the last points of a column take 7 each.
    string(REGEX MATCHALL "ld\\.global" loads "${kernel}")
    list(LENGTH loads count)
    if(NOT count EQUAL 29)
        message(SEND_ERROR "${tag}: ${count} loads, not 29")
    endif()

    # Up to 64 registers, a multiprocessor holds four blocks.
    string(REGEX MATCH "ColumnSweep[^\n]*${tag}[^\n]*\n +([0-9]+) bytes stack frame[^\n]*\n[^\n]*Used ([0-9]+) reg" found "${usage}")
    message(STATUS "${tag}: ${CMAKE_MATCH_2} registers, ${CMAKE_MATCH_1} bytes of stack")
    if(NOT found OR CMAKE_MATCH_1 GREATER 0 OR CMAKE_MATCH_2 GREATER 64)
        message(SEND_ERROR "${tag}: the sweep should have no stack, and at most 64 registers")
    endif()
endforeach()

function(require_no_spills kernel tag)
    string(REGEX MATCH "${kernel}[^\n]*${tag}[^\n]*\n +([^\n]*)\n[^\n]*Used ([0-9]+) reg" found "${usage}")
    message(STATUS "${kernel} ${tag}: ${CMAKE_MATCH_2} registers, ${CMAKE_MATCH_1}")
    if(NOT CMAKE_MATCH_1 STREQUAL "0 bytes stack frame, 0 bytes spill stores, 0 bytes spill loads")
        message(SEND_ERROR "${kernel} ${tag}: the kernel should have no stack and no spills")
    endif()
endfunction()

# Their arguments are structs, whose members must dissolve into registers too.
foreach(solver mhd5Rates ice4Flow)
    require_no_spills(ColumnSweep ${solver})
endforeach()

# A struct of buffers dissolves too, and each of the kernel's other features is one instruction.
require_no_spills(Unpacking Push)
string(REGEX MATCH "\\.entry [^(]*Unpacking[^(]*Push.*" kernel "${ptx}")
string(FIND "${kernel}" "\n}" end)
string(SUBSTRING "${kernel}" 0 ${end} kernel)
foreach(instruction ld.global.nc.v4 ld.global.v4 st.global.v4 cvt.f32.f16 match.any.sync fence.acq_rel.gpu)
    if(NOT kernel MATCHES ${instruction})
        message(SEND_ERROR "Push has no ${instruction}")
    endif()
endforeach()
if(kernel MATCHES "ld\\.global\\.f32")
    message(SEND_ERROR "Push loads a Float4 element by element")
endif()

# The fields and moves of these kernels are indexed at run time, which must not copy them out of the arguments.
require_no_spills(FillShell GhostsList)
require_no_spills(ApplyMoves MoveList)
