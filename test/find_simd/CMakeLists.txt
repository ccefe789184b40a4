add_test_program(find_simd_rewritten rewritten.cpp)
target_compile_options(find_simd_rewritten PRIVATE $<$<CONFIG:Release>:-O1>)

find_program(SURI_PYTHON python3 HINTS ${PROJECT_SOURCE_DIR}/build/venv/bin NO_CACHE)
if(NOT TARGET suri::suri-simd OR NOT SURI_PYTHON)
    return()
endif()
set(topics kinds random_loops)
# The other tests bound the memory, which a sanitizer multiplies.
if(NOT CMAKE_CXX_FLAGS MATCHES sanitize)
    list(APPEND topics command target)
endif()
foreach(topic IN LISTS topics)
    add_test(NAME find_simd_${topic} COMMAND ${SURI_PYTHON} -B -m unittest test_${topic}
             WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
    set_tests_properties(find_simd_${topic} PROPERTIES
        ENVIRONMENT "SURI_SIMD=$<TARGET_FILE:suri::suri-simd>;CMAKE_COMMAND=${CMAKE_COMMAND}")
endforeach()
