// Coordinates far from zero, and round short periodic axes.
#include <support/accelerators.hpp>
#include <support/model.hpp>

#include <cmath>

namespace test {

struct Offset {
    SURI_FN constexpr void operator()(auto F, auto mask, auto r, auto x0) const {
        next(F) = r.x - x0 + (r.y() - 5846925.25) / 16;
        next(mask) = select(r.x > x0 + 0.5, 1, 0);
    }
};

struct Around {
    SURI_FN constexpr void operator()(auto F, auto r) const { next(F) = r.y(0, 5) + 8 * cached(r.x * 1)(-4, 0); }
};

TEMPLATE_LIST_TEST_CASE("a stage of floats tells cells apart at map coordinates", "", AcceleratorsAndMock) {
    auto const run_from = [](double x0, double y0) {
        auto const grid = st::make_grid<TestType>(st::Axis{20, 2, x0}, st::Axis{2, 0.2, y0});
        auto const F = st::make_field<float>(grid, "F");
        auto const mask = st::make_field<std::uint8_t>(grid, "mask");
        auto const step = st::make_step(st::stage(Offset{}, F, mask, st::position, x0));
        st::run(step, 2, {.tiles = {.steps = 2}});
        CHECK(st::sum(mask) == 30);
        return std::pair(st::gather(F), st::explanation(step));
    };
    auto const [found, explanation] = run_from(-412'345.6, 5'846'925);
    for (Index i = 0; i < 40; ++i) {
        auto const [x, y] = suri::Vec<2, double>(position_of(i, suri::Vec{20, 2})) * 0.1 + 0.05;
        CHECK(std::abs(found[static_cast<std::size_t>(i)] - (x + (y - 0.25) / 16)) < 1e-6);
    }
    check_message(explanation, {"in double"});
    check_message(run_from(3, 0).second, {"in float"});
}

TEMPLATE_LIST_TEST_CASE("positions go round a periodic axis as often as the offset needs", "", AcceleratorsAndMock) {
    for (Index const cells : {1, 2, 3, 7}) {
        auto const F = st::make_field<double>(st::make_grid<TestType>(axis(cells, true), axis(cells, true)), "F");
        st::run(st::stage(Around{}, F, st::position));
        CHECK(st::gather(F) == tabulate(cells * cells, [&](Index i) {
                  return static_cast<double>((i / cells + 5) % cells + 8 * ((i + 4 * cells - 4) % cells)) + 4.5;
              }));
    }
}

} // namespace test
