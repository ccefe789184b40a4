#include "support.hpp"

namespace test {
namespace {

struct ReadCorners {
    SURI_FN constexpr void operator()(auto f) const {
        next(f) = f() * f(-2, 1, -1) + sin(f(1, 2, 2)) - f(2, -2, 0) * f(-1, -1, -2);
    }
};

struct ReadAround {
    SURI_FN constexpr void operator()(auto f) const { next(f) = f() * f(-2, 1) + f(1, -2) / (3 + f(2, 2)) - f(-1, -1); }
};

struct Radiate {
    SURI_FN constexpr auto operator()(auto self, auto other, auto gain, auto r, auto at) const {
        return gain() * self(1, -1) * self() / 4 + sin(other(-1, 2) + r.x(0, 1) * r.y()) * (1 + at.x + 2 * at.y) / 32;
    }
};

struct Heat {
    SURI_FN constexpr auto operator()(auto gain, auto r) const { return gain * gain * cos(r.x + r.y) / 4; }
};

template <class At>
void check_plain_walls(At at) {
    st::Boundary const kinds[] = {st::even(), st::odd(), st::dirichlet(0.5), st::neumann(0.25), st::outside(1)};
    for (std::size_t i = 0; i < 6; ++i) {
        CAPTURE(i);
        auto const grid = st::make_grid<suri::AccDefault>(axis(3), st::Axis{.cells = 5, .periodic = i == 5}, axis(4));
        auto const f = st::make_field<double>(
            grid, "f", at,
            {.x_low = kinds[i % 5], .y = kinds[(i + 1) % 5], .z_high = kinds[(i + 3) % 5], .others = kinds[2 * i % 5]});
        check_stage(st::stage(ReadCorners{}, f), f);
    }
}

template <class At>
void check_walls_with_formulas(At at) {
    for (std::size_t i = 0; i < 4; ++i) {
        CAPTURE(i);
        auto const grid = st::make_grid<suri::AccDefault>(st::Axis{.cells = 6, .length = 2, .periodic = i == 3},
                                                          st::Axis{.cells = 5, .origin = 1});
        auto const gain = st::make_scalar(grid, "gain");
        auto const other = st::make_field<double>(grid, "other", at, st::neumann(grid, Heat{}, gain, st::position(at)));
        st::Boundary const kinds[] = {
            st::dirichlet(grid, Radiate{}, st::itself, other, gain, st::position(at), st::point_index),
            st::neumann(grid, Radiate{}, st::itself, other, gain, st::position(at), st::point_index),
            st::outside(grid, Radiate{}, st::itself, other, gain, st::position(at), st::point_index)};
        auto const f = st::make_field<double>(
            grid, "f", at, {.x_low = kinds[i % 3], .y_high = kinds[(i + 1) % 3], .others = kinds[(i + 2) % 3]});
        check_stage(st::stage(ReadAround{}, f), f, other, gain);
    }
}

} // namespace

TEST_CASE("derivatives go through every kind of wall, at edges and corners too") {
    check_plain_walls(st::cell);
    check_plain_walls(st::face_x);
    check_plain_walls(st::node);
}

TEST_CASE("they go through the formulas of walls, to all that those read") {
    check_walls_with_formulas(st::cell);
    check_walls_with_formulas(st::node);
}

TEST_CASE("a periodic axis may be shorter than an adjoint's reach") {
    for (Index const cells : {1, 2}) {
        auto const f = st::make_field<double>(st::make_grid<suri::AccDefault>(axis(2, true), axis(cells, true)), "f");
        check_stage(st::stage(ReadAround{}, within(f, {{1, 0}, {2, cells}})), f);
    }
}

TEST_CASE("derivatives go from receivers and sources through the walls beside them") {
    auto const grid = st::make_grid<suri::AccDefault>(axis(4), axis(3));
    auto const gain = st::make_scalar(grid, "gain");
    auto const f = st::make_field<double>(grid, "f",
                                          {.x_low = st::dirichlet(grid, Heat{}, gain, st::position),
                                           .x_high = st::dirichlet(2.0),
                                           .y = st::neumann(grid, Heat{}, gain, st::position)});
    std::vector<suri::Vec<2, double>> const points{
        {0.125, 1.25}, {0.25, 0.25}, {3.75, 2.875}, {3.875, 1.0}, {2.0, 1.5}};
    auto const listen = st::receivers(f, points);
    auto const step = st::make_step(st::sources(f, points, Heat{}, gain, st::position), listen);
    Unknowns<suri::AccDefault> const x(f, gain);
    x.randomise(1, 0.5, 1.5);
    auto const start = x.get();
    auto const gradient = x.in(ad::gradient(step, 2, ad::misfit(listen, Values(10)), ad::wrt(f, gain))).get();
    for (std::size_t i = 0; i < start.size(); ++i) {
        auto const misfit_at = [&](double by) {
            auto values = start;
            values[i] += by;
            x.set(values);
            st::clear_traces(listen);
            st::run(step, 2);
            return std::pow(norm(st::traces(listen)), 2) / 2;
        };
        CHECK(std::abs(gradient[i] - (misfit_at(1e-5) - misfit_at(-1e-5)) / 2e-5) < 1e-8);
    }
}

} // namespace test
