#include "groups.hpp"

#include <suri/solve/transfer.hpp>

namespace test::transfer {

/// Restricts noise down to a single cell and prolongs it back, and returns every value on the way.
template <class Grid, class Location>
std::vector<double> down_and_up(Grid const& grid, Location location, unsigned seed) {
    std::vector<double> all;
    auto const keep = [&](auto const& field) {
        for (double const value : st::gather(field))
            all.push_back(value);
    };
    // Some conditions need more points than the coarsest grids have.
    auto const field_on = [&](Grid const& on) {
        auto const wall = [&](int axis) {
            st::Boundary const choices[] = {st::even(), st::dirichlet(0.3), st::neumann(0.7), st::extrapolate<3>()};
            return choices[cells(on)[axis] < 3 ? 0 : (seed / 2 + static_cast<unsigned>(axis)) % 4];
        };
        return st::make_field<double>(on, "F", location, {.x = wall(0), .y = wall(1), .z = wall(2)});
    };
    std::vector fields{field_on(grid)};
    st::assign(fields[0], [random = std::mt19937(seed)](auto...) mutable { return 1e-9 * double(random()); });
    for (auto level = grid; product(cells(level)) > 1;) {
        level = (fields.size() + seed) % 3 == 0 ? st::coarsened(level, st::along_xz) : st::coarsened(level);
        fields.push_back(field_on(level));
        st::restrict_to(fields.back(), fields[fields.size() - 2]);
        keep(fields.back());
    }
    for (std::size_t level = fields.size() - 1; level > 0; --level) {
        st::add_prolonged(fields[level - 1], fields[level]);
        keep(fields[level - 1]);
    }
    return all;
}

TEMPLATE_LIST_TEST_CASE("restriction and prolongation give the bits of one process on any split", "", BothShapes) {
    for (unsigned seed = 0; seed < (TestType::shape == suri::Shape::gpu ? 8U : 56U); ++seed) {
        CAPTURE(seed);
        std::mt19937 random(seed);
        auto const any_axis = [&](unsigned most) {
            auto const cells = static_cast<Index>(1 + random() % most);
            return st::Axis{.cells = cells, .periodic = random() % 3 == 0};
        };
        auto const x = any_axis(40);
        auto const y = st::stretched(any_axis(11), [](double s) { return s + s * s; });
        auto const z = any_axis(7);
        auto const outcome = [&](st::Split const& split) {
            auto const grid = st::make_grid<TestType>(split, x, y, z);
            return seed % 2 == 0   ? down_and_up(grid, st::cell, seed)
                   : seed % 6 == 1 ? down_and_up(grid, st::along_xy, seed)
                                   : down_and_up(grid, st::edge_z, seed);
        };
        auto const ranks = group_of(8 - static_cast<int>(seed % 7));
        auto const found = outcome(random_split(ranks, 3, random));
        if (st::is_root(ranks))
            CHECK((found == outcome({.ranks = st::this_rank()})));
    }
}

TEST_CASE("a coarsened grid's split nests in an adopted one, with odd cuts and a rank without cells") {
    auto const ranks = group_of(4);
    auto const rank = static_cast<std::size_t>(st::rank_number(ranks));
    auto const grid_with = [](st::Ranks const& group, Index lo, Index hi) {
        return st::adopt_grid<suri::AccDefault>(group, {{lo, 0, 0}, {hi, 3, 2}}, axis(14), axis(3, true), axis(2));
    };
    std::array<std::array<Index, 3>, 4> const parts{{{6, 14, 4}, {0, 0, 0}, {0, 5, 3}, {5, 6, 0}}};
    auto const grid = grid_with(ranks, parts.at(rank)[0], parts.at(rank)[1]);
    CHECK(st::local_box(st::make_field<double>(st::coarsened(grid), "c")).extents()[0] == parts.at(rank)[2]);
    auto const found = down_and_up(grid, st::cell, 2);
    if (st::is_root(ranks))
        CHECK((found == down_and_up(grid_with(st::this_rank(), 0, 14), st::cell, 2)));
}

} // namespace test::transfer
