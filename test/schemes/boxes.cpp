#include "support.hpp"

#include <suri/backends/fibers.hpp>

namespace test {
namespace {

struct Remember {
    SURI_FN constexpr void operator()(auto psi, auto P) const {
        next(psi) = 0.5 * psi(-1, 1) + P(1, 0) + psi(2, 0);
        next(P) = P() - 0.25 * psi(0, -2);
    }
};

struct Above {
    SURI_FN constexpr auto operator()(auto psi) const { return psi(0, 1); }
};

} // namespace

TEMPLATE_TEST_CASE("a field in a box equals a whole field that is zero outside it", "", Cpu, suri::AccFibers) {
    for (bool const periodic : {false, true}) {
        for (auto const& box : {suri::Box<2>{{0, 0}, {5, 9}}, {{17, 2}, {40, 7}}, {{33, 8}, {34, 9}}}) {
            auto const grid = st::make_grid<TestType>(axis(40), axis(9, periodic));
            auto const result = [&](auto const& psi) {
                auto const P = st::make_field<float>(grid, "P", st::even());
                st::assign(P, [](double x, double y) { return std::sin(x * y); });
                st::assign(psi, 1);
                st::run(st::make_step(st::stage(Remember{}, psi, within(P, box))), 4);
                return std::pair(st::gather(P), st::gather(psi));
            };
            CHECK((result(st::make_box_field<float>(grid, "psi", box)) ==
                   result(within(st::make_field<float>(grid, "psi", st::outside(0)), box))));
        }
    }
}

TEST_CASE("a field in a box takes little more memory than its points") {
    auto const grid = st::make_grid<Cpu>(axis(256), axis(256), axis(256));
    for (auto const& box :
         {suri::Box<3>{{0, 0, 0}, {256, 256, 10}}, {{0, 246, 0}, {256, 256, 256}}, {{246, 0, 0}, {256, 256, 256}}}) {
        auto const psi = st::make_box_field<float>(grid, "psi", box);
        CHECK(extents(psi) == box.extents());
        // Rows begin and end on cache lines.
        CHECK(suri::detail::state_of(psi)->layout.size < product(box.extents()) * 17 / 10);
    }
}

TEST_CASE("what goes beyond a field's box is refused") {
    auto const grid = st::make_grid<Cpu>(axis(40), axis(9));
    auto const psi = st::make_box_field<float>(grid, "psi", {{0, 0}, {5, 9}});
    auto const P = st::make_field<float>(grid, "P", st::even());
    CHECK_ERROR(st::stage(Remember{}, psi, P), "\"psi\" exists only from {0, 0} below {5, 9}", "within");
    CHECK_ERROR(within(psi, {{0, 0}, {6, 9}}), "exists only");
    CHECK_ERROR(st::make_box_field<float>(grid, "psi", {{0, 0}, {41, 9}}), "the box of \"psi\"");
    CHECK_ERROR(st::stage(Remember{}, st::Field<float, 2, Cpu>(psi), P), "has lost that");
    CHECK_ERROR(st::receivers(psi, {{1, 1}}), "only in a box");
    CHECK_ERROR(st::access(psi, st::read, 1), "no halo");

    auto const other = st::make_box_field<float>(grid, "other", {{9, 2}, {14, 7}});
    auto const residual = [=] { return st::max_of(Above{}, other); };
    auto const iteration =
        st::inner_iteration(st::stage(Remember{}, psi, within(P, {{0, 0}, {5, 9}})), {.limit = 1}, residual);
    CHECK_ERROR(st::run(iteration), "beyond the box of \"other\"", "once before the run");
    CHECK(residual() == 0);
    CHECK_NOTHROW(st::run(iteration));
}

} // namespace test
