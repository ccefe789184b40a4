#include "../autodiff/random_step.hpp"
#include "groups.hpp"

namespace test {

TEST_CASE("a gradient has the same bits on any split, under any budget") {
    for (unsigned seed = 0; seed < 12; ++seed) {
        auto const ranks =
            group_of(seed % 3 == 2 ? 4 : 3 + 4 * static_cast<int>(seed % 3)); // 3 and 5, 7 and 1, or 4 twice
        std::mt19937 random(seed);
        auto const found =
            smooth::gradient_of<suri::AccDefault>(seed, random_split(ranks, 2, random), {.states = 1 + seed % 6});
        auto const alone = smooth::gradient_of<suri::AccDefault>(seed, {.ranks = st::this_rank()}, {});
        CAPTURE(seed);
        CHECK(found.back() == alone.back());
        CHECK((on_root(ranks, found) == on_root(ranks, alone)));
    }
}

TEST_CASE("so has one whose stages are generated and tiled") {
    auto const ranks = group_of(4);
    auto const found = smooth::large_gradient({.x = 2, .y = 2, .ranks = ranks});
    if (st::is_root(ranks))
        CHECK((found == smooth::large_gradient({.ranks = st::this_rank()})));
}

} // namespace test
