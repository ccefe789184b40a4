#include "support.hpp"
#include "support/accelerators.hpp"

#include <suri/backends/fibers.hpp>

namespace test {
namespace {

struct Anomaly {
    SURI_FN constexpr void operator()(auto out, auto in) const { next(out) = out - in; }
};

struct Ramp {
    SURI_FN constexpr void operator()(auto out, auto r) const { next(out) = r.y; }
};

struct Grow {
    SURI_FN constexpr void operator()(auto slab, auto profile) const { rate(slab) = profile(1, 0, 1) + slab(); }
};

} // namespace

TEMPLATE_TEST_CASE("reductions along axes equal plain loops", "", Cpu, suri::AccFibers) {
    auto const grid = st::make_grid<TestType>(axis(5), st::stretched({0, 1, 3, 7}), axis(4));
    auto const T = st::make_field<std::int32_t>(grid, "T");
    auto const values = tabulate(60, [](Index i) { return static_cast<std::int32_t>(i * i % 17); });
    st::scatter(T, values);
    auto const at = [&](std::size_t x, std::size_t y, std::size_t z) { return values[x + 5 * (y + 3 * z)]; };

    auto const sums = st::make_field<float>(grid, "sums", st::along_xy);
    auto const peaks = st::make_field<double>(grid, "peaks", st::along_yz);
    auto const least = st::make_field<double>(grid, "least", st::along_x);
    auto const means = st::make_field<double>(grid, "means", st::along_z);
    st::assign(peaks, -1);
    st::run(st::make_step(st::sum_into(sums, T), st::max_into(peaks, inner(T, {1, 0, 1})), st::min_into(least, sums),
                          st::mean_into(means, T)),
            2);

    std::vector<float> expected_sums(15);
    std::vector<double> expected_peaks(12, -1);
    std::vector<double> expected_means(4);
    for (std::size_t z = 0; z < 4; ++z) {
        for (std::size_t y = 0; y < 3; ++y) {
            for (std::size_t x = 0; x < 5; ++x) {
                expected_sums[x + 5 * y] += static_cast<float>(at(x, y, z));
                expected_means[z] += at(x, y, z) * (1 << y) / 35.0;
                if (x > 0 && x < 4 && z > 0 && z < 3)
                    expected_peaks[y + 3 * z] = std::max<double>(expected_peaks[y + 3 * z], at(x, y, z));
            }
        }
        CHECK(st::gather(means)[z] == About(expected_means[z]).within(1e-14));
    }
    CHECK(st::gather(sums) == expected_sums);
    CHECK(st::gather(peaks) == expected_peaks);
    for (std::size_t x = 0; x < 5; ++x)
        CHECK(st::gather(least)[x] == std::min({expected_sums[x], expected_sums[x + 5], expected_sums[x + 10]}));
}

TEST_CASE("a mean over faces gives a wall half a weight, and a NaN spoils only its own column") {
    auto const grid = st::make_grid<Cpu>(axis(2), axis(2));
    auto const v = st::make_field<double>(grid, "v", st::face_y, {.y_low = st::dirichlet(4), .y_high = st::even()});
    auto const result = st::make_field<double>(grid, "result", st::along_x);
    st::scatter(v, {0, 0, 1, NAN, 2, 3});
    st::run(st::mean_into(result, v));
    CHECK(st::gather(result)[0] == 2);
    st::run(st::max_into(result, v));
    CHECK(st::gather(result)[0] == 4);
    CHECK(std::isnan(st::gather(result)[1]));
}

TEMPLATE_TEST_CASE("a cumulative sum takes all points from one end up to its own place", "", Cpu, suri::AccFibers) {
    auto const check_along = [](auto const& grid, auto along, auto faces) {
        auto const c = st::make_field<double>(grid, "c");
        auto const f = st::make_field<double>(grid, "f", faces);
        auto const sums = [&](auto const& to, auto const& from, st::From start) {
            st::scatter(c, {1, 2, 4});
            st::scatter(f, {1, 2, 4, 8});
            st::run(st::cumulative_sum(to, from, along, start));
            return st::gather(to);
        };
        CHECK(sums(c, c, st::From::low) == std::vector<double>{1, 3, 7});
        CHECK(sums(c, c, st::From::high) == std::vector<double>{7, 6, 4});
        CHECK(sums(f, c, st::From::low) == std::vector<double>{0, 1, 3, 7});
        CHECK(sums(f, c, st::From::high) == std::vector<double>{7, 6, 4, 0});
        CHECK(sums(c, f, st::From::low) == std::vector<double>{1, 3, 7});
        CHECK(sums(c, f, st::From::high) == std::vector<double>{14, 12, 8});
        CHECK(sums(f, f, st::From::low) == std::vector<double>{1, 3, 7, 15});
    };
    check_along(st::make_grid<TestType>(axis(3), axis(1)), st::along_x, st::face_x);
    check_along(st::make_grid<TestType>(axis(1), axis(3)), st::along_y, st::face_y);
}

TEMPLATE_TEST_CASE("stages write profiles and slabs, and integrators advance them", "", Cpu, suri::AccFibers) {
    auto const grid = st::make_grid<TestType>(axis(20), axis(3), axis(2));
    auto const slab = st::make_field<double>(grid, "slab", st::along_yz);
    auto const profile = st::make_field<double>(grid, "profile", st::along_z, st::outside(5));
    st::scatter(profile, {1, 2});
    st::run(st::stage(Ramp{}, slab, st::position));
    CHECK(st::gather(slab) == std::vector{0.5, 1.5, 2.5, 0.5, 1.5, 2.5});
    st::run(st::rk4(0.01, st::stage(Grow{}, slab, profile)), 10, {.tiles = {.steps = 5}});
    CHECK(st::gather(slab)[1] == About(3.5 * std::exp(0.1) - 2).within(1e-10));
    CHECK(st::gather(slab)[5] == About(7.5 * std::exp(0.1) - 5).within(1e-10));
}

TEST_CASE("a stage of profiles cannot depend on an axis that they lack") {
    auto const grid = st::make_grid<Cpu>(axis(4), axis(3));
    auto const profile = st::make_field<double>(grid, "profile", st::along_x);
    CHECK_ERROR(st::stage(Anomaly{}, profile, st::make_field<double>(grid, "T")), "does not vary along y",
                "reads \"T\"", "mean_into");
    CHECK_ERROR(st::stage(Ramp{}, profile, st::position), "does not vary along y", "position");
}

} // namespace test
