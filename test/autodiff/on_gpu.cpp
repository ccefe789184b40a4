#include "dual.cpp"       // NOLINT(bugprone-suspicious-include)
#include "operations.cpp" // NOLINT(bugprone-suspicious-include)
#include "random_step.hpp"

namespace test {

TEST_CASE("a random step's gradient agrees with its tangent on a GPU") {
    for (unsigned seed = 0; seed < 12; ++seed)
        smooth::check_gradient<suri::AccDefault>(
            seed, {.states = 1 + seed % 6, .code = seed < 2 ? ad::Code::generated : ad::Code::automatic});
}

} // namespace test
