#include "../jit/support.hpp"
#include "random_step.hpp"

namespace test {
TEMPLATE_LIST_TEST_CASE(
    "a random step's gradient agrees with its tangent, and leaves a Taylor remainder of second order", "", CpuAndGpu) {
    unsigned const count = TestType::shape == suri::Shape::gpu ? 1 : thorough ? 40 : 3;
    for (unsigned seed = 0; seed < count; ++seed)
        smooth::check_gradient<TestType>(seed, {.states = 1 + seed % 6});
}

TEST_CASE("a gradient waits for all that it queues on a GPU") {
    smooth::check_gradient<AccMockGpu>(0, {.states = 2});
}

TEST_CASE("a gradient has the same bits under any budget") {
    for (unsigned seed = 100; seed < (thorough ? 110 : 101); ++seed) {
        auto const with_all = smooth::gradient_of<suri::AccDefault>(seed, {}, {});
        for (Index const states : {1, 2, 3, 9}) {
            CAPTURE(seed, states);
            CHECK((smooth::gradient_of<suri::AccDefault>(seed, {}, {.states = states}) == with_all));
        }
    }
}

TEMPLATE_LIST_TEST_CASE("generated derivatives are those of the interpreter, in floats too", "", CpuAndGpu) {
    auto const grid = st::make_grid<TestType>(axis(19), st::Axis{.cells = 6, .length = 6, .periodic = true});
    auto const gradient_in = [&]<class Real>(Real, ad::Code code) {
        auto const T = st::make_field<Real>(grid, "T", st::dirichlet(1));
        auto const k = st::make_field<Real>(grid, "k", st::even());
        Unknowns<TestType> const x(T, k);
        x.randomise(1);
        auto const stage = st::stage(smooth::Spread{}, T, k);
        CHECK((st::explanation(ad::adjoint(stage, ad::wrt(T), code)).find("generated as") != std::string::npos) ==
              (code == ad::Code::generated));
        return x.in(ad::gradient(stage, 4, distance_of(grid, T, k), ad::wrt(T, k), {.code = code})).get();
    };
    auto const wanted = gradient_in(0.0, ad::Code::interpreted);
    CHECK((gradient_in(0.0, ad::Code::generated) == wanted));
    auto const in_float = gradient_in(0.0F, ad::Code::interpreted);
    CHECK(norm(plus(in_float, -1, wanted)) < 1e-6 * norm(wanted));
    CHECK(norm(plus(in_float, -1, gradient_in(0.0F, ad::Code::generated))) < 1e-6 * norm(wanted));
}

TEST_CASE("tangents and adjoints are tiled in time like any other step") {
    for (bool const periodic : {false, true}) {
        auto const grid =
            st::make_grid<suri::AccDefault>(st::Axis{.cells = 40, .length = 40, .periodic = periodic}, axis(30));
        auto const T = st::make_field<double>(grid, "T", st::neumann(0.1));
        auto const k = st::make_field<double>(grid, "k", st::odd());
        Unknowns<suri::AccDefault> const x(T, k);
        auto const stage = st::stage(smooth::Spread{}, T, k);
        for (auto const& step : {ad::tangent(stage, ad::wrt(T, k)), ad::adjoint(stage, ad::wrt(T, k))}) {
            auto const after = [&](st::RunOptions const& options) {
                x.randomise(1);
                x.in(step).randomise(2);
                st::run(step, 6, options);
                return x.in(step).get();
            };
            st::RunOptions const tiled{.tiles = {.steps = 3, .x = 16, .y = 7}};
            check_message(st::explanation(step, tiled), {" in a pass"});
            CHECK((after(tiled) == after({.fused_steps = 1})));
        }
    }
}

TEST_CASE("so are the passes of a gradient on a grid that outgrows the caches") {
    if (!thorough)
        return;
    auto const tiled = smooth::large_gradient({});
    Setting const one_by_one("SURI_FUSED_STEPS", "1");
    CHECK((smooth::large_gradient({}) == tiled));
    CHECK(norm(tiled) > 0);
}

} // namespace test
