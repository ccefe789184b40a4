# Adds suri::fortran if the project has enabled that language. A module serves only the compiler that made it, so an
# installed Suri builds it from source too.
function(suri_add_fortran_module folder)
    if(NOT CMAKE_Fortran_COMPILER_LOADED OR TARGET suri::fortran)
        return()
    endif()
    set(modules ${CMAKE_CURRENT_BINARY_DIR}/suri_modules)
    add_library(suri_fortran STATIC EXCLUDE_FROM_ALL ${folder}/detail.f90 ${folder}/suri.f90)
    add_library(suri::fortran ALIAS suri_fortran)
    set_target_properties(suri_fortran PROPERTIES Fortran_MODULE_DIRECTORY ${modules} POSITION_INDEPENDENT_CODE ON)
    suri_silence_warnings(suri_fortran)
    target_include_directories(suri_fortran INTERFACE ${modules})
    target_link_libraries(suri_fortran PUBLIC suri::c)
endfunction()
