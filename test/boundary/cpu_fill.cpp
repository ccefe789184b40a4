#include <support/catch.hpp>
#include <support/model.hpp>

#include <suri/boundary/cpu_fill.hpp>
#include <suri/grid/storage.hpp>

#include <algorithm>

namespace test {

TEST_CASE("filling single points, in any order, writes every ghost") {
    namespace detail = suri::detail;
    for (unsigned seed = 0; seed < 16; ++seed) {
        CAPTURE(seed);
        std::mt19937 random(seed);
        std::vector const axes{axis(5, (seed & 1U) != 0), axis(4, (seed & 2U) != 0, 2), axis(3, (seed & 4U) != 0)};
        Model model(axes, 1, seed < 8 ? dirichlet(2) : neumann(-3));
        model.randomise(random);
        auto const field =
            model.to_field<double>(st::make_grid<suri::AccSerial>(axes[0], axes[1], axes[2]), st::face_y);
        auto& state = *detail::state_of(field);
        state.grid->halo = {2, 3, 3};
        detail::lay_out(state);

        auto const ghosts = detail::ghosts_of(state, detail::HaloWidths::all_round(state.grid->halo));
        std::vector<Position> points;
        Position at;
        do
            points.push_back(at);
        while (detail::advance(at, state.points()));
        std::ranges::shuffle(points, random);
        for (auto const& point : points)
            detail::fill_box(ghosts, {point, point + 1});

        do {
            auto const [x, y, z] = at - state.grid->halo;
            REQUIRE(state.view<double>()(x, y, z) == model(x, y, z));
        } while (detail::advance(at, state.points() + 2 * state.grid->halo));
    }
}

} // namespace test
