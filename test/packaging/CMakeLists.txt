if(TARGET suri::io)
    get_target_property(has_netcdf suri_io SURI_HAS_NETCDF)
endif()

# add_packaging_test(<case> <backend>...)
function(add_packaging_test case)
    set(backends "")
    foreach(backend IN LISTS ARGN)
        if(TARGET suri::${backend})
            list(APPEND backends ${backend})
        endif()
    endforeach()
    list(JOIN backends _ suffix)
    if(backends OR NOT ARGN)
        string(JOIN _ name ${case} ${suffix})
        add_test(NAME ${name}
            COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/use_suri.sh ${case} ${CMAKE_CURRENT_BINARY_DIR}/${name} ${backends})
        set_tests_properties(${name} PROPERTIES LABELS toolchains COST 100
            ENVIRONMENT "CXX=${CMAKE_CXX_COMPILER};HAS_HDF5=$<BOOL:${has_hdf5}>;HAS_NETCDF=$<BOOL:${has_netcdf}>;CAN_PORT=$<BOOL:${SURI_CAN_PORT}>;HAS_SIMD_TOOL=$<TARGET_EXISTS:suri::suri-simd>;HAS_FORTRAN=$<TARGET_EXISTS:suri::fortran>")
    endif()
endfunction()

add_packaging_test(add_subdirectory serial fibers openmp tbb)
add_packaging_test(add_subdirectory cuda hip)
add_packaging_test(find_package serial tbb cuda hip)
add_packaging_test(fetch_content openmp)
if(TARGET suri::mpi)
    add_packaging_test(ranks openmp)
endif()
add_packaging_test(missing_backend)
add_packaging_test(own_mpi)
add_packaging_test(portability_layer)
add_packaging_test(plugins)
if(has_hdf5)
    get_target_property(hdf5_library suri_io LINK_LIBRARIES)
    list(FILTER hdf5_library INCLUDE REGEX "libhdf5[^/]*$")
    add_test(NAME choosing_hdf5
        COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/choosing_hdf5.sh ${CMAKE_CURRENT_BINARY_DIR}/choosing_hdf5 ${hdf5_library})
    set_tests_properties(choosing_hdf5 PROPERTIES LABELS toolchains)
endif()
add_test(NAME choosing_netcdf COMMAND ${CMAKE_COMMAND} -P ${CMAKE_CURRENT_SOURCE_DIR}/choosing_netcdf.cmake)
add_packaging_test(toy_backend)

# For the warnings and clang-tidy.
add_library(user_programs OBJECT
    ../front_door/axpy.cpp ../front_door/block_sum.cpp ../front_door/diffusion.cpp ../front_door/acoustic.cpp
    parent/main.cpp parent/solver.cpp plugins/main.cpp plugins/plugin.cpp files/main.cpp files/generated.cpp
    files/classic.cpp ../matrix/ranks/extremes.cpp)
if(CMAKE_C_COMPILER)
    enable_language(C)
    target_sources(user_programs PRIVATE ../matrix/yield_when_idle.c)
endif()
target_link_libraries(user_programs PRIVATE suri::fibers)
suri_move_to_toolchains(user_programs)
