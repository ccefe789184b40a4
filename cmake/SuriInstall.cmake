include(CMakePackageConfigHelpers)

set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/suri)
foreach(part core openmp tbb cuda hip mpi io simd)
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
    cmake/SuriFindSimd.cmake
    cmake/SuriFortran.cmake
    cmake/SuriParts.cmake
    cmake/SuriPort.cmake
    cmake/SuriSanitize.cmake
    cmake/SuriUseBackend.cmake
    cmake/SuriWarnings.cmake
    ${CMAKE_CURRENT_BINARY_DIR}/suriConfigVersion.cmake
    DESTINATION ${package_dir})
if(TARGET suri_port)
    install(PROGRAMS src/tools/port/suri-port TYPE BIN)
    install(DIRECTORY src/tools/port/suri_port DESTINATION ${CMAKE_INSTALL_BINDIR}/../share/suri FILES_MATCHING PATTERN *.py)
    file(RELATIVE_PATH script ${CMAKE_INSTALL_FULL_LIBDIR}/cmake/suri ${CMAKE_INSTALL_FULL_BINDIR}/suri-port)
    set_target_properties(suri_port PROPERTIES SURI_PORT_SCRIPT ${script} EXPORT_PROPERTIES SURI_PORT_SCRIPT)
endif()
install(FILES LICENSE DESTINATION ${CMAKE_INSTALL_DATADIR}/doc/suri)
