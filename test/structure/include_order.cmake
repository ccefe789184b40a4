# cmake -DROOT=<checkout> -P include_order.cmake
# A folder includes only itself and those before it, and none names a backend.
cmake_minimum_required(VERSION 3.25)

set(order core simd kernel runtime memory algorithm ranks grid stencil halo schedule run io jit autodiff)

file(GLOB files RELATIVE ${ROOT} ${ROOT}/include/suri/*/* ${ROOT}/backends/common/*/*)
if(NOT files)
    message(FATAL_ERROR "no sources under ${ROOT}")
endif()

foreach(file IN LISTS files)
    cmake_path(GET file PARENT_PATH parent)
    cmake_path(GET parent FILENAME folder)
    list(FIND order ${folder} place)
    if(place EQUAL -1)
        message(SEND_ERROR "${file} is in a folder that has no place in the order")
    endif()

    file(READ ${ROOT}/${file} text)
    string(REGEX MATCHALL "#include [<\"](suri/|\\.\\./)[a-z_.]+" includes "${text}")
    foreach(include IN LISTS includes)
        string(REGEX REPLACE ".*/" "" included ${include})
        list(FIND order ${included} included_place)
        if(included_place EQUAL -1 OR included_place GREATER place)
            message(SEND_ERROR "${file} includes ${included}, which does not come before ${folder}")
        endif()
    endforeach()
    if(text MATCHES "Acc[A-Z][A-Za-z]+|cuda[A-Z_][A-Za-z]+|omp_[a-z]+|pragma omp")
        message(SEND_ERROR "${file} names a backend: ${CMAKE_MATCH_0}")
    endif()
endforeach()
