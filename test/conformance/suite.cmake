# The suite that every backend passes.
set(conformance_sources
    launch threads memory arguments places queue block atomic warp numbers storage_types algorithm rearranging)
list(TRANSFORM conformance_sources REPLACE ".+" "${CMAKE_CURRENT_LIST_DIR}/\\0.cpp")

# The suite as one source, which compiles in half the time.
list(TRANSFORM conformance_sources REPLACE ".+" "#include \"\\0\"\n" OUTPUT_VARIABLE includes)
string(CONCAT includes ${includes})
set(whole_conformance ${CMAKE_CURRENT_BINARY_DIR}/whole_conformance.cpp)
file(CONFIGURE OUTPUT ${whole_conformance} CONTENT "${includes}")
cmake_path(GET CMAKE_CURRENT_LIST_DIR PARENT_PATH suri_test_dir)

# suri_add_conformance_suite(<target> <backend>): a program that tests a backend from suri_add_backend. It needs Catch2.
macro(suri_add_conformance_suite target backend)
    find_package(Catch2 REQUIRED)
    add_executable(${target} ${whole_conformance} ${suri_test_dir}/support/main.cpp ${suri_test_dir}/support/needs.cpp)
    target_include_directories(${target} PRIVATE ${suri_test_dir})
    target_link_libraries(${target} PRIVATE Catch2::Catch2)
    suri_use_backend(${target} ${backend})
endmacro()
