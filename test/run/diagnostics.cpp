#include <support/accelerators.hpp>
#include <support/model.hpp>

#include <cmath>
#include <cstdlib>

namespace test {

struct Drain {
    SURI_FN constexpr void operator()(auto level, auto root) const {
        next(level) = level - 1;
        next(root) = sqrt(level);
    }
};

struct Root {
    SURI_FN constexpr void operator()(auto x) const { next(x) = sqrt(x); }
};

TEMPLATE_LIST_TEST_CASE("the debug mode names the first NaN by stage, field, index and step", "", AcceleratorsAndMock) {
    auto const grid = st::make_grid<TestType>(axis(5), axis(4));
    auto const level = st::make_field<float>(grid, "level");
    auto const root = st::make_field<float>(grid, "root");
    auto const step = st::make_step(st::stage(Drain{}, level, root));
    st::assign(level, [](double x, double y) { return x > 3 && y > 2 ? 6.5 : 100; });
    CHECK_ERROR(st::run(step, 20, {.check_nan = true}), "stage \"Drain\"", "field \"root\" at {3, 2} in step 7");
    st::run(step);

    st::assign(within(level, {{1, 3}, {2, 4}}), NAN);
    CHECK_ERROR(st::run(step, 1, {.check_nan = true}), "\"level\" already holds a NaN at {1, 3}");

    CHECK_ERROR(st::run(st::make_step(st::tick(grid, st::make_scalar(grid, "dt", NAN))), 1, {.check_nan = true}),
                "scalar \"dt\" already holds a NaN");

    setenv("SURI_CHECK_NAN", "1", 1);
    CHECK_ERROR(st::run(st::stage(Root{}, st::make_scalar(grid, "x", -1))), "stage \"Root\"", "scalar \"x\"");
    unsetenv("SURI_CHECK_NAN");
}

#if !SURI_GPU_COMPILER
struct Conduct {
    SURI_FN constexpr void operator()(auto T, auto k) const { next(T) = T(-2, 0) * k() + T(0, 1) + T(0, 1); }
};

TEST_CASE("explain gives footprints, buffers, fills, bytes and operations") {
    auto const grid = st::make_grid<suri::AccSerial>(axis(5), axis(4));
    auto const T = st::make_field<double>(grid, "T", st::even());
    auto const k = st::make_field<float>(grid, "k", st::node);
    check_message(st::explanation(st::make_step(st::stage(Conduct{}, T, k), st::stage(Root{}, k))),
                  {"a halo of {2, 1}", "stage \"Conduct\": stencil in double, 20 bytes and 3 operations per point",
                   "reads \"T\" at offsets {-2, 0} to {0, 1}", "first fills \"T\" to a depth of {2, 1}",
                   "writes \"T\" from {0, 0} below {5, 4}, into another buffer",
                   "writes \"k\" from {0, 0} below {6, 5}, in place", "field \"T\": double on cells, 2 buffers",
                   "field \"k\": float on nodes, 1 buffer", "in all: 28 bytes and 4 operations"});
}
#endif

} // namespace test
