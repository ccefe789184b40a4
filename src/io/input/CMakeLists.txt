target_sources(suri_io PRIVATE
    array_file.cpp
    arrays.cpp
    axis_mapping.cpp
    cf.cpp
    choice.cpp
    classic_size.cpp
    config.cpp
    coordinates.cpp
    decoder.cpp
    flat_array.cpp
    formats.cpp
    npy.cpp
    number_type.cpp
    placement.cpp
    sampler.cpp)

if(hdf5_problem)
    set(hdf5_libraries "")
else()
    target_sources(suri_io PRIVATE hdf5.cpp hdf5_sources.cpp)
    target_compile_definitions(suri_io PRIVATE SURI_HAS_HDF5)
endif()

include(${PROJECT_SOURCE_DIR}/cmake/SuriNetCDF.cmake)
suri_find_netcdf("${hdf5_libraries}")
if(netcdf_problem)
    message(STATUS "Suri: suri::io will read no classic NetCDF files, since ${netcdf_problem}")
else()
    message(STATUS "Suri: using ${netcdf_library}")
    target_sources(suri_io PRIVATE netcdf.cpp)
    target_include_directories(suri_io SYSTEM PRIVATE ${netcdf_include})
    target_link_libraries(suri_io PRIVATE ${netcdf_library})
    target_compile_definitions(suri_io PRIVATE SURI_HAS_NETCDF)
    set_target_properties(suri_io PROPERTIES SURI_HAS_NETCDF ON)
endif()
