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
    if (!test::can_run())
        return skipped;
    // From release 3.9 on, Catch2 would shuffle the tests, and on each rank differently.
    char const* const in_order[] = {argv[0], "--order", "decl"};
    Catch::Session session;
    session.applyCommandLine(3, in_order);
    return session.run(argc, argv);
}
