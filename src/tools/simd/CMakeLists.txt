# suri-simd needs LLVM's headers, its shared library, and the clang beside them. LLVM's own CMake package would need C.
if(CMAKE_CROSSCOMPILING OR NOT CMAKE_SYSTEM_NAME STREQUAL Linux)
    message(STATUS "Suri: no suri-simd, since it is built only for this machine, and on Linux")
    return()
endif()

function(_suri_is_suitable_llvm result candidate)
    execute_process(COMMAND "${candidate}" --version --includedir OUTPUT_VARIABLE answer ERROR_QUIET)
    string(REGEX MATCH "^(19|2[0-2])\\.[^\n]*\n([^\n]+)" is_known "${answer}")
    if(NOT is_known OR NOT EXISTS "${CMAKE_MATCH_2}/llvm/IR/Module.h")
        set(${result} FALSE PARENT_SCOPE)
    endif()
endfunction()
find_program(SURI_LLVM_CONFIG NAMES llvm-config-19 llvm-config-20 llvm-config-21 llvm-config-22 llvm-config
    VALIDATOR _suri_is_suitable_llvm DOC "The llvm-config of the LLVM that suri-simd is built with")
set(is_suitable TRUE)
_suri_is_suitable_llvm(is_suitable "${SURI_LLVM_CONFIG}") # It may come from the cache.
if(NOT is_suitable)
    message(STATUS "Suri: no suri-simd, since LLVM 19 to 22 was not found")
    return()
endif()
foreach(question includedir libdir bindir libfiles has-rtti)
    execute_process(COMMAND "${SURI_LLVM_CONFIG}" --link-shared --${question}
        OUTPUT_VARIABLE llvm_${question} OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
endforeach()

# LLVM's interface has std::string in it, so it must have been built for the same standard library.
include(CheckCXXSourceCompiles)
block()
    set(CMAKE_CXX_STANDARD 20)
    set(CMAKE_REQUIRED_QUIET ON)
    set(CMAKE_REQUIRED_INCLUDES "${llvm_includedir}")
    set(CMAKE_REQUIRED_LIBRARIES "${llvm_libfiles}")
    set(CMAKE_REQUIRED_FLAGS -w)
    check_cxx_source_compiles([[
        #include <llvm/Demangle/Demangle.h>
        int main() { return static_cast<int>(llvm::demangle("").size()); }]] SURI_LLVM_LINKS)
endblock()
if(NOT SURI_LLVM_LINKS)
    unset(SURI_LLVM_LINKS CACHE)
    message(STATUS "Suri: no suri-simd, since the shared library of ${SURI_LLVM_CONFIG} does not link with this compiler and its flags")
    return()
endif()

set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS runtime/channel.hpp runtime/runtime.cpp)
file(READ runtime/channel.hpp channel)
file(READ runtime/runtime.cpp runtime)
configure_file(runtime/sources.hpp.in include/sources.hpp @ONLY)

set(reading_code arithmetic compiler describe flow hooks loops places prepare probes twins)
list(TRANSFORM reading_code REPLACE ".+" "compiler/\\0.cpp")
set(following_the_run analysis/analyser.cpp analysis/directions.cpp analysis/parts.cpp analysis/reductions.cpp
    analysis/runs.cpp analysis/timestamps.cpp trace/nest.cpp trace/replay.cpp trace/sampler.cpp trace/watch.cpp)
set(driving main.cpp options.cpp driver/builder.cpp driver/files.cpp driver/process.cpp driver/recipe.cpp driver/remarks.cpp
    driver/target.cpp driver/toolchain.cpp report/advice.cpp report/diagnosis.cpp report/finding.cpp report/findings.cpp
    report/homes.cpp report/json.cpp report/saving.cpp report/vectorised.cpp report/words.cpp)
add_executable(suri_simd ${reading_code} ${following_the_run} ${driving})
add_executable(suri::suri-simd ALIAS suri_simd)
set_target_properties(suri_simd PROPERTIES OUTPUT_NAME suri-simd EXPORT_NAME suri-simd INSTALL_RPATH "${llvm_libdir}"
    RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")
target_compile_features(suri_simd PRIVATE cxx_std_20)
file(RELATIVE_PATH headers "${CMAKE_INSTALL_FULL_BINDIR}" "${CMAKE_INSTALL_FULL_INCLUDEDIR}")
target_compile_definitions(suri_simd PRIVATE
    SURI_LLVM_TOOLS="${llvm_bindir}" SURI_LLVM_LIBRARIES="${llvm_libdir}" SURI_HEADERS="${headers}")
target_include_directories(suri_simd SYSTEM PRIVATE "${llvm_includedir}" "${CMAKE_CURRENT_BINARY_DIR}/include")
target_link_libraries(suri_simd PRIVATE "${llvm_libfiles}" Threads::Threads)
suri_silence_warnings(suri_simd)
if(NOT llvm_has-rtti)
    target_compile_options(suri_simd PRIVATE -fno-rtti)
endif()

if(SURI_SEPARATE_SOURCES)
    suri_lint_together(suri_simd)
    target_include_directories(lint_suri_simd SYSTEM PRIVATE "${llvm_includedir}")
    suri_lint_as_host_code(runtime/runtime.cpp)
else()
    # Only the code that follows the run needs to be fast, and it must be so in any kind of build.
    foreach(group reading_code following_the_run driving)
        set(unity "${CMAKE_CURRENT_BINARY_DIR}/${group}.cpp")
        list(TRANSFORM ${group} REPLACE ".+" "#include \"${CMAKE_CURRENT_SOURCE_DIR}/\\0\"\n" OUTPUT_VARIABLE includes)
        string(CONCAT includes ${includes})
        file(CONFIGURE OUTPUT "${unity}" CONTENT "@includes@" @ONLY)
        set_source_files_properties(${${group}} PROPERTIES HEADER_FILE_ONLY ON)
        set_source_files_properties("${unity}" PROPERTIES COMPILE_OPTIONS $<IF:$<STREQUAL:${group},following_the_run>,-O3,-O0>)
        target_sources(suri_simd PRIVATE "${unity}")
    endforeach()
endif()

if(NOT suri_IS_TOP_LEVEL) # To a parent project it is a tool, whose own flags and sources are none of that project's.
    set_target_properties(suri_simd PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
endif()
if(SURI_INSTALL)
    install(TARGETS suri_simd EXPORT suri-simd)
else()
    set_target_properties(suri_simd PROPERTIES EXCLUDE_FROM_ALL ON)
endif()
