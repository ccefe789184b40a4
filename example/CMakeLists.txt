suri_find_or_leave_out(examples CLI11)

add_library(example_common STATIC
    common/image.cpp common/options.cpp common/picture.cpp common/progress.cpp common/report.cpp)
target_link_libraries(example_common PUBLIC suri::common PRIVATE CLI11::CLI11)
set_source_files_properties(common/options.cpp PROPERTIES COMPILE_OPTIONS -O0) # most of the demo's build time otherwise

find_package(PNG QUIET)
if(PNG_FOUND)
    target_link_libraries(example_common PRIVATE PNG::PNG)
    target_compile_definitions(example_common PRIVATE HAS_PNG)
else()
    message(STATUS "Suri: the examples will write no pictures, since libpng was not found")
endif()

set(backend ${SURI_EXAMPLE_BACKEND})
if(NOT backend)
    set(backend serial)
    if(TARGET suri::openmp)
        set(backend openmp)
    endif()
endif()

add_custom_target(examples)
foreach(name diffusion3d)
    add_executable(${name} ${name}.cpp)
    target_link_libraries(${name} PRIVATE example_common)
    suri_use_backend(${name} ${backend})
    add_dependencies(examples ${name})

    # Wherever nvcc is, the examples also build for a GPU.
    if(SURI_TESTS AND TARGET suri::cuda AND NOT backend STREQUAL cuda)
        add_executable(${name}_cuda ${name}.cpp)
        target_link_libraries(${name}_cuda PRIVATE example_common)
        suri_use_backend(${name}_cuda cuda)
    endif()
endforeach()
