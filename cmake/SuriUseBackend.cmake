# suri_use_backend(<target> <backend>)
#
# Links suri::<backend> and makes it the target's suri::AccDefault. For a GPU it also enables the language and compiles
# the target's C++ sources in it. Languages are enabled by directory, so this is a macro: call it outside functions.
macro(suri_use_backend target backend)
    _suri_link_backend("${target}" "${backend}" _suri_enable_script)
    if(_suri_enable_script)
        include("${_suri_enable_script}")
    endif()
    unset(_suri_enable_script)
endmacro()

# suri_add_backend(<name> TARGET <library> HEADER <header> ACCELERATOR <type>)
#
# Makes a backend from outside Suri known as suri::<name>. The library provides the header, which defines the type.
function(suri_add_backend name)
    cmake_parse_arguments(PARSE_ARGV 1 arg "" "TARGET;HEADER;ACCELERATOR" "")
    if(NOT TARGET "${arg_TARGET}" OR NOT arg_HEADER OR NOT arg_ACCELERATOR OR arg_UNPARSED_ARGUMENTS)
        message(FATAL_ERROR "suri_add_backend: write suri_add_backend(<name> TARGET <library> HEADER <header> ACCELERATOR <type>)")
    endif()
    add_library(suri::${name} INTERFACE IMPORTED GLOBAL)
    target_link_libraries(suri::${name} INTERFACE ${arg_TARGET} suri::serial)
    target_compile_definitions(suri::${name} INTERFACE
        "SURI_EXTERNAL_HEADER=<${arg_HEADER}>" "SURI_EXTERNAL_ACCELERATOR=${arg_ACCELERATOR}")
    set_target_properties(suri::${name} PROPERTIES SURI_ACCELERATOR ${arg_ACCELERATOR})
endfunction()

function(_suri_link_backend target backend enable_script)
    if(TARGET suri::${backend})
        get_target_property(accelerator suri::${backend} SURI_ACCELERATOR)
    else()
        set(accelerator "")
    endif()
    if(NOT accelerator)
        get_property(package GLOBAL PROPERTY SURI_PACKAGE_OF_${backend})
        if(package)
            message(FATAL_ERROR "suri_use_backend: the ${backend} backend needs ${package}, which was not found")
        endif()
        message(FATAL_ERROR "suri_use_backend: there is no backend \"${backend}\"; choose serial, fibers, openmp, tbb, cuda or hip")
    endif()

    # The property and not target_link_libraries, which would fix the signature for the caller's own calls.
    set_property(TARGET ${target} APPEND PROPERTY LINK_LIBRARIES suri::${backend})
    set_property(TARGET ${target} APPEND PROPERTY INTERFACE_LINK_LIBRARIES suri::${backend})
    set_target_properties(${target} PROPERTIES SURI_BACKEND ${backend} SURI_DEFAULT_ACCELERATOR ${accelerator})
    target_compile_definitions(${target} PRIVATE
        "SURI_DEFAULT_ACCELERATOR=$<TARGET_PROPERTY:${target},SURI_DEFAULT_ACCELERATOR>")

    set(${enable_script} "" PARENT_SCOPE)
    get_target_property(language suri::${backend} SURI_LANGUAGE)
    if(language)
        set(${enable_script} "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/SuriEnable${language}.cmake" PARENT_SCOPE)
        # At the end of the directory, when the target has all its sources.
        cmake_language(EVAL CODE "cmake_language(DEFER CALL _suri_compile_as [[${target}]] [[${language}]])")
    endif()
endfunction()

# A source's language belongs to the directory, and the same file may also be part of a CPU target there. So each C++
# source is replaced with a one-line file that includes it.
function(_suri_compile_as target language)
    get_target_property(given ${target} SOURCES)
    get_target_property(source_dir ${target} SOURCE_DIR)
    set(sources "")
    foreach(source IN LISTS given)
        if(NOT source MATCHES "\\.(cpp|cc|cxx|C)$")
            list(APPEND sources "${source}")
            continue()
        endif()
        get_source_file_property(path "${source}" TARGET_DIRECTORY ${target} LOCATION)
        cmake_path(ABSOLUTE_PATH path BASE_DIRECTORY "${source_dir}" NORMALIZE)
        cmake_path(GET path FILENAME name)
        string(SHA1 unique "${path}")
        string(SUBSTRING ${unique} 0 8 unique)
        set(wrapper "${CMAKE_CURRENT_BINARY_DIR}/suri_sources/${target}/${unique}/${name}.cu")
        file(CONFIGURE OUTPUT "${wrapper}" CONTENT "#include \"@path@\"\n" @ONLY)
        set_source_files_properties("${wrapper}" TARGET_DIRECTORY ${target}
            PROPERTIES LANGUAGE ${language} OBJECT_DEPENDS "${path}")
        foreach(property COMPILE_DEFINITIONS COMPILE_OPTIONS INCLUDE_DIRECTORIES HEADER_FILE_ONLY)
            get_source_file_property(value "${source}" TARGET_DIRECTORY ${target} ${property})
            if(value)
                set_property(SOURCE "${wrapper}" TARGET_DIRECTORY ${target} PROPERTY ${property} "${value}")
            endif()
        endforeach()
        list(APPEND sources "${wrapper}")
    endforeach()
    set_property(TARGET ${target} PROPERTY SOURCES "${sources}")

    # A target that was made before the language was enabled has missed its defaults.
    get_target_property(architectures ${target} ${language}_ARCHITECTURES)
    if(architectures STREQUAL "architectures-NOTFOUND")
        set_property(TARGET ${target} PROPERTY ${language}_ARCHITECTURES "${CMAKE_${language}_ARCHITECTURES}")
    endif()
    string(TOLOWER ${language} lower)
    target_compile_features(${target} PRIVATE ${lower}_std_20)
endfunction()
