# Runs the conformance suite on the backend that docs/new_backend.md builds, whose files are taken from that page.
cmake_minimum_required(VERSION 3.25)
project(toy_conformance CXX)
add_subdirectory(${SURI_SOURCE} suri)

file(READ ${SURI_SOURCE}/docs/new_backend.md page)
foreach(name toy/CMakeLists.txt toy/include/toy.hpp)
    if(NOT page MATCHES "```[a-z+]+\n([#/]+ ${name}\n[^`]*)```")
        message(FATAL_ERROR "the page has no ${name}")
    endif()
    file(WRITE ${CMAKE_CURRENT_BINARY_DIR}/${name} "${CMAKE_MATCH_1}")
endforeach()
add_subdirectory(${CMAKE_CURRENT_BINARY_DIR}/toy toy_build)

include(${SURI_SOURCE}/test/conformance/suite.cmake)
suri_add_conformance_suite(conformance toy)
