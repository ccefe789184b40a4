#include "support.hpp"

namespace test {
namespace {

template <int Order>
struct WenoSides {
    SURI_FN constexpr void operator()(auto sides, auto f) const {
        auto const states = st::weno_x<Order>(f);
        next(sides[0]) = states.left;
        next(sides[1]) = states.upwind(-1.0);
    }
};

struct Kappa {
    SURI_FN constexpr auto operator()(auto behind, auto ahead) const { return (behind + 2 * ahead) / 3; }
};

struct OtherForms {
    SURI_FN constexpr void operator()(auto out, auto f) const {
        next(out[0]) = weno_state(f[1](-3), f[1](-2), f[1](-1), f[1], f[1](1));
        next(out[1]) = st::weno_x(f).upwind(1.0)[1];
        next(out[2]) = muscl_x(Kappa{}, f).right[1];
    }
};

struct LimitedSlopes {
    SURI_FN constexpr void operator()(auto out, auto f) const {
        namespace limiters = st::limiters;
        next(out[0]) = limited_dx(limiters::minmod, f);
        next(out[1]) = limited_dx(limiters::van_albada, f);
        next(out[2]) = limited_dx(limiters::van_leer, f);
        next(out[3]) = limited_dx(limiters::mc, f);
        next(out[4]) = limited_dx(limiters::superbee, f);
    }
};

struct MusclAlongY {
    SURI_FN constexpr void operator()(auto left, auto right, auto f) const {
        auto const [below, above] = muscl_y(st::limiters::superbee, f);
        next(left) = below;
        next(right) = above;
    }
};

/// Returns the error of both states against exp(3x), whose means the cells hold.
template <int Order>
double weno_error(auto const& along) {
    auto const grid = st::make_grid<Cpu>(along);
    auto const f = st::make_field<double>(grid, "f", st::even());
    auto const sides = st::make_fields<double, 2>(grid, "side", st::face_x);
    auto const x = st::coordinates(sides[0], 0);
    st::assign(f, [&, i = std::size_t{0}](double) mutable {
        ++i;
        return std::exp(3 * x[i - 1]) * std::expm1(3 * (x[i] - x[i - 1])) / (3 * (x[i] - x[i - 1]));
    });
    st::run(st::stage(WenoSides<Order>{}, sides, f));
    auto const exact = [](double at) { return std::exp(3 * at); };
    Index const rim = cells(grid)[0] / 4;
    return std::max(deviation(inner(sides[0], rim), exact), deviation(inner(sides[1], rim), exact));
}

template <int Order>
void check_weno() {
    CAPTURE(Order);
    CHECK(order_of([](Index cells) { return weno_error<Order>(st::Axis{.cells = cells}); }, Order == 3 ? 128 : 24) >
          Order - 0.2);
    CHECK(order_of([](Index cells) { return weno_error<Order>(graded(cells)); }, Order == 3 ? 128 : 24) > Order - 0.2);
}

} // namespace

TEST_CASE("WENO has its order on equal and on stretched cells") {
    check_weno<3>();
    check_weno<5>();
    check_weno<7>();
}

TEST_CASE("WENO5 equals the textbook's formulas") {
    auto const grid = st::make_grid<Cpu>(axis(5, true));
    auto const f = st::make_field<double>(grid, "f");
    auto const sides = st::make_fields<double, 2>(grid, "side", st::face_x);
    auto const [a, b, c, d, e] = std::array{0.3, -1.1, 0.4, 2.0, 1.7};
    st::scatter(f, {a, b, c, d, e});
    st::run(st::stage(WenoSides<5>{}, sides, f));
    auto const square = [](double x) { return x * x; };
    double const rough[] = {13. / 12 * square(a - 2 * b + c) + square(a - 4 * b + 3 * c) / 4,
                            13. / 12 * square(b - 2 * c + d) + square(b - d) / 4,
                            13. / 12 * square(c - 2 * d + e) + square(3 * c - 4 * d + e) / 4};
    double const states[] = {(2 * a - 7 * b + 11 * c) / 6, (5 * c - b + 2 * d) / 6, (2 * c + 5 * d - e) / 6};
    double sum = 0;
    double weights = 0;
    for (int nth = 0; double const optimal : {0.1, 0.6, 0.3}) {
        double const weight = optimal * (1 + square((rough[0] - rough[2]) / rough[nth]));
        sum += weight * states[nth++];
        weights += weight;
    }
    CHECK(st::gather(sides[0])[3] == About(sum / weights).within(1e-10));

    auto const out = st::make_fields<double, 3>(grid, "out", st::face_x);
    st::run(st::stage(OtherForms{}, out, std::array{st::make_field<double>(grid, "other"), f}));
    CHECK(st::gather(out[0]) == st::gather(sides[0]));
    CHECK(st::gather(out[1]) == st::gather(sides[0]));
    // From the right too, this limiter gives the third-order upwind state.
    CHECK(st::gather(out[2])[2] == About((2 * b + 5 * c - d) / 6).within(1e-15));
}

TEMPLATE_TEST_CASE("WENO does not overshoot at a jump of any height", "", float, double) {
    double const extreme = std::same_as<TestType, float> ? 1e15 : 1e80;
    auto const grid = st::make_grid<Cpu>(axis(16, true));
    auto const f = st::make_field<TestType>(grid, "f");
    auto const sides = st::make_fields<TestType, 2>(grid, "side", st::face_x);
    for (double const height : {1 / extreme, 1.0, extreme}) {
        st::assign(f, [&](double x) { return x < 8 ? 0 : height; });
        st::run(st::stage(WenoSides<7>{}, sides, f));
        CHECK(deviation(sides[0], [&](double x) { return x > 0 && x < 9 ? 0 : height; }) < 1e-6 * height);
    }
}

TEST_CASE("limiters follow their formulas, and are flat at an extreme") {
    auto const grid = st::make_grid<Cpu>(axis(6, false, 0.5));
    auto const f = st::make_field<double>(grid, "f", st::even());
    auto const out = st::make_fields<double, 5>(grid, "out");
    st::scatter(f, {0, 1, 2.5, -1.5, -2.5, -2.5});
    st::run(st::stage(LimitedSlopes{}, out, f));
    // The ratios of the slopes are 1.5 and 4.
    double const limited[5][2] = {{1, 1}, {3.75 / 3.25, 20. / 17}, {1.2, 1.6}, {1.25, 2}, {1.5, 2}};
    for (std::size_t nth = 0; nth < 5; ++nth) {
        auto const slopes = st::gather(out[nth]);
        for (std::size_t i = 0; double const expected : {0., 2 * limited[nth][0], 0., -2 * limited[nth][1], 0., 0.})
            CHECK(slopes[i++] == About(expected).within(1e-14));
    }
}

TEST_CASE("limited states are exact for a line, and lie between their cells, on any faces") {
    auto const grid = st::make_grid<Cpu>(axis(1, true), rough_axis());
    auto const f = st::make_field<double>(grid, "f", st::extrapolate());
    auto const left = st::make_field<double>(grid, "left", st::face_y);
    auto const right = st::make_field<double>(grid, "right", st::face_y);
    auto const stage = st::stage(MusclAlongY{}, left, right, f);
    st::assign(f, [](double, double y) { return 3 * y; });
    st::run(stage);
    for (std::size_t face = 0; double const y : st::coordinates(left, 1)) {
        CHECK(st::gather(left)[face] == About(3 * y).within(1e-14));
        CHECK(st::gather(right)[face++] == About(3 * y).within(1e-14));
    }
    std::vector const means{0., 5., 6., 6.1, 9., 9.5, 20., 21., 21.};
    st::scatter(f, means);
    st::run(stage);
    for (auto const& states : {st::gather(left), st::gather(right)})
        for (std::size_t face = 1; face < means.size(); ++face)
            CHECK(states[face] == std::clamp(states[face], means[face - 1], means[face]));
}

} // namespace test
