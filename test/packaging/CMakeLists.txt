function(add_packaging_test case backend)
    add_test(NAME ${case}_${backend}
        COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/use_suri.sh ${case} ${backend} ${CMAKE_CURRENT_BINARY_DIR}/${case}_${backend})
    set_tests_properties(${case}_${backend} PROPERTIES LABELS slow ENVIRONMENT "CXX=${CMAKE_CXX_COMPILER}")
endfunction()

foreach(backend serial openmp cuda)
    if(TARGET suri::${backend})
        add_packaging_test(add_subdirectory ${backend})
        list(APPEND backends ${backend})
    endif()
endforeach()
list(GET backends -1 last)
add_packaging_test(find_package ${last})
add_packaging_test(missing_backend cuda)
if(TARGET suri::openmp)
    add_packaging_test(fetch_content openmp)
endif()

# For the warnings and clang-tidy.
add_library(user_programs OBJECT
    ../front_door/axpy.cpp ../front_door/diffusion.cpp ../front_door/acoustic.cpp parent/main.cpp parent/solver.cpp)
target_link_libraries(user_programs PRIVATE suri::serial)
