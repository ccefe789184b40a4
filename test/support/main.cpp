#define CATCH_CONFIG_RUNNER
#include "catch.hpp"

#if __has_include(<catch2/catch_session.hpp>)
#include <catch2/catch_session.hpp>
#endif

namespace test {

void check_message(std::string const& message, std::initializer_list<char const*> phrases) {
    for (char const* phrase : phrases) {
        CAPTURE(message, phrase);
        CHECK(message.find(phrase) != std::string::npos);
    }
}

/// Whether the hardware that this program tests is there.
bool can_run();

} // namespace test

int main(int argc, char** argv) { // NOLINT(bugprone-exception-escape): that fails the test
    constexpr int skipped = 77;
    return test::can_run() ? Catch::Session().run(argc, argv) : skipped;
}
