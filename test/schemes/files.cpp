#include "io/support.hpp"
#include "random_scheme.hpp"
#include "support.hpp"

namespace test {

TEST_CASE("a random scheme goes on from a checkpoint with the same bits") {
    Scratch const folder;
    for (unsigned seed = 1; seed < 6; ++seed) {
        CAPTURE(seed);
        auto const state_of = [](RandomScheme<Cpu> const& it) {
            return io::State(it.T, it.old, it.W, it.psi, it.profile, it.listeners[0]);
        };
        RandomScheme<Cpu> const first(seed, {.is_small = true});
        RandomScheme<Cpu> const second(seed, {.is_small = true});
        st::run(first.step, 2);
        io::save(folder / "state.h5", state_of(first));
        io::load(folder / "state.h5", state_of(second));
        CHECK((second.outcome({}) == first.outcome({})));
    }
}

TEST_CASE("a checkpoint is refused on other faces, or in another box") {
    Scratch const folder;
    auto const path = folder / "state.h5";
    auto const in_box = [](auto const& along, Index first) {
        return io::State(st::make_box_field<double>(st::make_grid<Cpu>(along), "psi", {{first}, {first + 2}}));
    };
    io::save(path, in_box(st::stretched({0, 1, 2, 4}), 1));
    CHECK_NOTHROW(io::load(path, in_box(st::stretched({0, 1 + 1e-15, 2, 4}), 1)));
    CHECK_ERROR(io::load(path, in_box(st::stretched({0, 1, 3, 4}), 1)), "stretched in another way",
                "cell 1 lies at 1.5");
    CHECK_ERROR(io::load(path, in_box(st::Axis{.cells = 3, .length = 4}, 1)), "3 stretched cells");
    CHECK_ERROR(io::load(path, in_box(st::stretched({0, 1, 2, 4}), 0)), "from {1} below {3}", "from {0} below {2}");
}

TEST_CASE("frames hold true coordinates, by which input places its values") {
    Scratch const folder;
    auto const grid = st::make_grid<Cpu>(rough_axis());
    auto const T = st::make_field<double>(grid, "T", st::face_x);
    auto const psi = st::make_box_field<double>(grid, "psi", st::face_x, {{2}, {7}});
    auto const line = [](double x) { return 3 * x + 1; };
    st::assign(T, line);
    st::assign(psi, line);
    io::Frames(folder / "run.xmf").write({T, psi});

    auto const other = st::make_grid<Cpu>(st::stretched({-0.4, -0.3, 0.2, 0.65}));
    for (char const* const name : {"T", "psi"}) {
        auto const read = st::make_field<double>(other, "read");
        io::read_array(folder / "run.000000.h5", read, {.dataset = name, .interpolate = true});
        CHECK(deviation(read, line) < 1e-14);
    }
}

} // namespace test
