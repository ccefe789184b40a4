# cmake -DROOT=<checkout> -P include_order.cmake
#
# Checks the order of the folders in include/suri, src and backends:
# - A folder includes only itself and the folders before it, and declares no class that a later folder defines.
# - A private header is included only within its own folder.
# - Nothing outside backends/ names a backend.
cmake_minimum_required(VERSION 3.25)

set(order
    core simd kernel runtime memory algorithm backends
    ranks mpi grid boundary stencil analysis ir sweep halo schedule run
    jit autodiff solve port io c tools)

file(GLOB_RECURSE files RELATIVE ${ROOT} ${ROOT}/include/suri/*pp ${ROOT}/src/*pp ${ROOT}/backends/*pp)
list(FILTER files EXCLUDE REGEX "^include/suri/[^/]+$") # These only collect other headers.
if(NOT files)
    message(FATAL_ERROR "no sources under ${ROOT}")
endif()

# Sets `folder`, `place` (its position in the order), `home` (its path) and `text` for a file.
macro(read_source file)
    string(REGEX MATCH "^(include/suri|src|backends)/([^/]+)" home ${file})
    set(folder ${CMAKE_MATCH_2})
    if(CMAKE_MATCH_1 STREQUAL backends AND NOT folder STREQUAL mpi)
        set(folder backends)
    endif()
    list(FIND order ${folder} place)
    file(READ ${ROOT}/${file} text)
endmacro()

foreach(file IN LISTS files)
    read_source(${file})
    string(REGEX MATCHALL "(^|\n)(class|struct) [A-Za-z0-9]+ [{:f]" definitions "${text}")
    list(TRANSFORM definitions REPLACE "^[^ ]+ ([A-Za-z0-9]+) .*" "\\1")
    foreach(name IN LISTS definitions)
        if(NOT DEFINED lowest_${name} OR place LESS lowest_${name})
            set(lowest_${name} ${place})
        endif()
    endforeach()
endforeach()

foreach(file IN LISTS files)
    read_source(${file})
    if(place EQUAL -1)
        message(SEND_ERROR "${file} is in a folder that has no place in the order")
    endif()

    string(REGEX MATCHALL "#include <suri/[a-z_]+[/.]" includes "${text}")
    list(TRANSFORM includes REPLACE ".*<suri/|/$" "")
    foreach(included IN LISTS includes)
        # A header that collects others counts as the last folder that it collects.
        string(REGEX REPLACE "^(suri|backends)\\.$" backends included ${included})
        string(REGEX REPLACE "^export\\.$" c included ${included})
        string(REGEX REPLACE "^stencil\\.$" run included ${included})
        string(REGEX REPLACE "\\.$" "" included ${included})
        list(FIND order ${included} included_place)
        if(included_place EQUAL -1 OR included_place GREATER place)
            message(SEND_ERROR "${file} includes ${included}, which does not come before ${folder}")
        elseif(included STREQUAL backends AND NOT file MATCHES "^(backends|src/c)/")
            message(SEND_ERROR "${file} includes a backend")
        endif()
    endforeach()

    string(REGEX MATCHALL "#include \"[^\"]+" private_includes "${text}")
    list(TRANSFORM private_includes REPLACE ".*\"" "")
    cmake_path(GET file PARENT_PATH parent)
    foreach(included IN LISTS private_includes)
        cmake_path(SET target NORMALIZE ${parent}/${included})
        if(NOT target MATCHES "^${home}/")
            message(SEND_ERROR "${file} climbs out of its folder to ${included}")
        endif()
    endforeach()

    string(REPLACE ";" "$" statements "${text}")
    string(REGEX MATCHALL "(^|\n)(class|struct) [A-Za-z0-9]+\\$" declarations "${statements}")
    list(TRANSFORM declarations REPLACE "^[^ ]+ |\\$" "")
    foreach(name IN LISTS declarations)
        if(DEFINED lowest_${name} AND lowest_${name} GREATER place)
            message(SEND_ERROR "${file} declares ${name}, which a later folder defines")
        endif()
    endforeach()

    if(NOT file MATCHES "^backends/" AND text MATCHES "Acc[A-Z][A-Za-z]+|cuda[A-Z_][A-Za-z]+|omp_[a-z]+|pragma omp")
        message(SEND_ERROR "${file} names a backend: ${CMAKE_MATCH_0}")
    endif()
endforeach()
