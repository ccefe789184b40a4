#include "groups.hpp"

namespace test {

TEST_CASE("boxes that do not tile the grid are the same error on all ranks") {
    auto const ranks = group_of(4);
    auto const adopt = [&](std::array<suri::Box<2>, 4> const& boxes) {
        return st::adopt_grid<suri::AccDefault>(ranks, boxes.at(static_cast<std::size_t>(st::rank_number(ranks))),
                                                axis(6), axis(4));
    };
    suri::Box<2> const left{{0, 0}, {2, 4}};
    CHECK(parts(adopt({{{}, {{2, 0}, {6, 4}}, {{3, 3}, {3, 4}}, left}})) == suri::Vec<2>(2, 1));
    CHECK_ERROR(adopt({{left, {{3, 0}, {6, 4}}}}), "no rank has the cells from {2, 0} below {3, 4}");
    CHECK_ERROR(adopt({{left, {}, {{1, 0}, {6, 4}}}}), "rank 0", "rank 2", "overlap");
    CHECK_ERROR(adopt({{left, {{2, 0}, {6, 4}}, {}, left}}), "rank 0", "rank 3", "overlap");
    CHECK_ERROR(adopt({{left, {{2, 0}, {6, 1}}, {{2, 1}, {6, 4}}}}), "rank 0", "every cut must cross");
    CHECK_ERROR(adopt({{left, {{2, 0}, {7, 4}}}}), "rank 1", "do not lie within");
}

TEST_CASE("an array that does not suit on one rank is an error on all, and Suri fills the others' ghosts") {
    Index const rank = st::rank_number();
    auto const grid = st::adopt_grid<suri::AccDefault>(st::all_ranks(), {{7 - rank}, {8 - rank}}, axis(8, true));
    std::array<double, 5> line{0, 0, static_cast<double>(7 - rank), 0, 0};
    CHECK_ERROR(st::wrap(grid, "T", suri::View<double>(rank == 5 ? nullptr : line.data(), 5), {.ghosts = 2}),
                "null pointer", "on rank 5");
    st::fill_ghosts(st::wrap(grid, "T", suri::View<double>(line.data(), 5), {.ghosts = 2}));
    for (Index i = 0; i < 5; ++i)
        CHECK(line.at(static_cast<std::size_t>(i)) == static_cast<double>((13 - rank + i) % 8));
}

} // namespace test
