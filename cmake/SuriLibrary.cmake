# suri_add_library(<name> [HEADERS <folder>] [SOURCES <file>...] [LINK <target>...] [EXPORT <set>])
#
# Adds suri::<name>. Its headers are in ./include unless HEADERS says otherwise. A backend with an optional dependency
# has an export set of its own, so that an installed Suri also works where that dependency is missing.
function(suri_add_library name)
    cmake_parse_arguments(PARSE_ARGV 1 arg "" "HEADERS;EXPORT" "SOURCES;LINK")
    set(target suri_${name})
    if(NOT arg_HEADERS)
        set(arg_HEADERS ${CMAKE_CURRENT_SOURCE_DIR}/include)
    endif()
    if(NOT arg_EXPORT)
        set(arg_EXPORT core)
    endif()

    if(arg_SOURCES)
        add_library(${target} STATIC ${arg_SOURCES})
        set(scope PUBLIC)
        set_target_properties(${target} PROPERTIES POSITION_INDEPENDENT_CODE ON)
        # Otherwise position-independent code inlines none of its own functions.
        target_compile_options(${target} PRIVATE $<$<CXX_COMPILER_ID:GNU>:-fno-semantic-interposition>)
        suri_silence_warnings(${target})
        if(NOT SURI_SEPARATE_SOURCES)
            # One file compiles in a quarter of the time.
            set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
        elseif(name MATCHES "^(common|stencil|cpu|fibers|gpu|io|c|jit|autodiff|solve|port)$")
            cmake_language(EVAL CODE "cmake_language(DEFER CALL suri_lint_together ${target})")
        endif()
        if(NOT SURI_INSTALL)
            set_target_properties(${target} PROPERTIES EXCLUDE_FROM_ALL ON)
        endif()
    else()
        add_library(${target} INTERFACE)
        set(scope INTERFACE)
    endif()
    add_library(suri::${name} ALIAS ${target})
    set_target_properties(${target} PROPERTIES EXPORT_NAME ${name})
    if(NOT suri_IS_TOP_LEVEL)
        set_target_properties(${target} PROPERTIES SYSTEM ON)
    endif()

    target_compile_features(${target} ${scope} cxx_std_20)
    target_link_libraries(${target} ${scope} ${arg_LINK})
    target_include_directories(${target} ${scope}
        "$<BUILD_INTERFACE:${arg_HEADERS}>" $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)

    if(SURI_INSTALL)
        install(TARGETS ${target} EXPORT suri-${arg_EXPORT})
        install(DIRECTORY ${arg_HEADERS}/ TYPE INCLUDE)
    endif()
endfunction()

# Makes suri_<name> a backend that suri_use_backend accepts. LANGUAGE is that of its kernels, if it is not C++.
function(suri_mark_backend name)
    cmake_parse_arguments(PARSE_ARGV 1 arg "" "ACCELERATOR;LANGUAGE" "")
    string(TOUPPER ${name} upper)
    target_compile_definitions(suri_${name} INTERFACE SURI_HAS_${upper})
    set_target_properties(suri_${name} PROPERTIES
        SURI_ACCELERATOR ${arg_ACCELERATOR}
        SURI_LANGUAGE "${arg_LANGUAGE}"
        EXPORT_PROPERTIES "SURI_ACCELERATOR;SURI_LANGUAGE")
endfunction()
