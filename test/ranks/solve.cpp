#include "groups.hpp"
#include "solve/random_problem.hpp"

namespace test {

TEMPLATE_LIST_TEST_CASE("random implicit problems give the bits and the iterations of one process on any split", "",
                        BothShapes) {
    bool const is_gpu = TestType::shape == suri::Shape::gpu;
    int gathered = 0;
    for (unsigned seed = 0; seed < (is_gpu ? 2U : 21U); ++seed) {
        CAPTURE(seed);
        auto const ranks = group_of(8 - static_cast<int>(seed % 7));
        std::mt19937 random(seed);
        Index const longest = is_gpu ? 6 : seed % 4 == 0 ? 60 : 12;
        auto const found = solve_random_problem<TestType>(seed, longest, random_split(ranks, 3, random));
        gathered += found.description.find("gathered on 1 rank") != std::string::npos ? 1 : 0;
        if (st::is_root(ranks)) {
            auto const alone = solve_random_problem<TestType>(seed, longest, {.ranks = st::this_rank()});
            INFO(found.description);
            CHECK((found.values == alone.values));
            CHECK(found.history == alone.history);
        }
    }
    CHECK((gathered > 0 || !st::is_root()));
}

TEST_CASE("random direct solves give the bits of one process, whether or not the ranks cut the columns") {
    for (unsigned seed = 0; seed < 18; ++seed) {
        CAPTURE(seed);
        auto const ranks = group_of(2 + static_cast<int>(seed % 2));
        std::mt19937 random(seed);
        auto const found = solve_random_columns(seed, false, random_split(ranks, 3, random));
        if (st::is_root(ranks))
            CHECK((found.values == solve_random_columns(seed, false, {.ranks = st::this_rank()}).values));
    }
}

} // namespace test
