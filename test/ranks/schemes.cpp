#include "groups.hpp"
#include "schemes/random_scheme.hpp"

namespace test {

TEMPLATE_LIST_TEST_CASE("random schemes give the bits of one process on any split", "", BothShapes) {
    bool const is_gpu = TestType::shape == suri::Shape::gpu;
    for (unsigned seed = 0; seed < (is_gpu ? 6U : 60U); ++seed) {
        CAPTURE(seed);
        auto const ranks = group_of(8 - static_cast<int>(seed % 7));
        std::mt19937 random(seed);
        auto const tiles = is_gpu ? st::Tiles{} : st::Tiles{1 + static_cast<int>(seed / 3 % 2), 16, 3, 4};
        bool const is_small = is_gpu || seed % 4 == 0;
        auto const found =
            RandomScheme<TestType>(seed, {random_split(ranks, 3, random), false, is_small}).outcome({.tiles = tiles});
        if (st::is_root(ranks))
            CHECK((found == RandomScheme<TestType>(seed, {.is_small = is_small}).outcome({.fused_steps = 1})));
    }
}

TEST_CASE("so do their gradients") {
    for (unsigned const seed : {1U, 2U, 5U}) {
        CAPTURE(seed);
        auto const gradient_on = [&](st::Split const& split) {
            namespace ad = suri::autodiff;
            RandomScheme<suri::AccDefault> const it(seed, {split, false, true});
            auto const gradient =
                ad::gradient(it.step, 1, it.misfit(), ad::wrt(it.T, it.profile), {.code = ad::Code::interpreted});
            return std::pair(st::gather(gradient[it.T]), st::gather(gradient[it.profile]));
        };
        std::mt19937 random(seed);
        auto const ranks = group_of(4);
        auto const found = gradient_on(random_split(ranks, 3, random));
        if (st::is_root(ranks))
            CHECK((found == gradient_on({.ranks = st::this_rank()})));
    }
}

TEST_CASE("a stage that needs whole columns is refused on a split that cuts them") {
    auto const use_on = [](st::Split const& split) {
        auto const T = st::make_field<double>(st::make_grid<suri::AccDefault>(split, axis(16), axis(16)), "T");
        return uses(T, st::read).whole_columns(st::along_y);
    };
    CHECK_ERROR(use_on({.y = 2}), "whole columns of \"T\" along y", "2 parts", "Split{.y = 1}");
    CHECK_NOTHROW(use_on({.y = 1}));
}

} // namespace test
