#include <suri/version.hpp>

#include <support/catch.hpp>

#if SURI_VERSION < 100
#error "the preprocessor must be able to compare the version"
#endif

TEST_CASE("the version's number and its text are those of the CMake package") {
    CHECK(std::string(SURI_VERSION_STRING) == PACKAGE_VERSION);
    CHECK(std::to_string(SURI_VERSION / 10000) + '.' + std::to_string(SURI_VERSION / 100 % 100) + '.' +
              std::to_string(SURI_VERSION % 100) ==
          PACKAGE_VERSION);
}
