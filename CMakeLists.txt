cmake_minimum_required(VERSION 3.25)
project(suri VERSION 0.1.0 LANGUAGES CXX DESCRIPTION "Portable kernels and stencils for simulations")

option(SURI_OPENMP "Offer the OpenMP backend, if OpenMP is found" ON)
option(SURI_CUDA "Offer the CUDA backend, if the CUDA Toolkit is found" ON)
option(SURI_INSTALL "Install Suri and its CMake package" ${PROJECT_IS_TOP_LEVEL})

include(GNUInstallDirs)
include(cmake/SuriBoost.cmake)
include(cmake/SuriLibrary.cmake)
include(cmake/SuriUseBackend.cmake)

if(NOT TARGET suri::boost)
    message(FATAL_ERROR "${SURI_BOOST_ADVICE}")
endif()

if(PROJECT_IS_TOP_LEVEL)
    include(cmake/SuriDevelopment.cmake)
endif()

add_subdirectory(backends)

if(SURI_INSTALL)
    include(cmake/SuriInstall.cmake)
endif()

if(PROJECT_IS_TOP_LEVEL)
    if(SURI_EXAMPLES)
        add_subdirectory(example)
    endif()
    if(SURI_BENCHMARKS)
        add_subdirectory(benchmark)
    endif()
    if(SURI_TESTS)
        enable_testing()
        add_subdirectory(test)
    endif()
endif()
