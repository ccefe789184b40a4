#include "support.hpp"

#include <cstring>
#include <random>

namespace test::solving {

/// A factor of zero drops its term. Without `shift`, the right side is a multiple of a field.
template <class T>
struct Mixing {
    T x, y, varying, wind, wide, of_old, shift;
};

struct Mix {
    SURI_FN constexpr auto operator()(auto u, auto k, auto old, auto nothing, auto of) const {
        auto const along_x = ddx((1 + of.varying * avg_x(k)) * ddx(u)) + of.wind * cdx(u) + of.wide * st::d2dx<4>(u);
        auto const along_y = ddy((1 + of.varying * avg_y(k)) * ddy(u)) + of.wind * cdy(u) + of.wide * st::d2dy<4>(u);
        return 900 * u - of.x * along_x - of.y * along_y - of.of_old * old + of.shift * nothing;
    }
};

struct MixError {
    SURI_FN constexpr auto operator()(auto... arguments) const { return abs(Mix{}(arguments...)); }
};

TEST_CASE("a direct solve meets its equations, with the same bits whether or not the stencil gives the right side") {
    for (unsigned seed = 0; seed < 60; ++seed) {
        CAPTURE(seed);
        std::mt19937 random(seed);
        auto const below = [&](unsigned count) { return static_cast<Index>(random() % count); };
        auto const maybe = [&](double value) { return below(2) == 0 ? value : 0; };
        st::Boundary const walls[] = {st::even(), st::neumann(0.4), st::dirichlet(0.3), st::dirichlet<4>(0.1)};
        st::Axis const x{.cells = 8 + below(35), .periodic = below(6) == 0};
        st::Axis const y{.cells = 8 + below(35), .periodic = below(6) == 0};
        auto const grid = st::make_grid<Cpu>(x, y);
        auto const whole = st::make_field<double>(grid, "u", walls[below(4)]);
        auto const k = st::make_field<double>(grid, "k", st::even());
        auto const old = st::make_field<double>(grid, "old");
        auto const nothing = st::make_field<double>(grid, "nothing");
        Index const rim = below(3) == 0 ? 1 + below(2) : 0;
        auto const u = within(whole, suri::Box<2>{{rim, rim}, {x.cells - rim, y.cells - rim}});
        st::assign(k, [](double a, double b) { return 1 + std::sin(9 * a + 4 * b); });
        st::assign(old, [](double a, double b) { return a < 0.3 ? 0 : 900 * bumps(a, b); });
        double const is_x = maybe(1);
        Mixing<double> of{is_x, 1 - is_x, maybe(1), maybe(5), maybe(maybe(0.01)), 1 + maybe(0.7), 0};

        auto const solve = [&] {
            st::assign(whole, 7);
            auto const solver = st::solve({}, Mix{}, u, k, old, nothing, of);
            CHECK(iterations_of(solver) == 1);
            return st::gather(whole);
        };
        auto const from_field = solve();
        CHECK(st::max_of(MixError{}, u, k, old, nothing, of) < 1e-9);
        of.shift = 1;
        auto const from_stencil = solve();
        CHECK(std::memcmp(from_field.data(), from_stencil.data(), from_field.size() * sizeof(double)) == 0);
    }
}

struct Drift {
    SURI_FN constexpr auto operator()(auto u, auto k, auto f, auto speed) const {
        return 400 * u - ddy(avg_y(k) * ddy(u)) + speed * cdy(u) - f;
    }
};

TEST_CASE("a direct solve follows coefficients that change, and cease to be symmetric") {
    Square const it(19);
    auto const wind = st::make_scalar(it.grid, "wind");
    auto const solver = st::solve({}, Drift{}, it.u, it.k, it.f, wind);
    for (double const speed : {0, 9, 0}) {
        st::assign(wind, speed);
        st::assign(it.k, [&](double x, double y) { return 1 + speed * x + y; });
        st::run(solver);
        CHECK(st::max_of(Drift{}, it.u, it.k, it.f, wind) < 1e-12);
        CHECK(st::min_of(Drift{}, it.u, it.k, it.f, wind) > -1e-12);
    }
}

#ifdef NDEBUG
TEST_CASE("a direct solve that bypasses the caches divides an eigenvector by its eigenvalue") {
    // Only a field that is larger than the cache is streamed. A very large cache would make the test too slow.
    Index const bytes = std::min(suri::properties(suri::Device<Cpu>()).shared_cache_bytes, Index{1} << 26);
    auto const cells = static_cast<Index>(std::sqrt(static_cast<double>(bytes) / 8)) + 3;
    Square const it(cells);
    st::assign(it.f, mode);
    for (double const is_x : {0, 1}) {
        st::run(st::solve({}, Mix{}, it.u, it.k, it.f, it.k, Mixing<double>{is_x, 1 - is_x, 0, 0, 0, 1, 0}));
        double const factor = 900 + eigenvalue(2 - is_x, static_cast<double>(cells));
        CHECK(distance(it.u, [&](double x, double y) { return mode(x, y) / factor; }) < 1e-12);
    }
}
#endif

} // namespace test::solving
