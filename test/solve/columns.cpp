#include "random_problem.hpp"
#include "support.hpp"

#include <cstring>

namespace test::solving {

TEST_CASE("a direct solve meets its equations, with the same bits whether or not the stencil gives the right side") {
    auto const says = [](Solved const& solved, char const* phrase) {
        return solved.description.find(phrase) != std::string::npos;
    };
    int straight[3]{};
    for (unsigned seed = 0; seed < (is_optimised ? 60 : 9); ++seed) {
        CAPTURE(seed);
        auto const from_field = solve_random_columns(seed, false);
        auto const from_stencil = solve_random_columns(seed, true);
        CHECK(from_field.error < 1e-13);
        CHECK(std::memcmp(from_field.values.data(), from_stencil.values.data(),
                          from_field.values.size() * sizeof(double)) == 0);
        CHECK(says(from_stencil, "direct"));
        CHECK(!says(from_stencil, "straight"));
        straight[seed % 3] += says(from_field, "straight") ? 1 : 0;
    }
    CHECK(std::ranges::min(straight) > 0);
}

struct SwitchedOff {
    SURI_FN constexpr auto operator()(auto u, auto old, auto off) const {
        return 900 * u - d2dy(u) - old - off * (st::d2dy<4>(u) + d2dx(u));
    }
};

struct WithoutSource {
    SURI_FN constexpr auto operator()(auto u, auto old, auto source, auto off) const {
        return 900 * u - d2dy(u) - old - off * source;
    }
};

TEST_CASE("a term whose factor is zero neither reads the first guess, nor hides a NaN") {
    Square const it(32);
    st::assign(it.f, mode);
    st::assign(it.u, std::nan(""));
    st::run(st::solve({}, SwitchedOff{}, it.u, it.f, 0.0));
    CHECK(distance(it.u, [](double x, double y) { return mode(x, y) / (900 + eigenvalue(2, 32)); }) < 1e-16);
    st::assign(it.k, [](double x, double y) { return std::hypot(x - 0.5, y - 0.5) < 0.1 ? std::nan("") : 1; });
    CHECK_THROWS_AS(st::run(st::solve({}, WithoutSource{}, it.u, it.f, it.k, 0.0)), suri::Error);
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
template <int Axis>
struct Smooth {
    SURI_FN constexpr auto operator()(auto u, auto old) const {
        return 900 * u - st::second_derivative<Axis, Axis, 2>(u) - old;
    }
};

TEST_CASE("a direct solve that bypasses the caches divides an eigenvector by its eigenvalue") {
    // Only a field that is larger than the cache is streamed. A very large cache would make the test too slow.
    Index const bytes = std::min(suri::properties(suri::Device<Cpu>()).shared_cache_bytes, Index{1} << 26);
    auto const cells = static_cast<Index>(std::sqrt(static_cast<double>(bytes) / 8)) + 3;
    Square const it(cells);
    st::assign(it.f, mode);
    auto const check = [&](auto equation, double waves) {
        auto const solver = st::solve({}, equation, it.u, it.f);
        st::run(solver);
        check_message(st::explanation(solver), {"straight from \"f\""});
        double const factor = 900 + eigenvalue(waves, static_cast<double>(cells));
        CHECK(distance(it.u, [&](double x, double y) { return mode(x, y) / factor; }) < 1e-12);
    };
    check(Smooth<0>{}, 1);
    check(Smooth<1>{}, 2);
}
#endif

} // namespace test::solving
