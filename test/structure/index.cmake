# docs/index.md lists exactly the public names, and no link in the README or the manual is broken.
find_program(SURI_PYTHON python3 HINTS ${PROJECT_SOURCE_DIR}/build/venv/bin NO_CACHE)
find_program(SURI_CLANG clang++-19)
if(NOT SURI_PYTHON OR NOT SURI_CLANG)
    message(STATUS "Suri: leaving out the tests of the manual's index and links, which need python3 and clang++-19")
    return()
endif()

set(check ${SURI_PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/index.py)
add_test(NAME index_names COMMAND_EXPAND_LISTS
    COMMAND ${check} names ${PROJECT_SOURCE_DIR} ${SURI_CLANG}
            "-I$<JOIN:$<TARGET_PROPERTY:headers_alone,INCLUDE_DIRECTORIES>,;-I>")
add_test(NAME index_links COMMAND ${check} links ${PROJECT_SOURCE_DIR})

# Both checks must find the faults of a small library with a bad manual.
set(tree ${CMAKE_CURRENT_BINARY_DIR}/broken/index)
file(CONFIGURE OUTPUT ${tree}/include/suri/a.hpp CONTENT [[
#define SURI_DECLARE(name) void name();
namespace suri::part {
SURI_DECLARE(unlisted)
struct Listed {};
namespace detail { struct Hidden {}; }
}
]])
file(CONFIGURE OUTPUT ${tree}/README.md CONTENT "# Top\n[a](#top) [b](docs/index.md#no-heading) [c](docs/no_page.md)\n")
file(CONFIGURE OUTPUT ${tree}/docs/index.md CONTENT "## `suri::part`\n| `Listed`, `removed` | [a](#suripart) |\n")
add_test(NAME index_names_finds_faults COMMAND ${check} names ${tree} ${SURI_CLANG})
add_test(NAME index_links_finds_faults COMMAND ${check} links ${tree})
set_tests_properties(index_names_finds_faults PROPERTIES PASS_REGULAR_EXPRESSION
    "^[^\n]*lacks SURI_DECLARE[^\n]*\n[^\n]*lacks unlisted[^\n]*\n[^\n]*lists removed[^\n]*\n$")
set_tests_properties(index_links_finds_faults PROPERTIES PASS_REGULAR_EXPRESSION
    "^[^\n]*no-heading, but there is no such heading\n[^\n]*no_page.md, but there is no such file\n$")
set_tests_properties(index_names index_links index_names_finds_faults index_links_finds_faults
    PROPERTIES LABELS toolchains)
