include(CMakePackageConfigHelpers)

set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/suri)
foreach(part core openmp tbb cuda hip mpi io)
    if(part STREQUAL core OR TARGET suri_${part})
        install(EXPORT suri-${part} NAMESPACE suri:: DESTINATION ${package_dir})
    endif()
endforeach()

write_basic_package_version_file(suriConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(FILES
    cmake/suriConfig.cmake
    cmake/SuriBoost.cmake
    cmake/SuriDependencies.cmake
    cmake/SuriEnableCUDA.cmake
    cmake/SuriEnableHIP.cmake
    cmake/SuriFortran.cmake
    cmake/SuriParts.cmake
    cmake/SuriSanitize.cmake
    cmake/SuriUseBackend.cmake
    cmake/SuriWarnings.cmake
    ${CMAKE_CURRENT_BINARY_DIR}/suriConfigVersion.cmake
    DESTINATION ${package_dir})
install(FILES LICENSE DESTINATION ${CMAKE_INSTALL_DATADIR}/doc/suri)
