// A generated stage gives the bits of the compiled-in one, whatever is around it.
#include "support.hpp"

#include <algorithm>

namespace test {
namespace {

#if SURI_GPU_COMPILER
using Shapes = Accelerators;
#else
using Shapes = boost::mp11::mp_list<suri::AccDefault, suri::AccFibers>;
#endif

jit::Options const at_random{.split = jit::Split::random, .reads = jit::Reads::shared, .seed = 5};

struct Waves {
    SURI_FN constexpr void operator()(auto u, auto v, auto c) const {
        rate(u) = v + 0.125 * dissipation(u);
        rate(v) = c * c * laplace<4>(u) - u * u * u + d2dxz(v);
    }
};

struct Smooth {
    SURI_FN constexpr void operator()(auto T, auto before, auto k) const {
        next(T) = T + k * div(avg_to(grad(T), 1 + T * T) * grad(T));
        next(before) = 0.5 * before + T;
    }
};

struct Switched {
    SURI_FN constexpr void operator()(auto T, auto far, auto on, auto k) const {
        next(T) = select(on > 0, far(2), T()) + k * exp(far());
    }
};

struct Polynomial {
    SURI_FN constexpr void operator()(auto y, auto x, auto k) const {
        next(y) = x() * 3 * k / 7 + 1 - (x(1) * x(-1) - (k - x() * x() * 0.3)) + 2;
    }
};

struct Swap {
    SURI_FN constexpr void operator()(auto a, auto b, auto again, auto c) const {
        next(a) = b * b + 1;
        next(b) = again * 3 - a;
        next(c) = 2;
    }
};

struct Locate {
    SURI_FN constexpr void operator()(auto F, auto r) const { rate(F) = r.x - 5e6 + r.y(0, 3) + F(0, -2); }
};

struct Idle {
    SURI_FN constexpr void operator()(auto /*T*/) const {}
};

} // namespace

TEMPLATE_LIST_TEST_CASE("generated code has all of the language", "[jit][language]", Shapes) {
    auto const results = [](Form const& form) {
        SampleFields<TestType> const s;
        auto const step = st::make_step(form(s.stage()), st::tick(s.grid, 0.3));
        st::run(step, 3);
        form.check(step);
        return bits_of(s.T, s.wet, s.label, s.mask, s.V.x, s.V.y);
    };
    auto const expected = results({});
    CHECK(std::count(expected.begin(), expected.end(), ~std::uint64_t{0}) == 0);
    CHECK(results({jit::Options{}}) == expected);
    CHECK(results({at_random}) == expected);
}

TEMPLATE_LIST_TEST_CASE("generated rates go into every integrator", "[jit][language]", Shapes) {
    auto const results = [](Form const& form) {
        auto const grid =
            st::make_grid<TestType>(st::Axis{.cells = 21, .length = 21}, st::Axis{.cells = 6, .length = 5},
                                    st::Axis{.cells = 5, .length = 4, .periodic = true});
        auto const u = noisy(st::make_field<float>(grid, "u", st::even()), 1);
        auto const v = noisy(st::make_field<float>(grid, "v", st::odd()), 2);
        auto const rates = form(st::stage(Waves{}, inner(u), v, 0.9));
        auto const step = st::make_step(st::euler(0.01, rates), st::rk3(st::make_scalar(grid, "dt", 0.1), rates),
                                        st::rk4(0.1, rates));
        st::run(step, 2, {.fused_steps = 1});
        form.check(step);
        return bits_of(u, v);
    };
    auto const expected = results({});
    CHECK(results({jit::Options{.split = jit::Split::derivatives}}) == expected);
    CHECK(results({jit::Options{.split = jit::Split::by_output, .reads = jit::Reads::shared}}) == expected);
}

TEMPLATE_LIST_TEST_CASE("generated code follows map coordinates and a short periodic axis", "[jit]", Shapes) {
    auto const results = [](Form const& form) {
        auto const grid = st::make_grid<TestType>(st::Axis{19, 2, 5e6}, st::Axis{.cells = 2, .periodic = true});
        auto const F = noisy(st::make_field<float>(grid, "F"), 1);
        auto const step = st::rk4(0.1, form(st::stage(Locate{}, F, st::position)));
        st::run(step, 2, {.fused_steps = 1});
        form.check(step);
        return bits_of(F);
    };
    CHECK(results({jit::Options{}}) == results({}));
}

TEMPLATE_LIST_TEST_CASE("a generated stage is tiled in time, and follows a halo that widens", "[jit]", Shapes) {
    auto const results = [](Form const& form, st::RunOptions const& options) {
        auto const axis = st::Axis{.cells = 40, .length = 40, .periodic = true};
        auto const grid = st::make_grid<TestType>(axis, axis);
        auto const T = noisy(st::make_field<double>(grid, "T"), 1);
        auto const before = st::make_field<double>(grid, "before");
        auto const step = st::make_step(form(st::stage(Smooth{}, T, before, 0.05)));
        st::run(step, 1, {.fused_steps = 1});
        st::run(step, 9, options);
        form.check(step);
        CHECK(Form::mentions(st::explanation(step, options), "in a pass") == (options.tiles.steps > 0));
        return bits_of(T, before);
    };
    CHECK(results({at_random}, {.tiles = {.steps = 4, .x = 16, .y = 8}}) == results({}, {.fused_steps = 1}));
}

TEMPLATE_LIST_TEST_CASE("no piece sees what another has overwritten", "[jit]", Shapes) {
    auto const grid = st::make_grid<TestType>(st::Axis{.cells = 300});
    auto const a = st::make_field<double>(grid, "a");
    auto const b = st::make_field<double>(grid, "b");
    auto const c = st::make_field<double>(grid, "c");
    st::assign(a, 5);
    st::assign(b, 2);
    st::run(jit::stage({.split = jit::Split::by_output}, Swap{}, b, a, b, c));
    CHECK(st::gather(b) == std::vector<double>(300, 26));
    CHECK(st::gather(a) == std::vector<double>(300, 4));
    CHECK(st::sum(c) == 600);
}

TEST_CASE("fixed numbers switch terms off, and plain ones leave the text as it is", "[jit]") {
    auto const grid = st::make_grid<suri::AccDefault>(st::Axis{.cells = 8});
    auto const T = st::make_field<double>(grid, "T");
    auto const far = st::make_field<double>(grid, "far");
    auto const calls_exp = [](auto const& stage) { return Form::mentions(jit::source(stage), "= exp_of(v"); };

    CHECK_ERROR(jit::stage(Switched{}, T, far, 0, 0), "\"far\" 2 cells beyond");
    auto const exact = jit::stage(Switched{}, T, far, jit::fixed(0), jit::fixed(0));
    auto const dropped = jit::stage({.drop_zero_terms = true}, Switched{}, T, far, jit::fixed(0), jit::fixed(0));
    CHECK(calls_exp(exact));
    CHECK(!calls_exp(dropped));
    st::assign(far, 1000);
    st::assign(T, 1);
    st::run(dropped);
    CHECK(st::sum(T) == 8);
    st::run(exact);
    CHECK(std::isnan(st::sum(T)));

    auto const with = [&](auto k) { return jit::source(jit::stage(Switched{}, T, far, jit::fixed(0), k)); };
    CHECK(with(1) == with(2.5));
    CHECK(with(jit::fixed(1.5)) != with(jit::fixed(2.5)));
}

TEST_CASE("reassociation saves operations, and changes only the rounding", "[jit]") {
    auto const grid = st::make_grid<suri::AccDefault>(st::Axis{.cells = 50, .periodic = true});
    auto const x = noisy(st::make_field<double>(grid, "x"), 1);
    auto const y = st::make_field<double>(grid, "y");
    auto const operations = [&](jit::Options const& options) {
        auto const stage = jit::stage(options, Polynomial{}, y, x, 0.4);
        st::run(stage);
        auto const xs = st::gather(x);
        auto const ys = st::gather(y);
        for (std::size_t i = 0; i < 50; ++i)
            CHECK(std::abs(ys[i] - (xs[i] * 1.2 / 7 + 3.4 - xs[(i + 1) % 50] * xs[(i + 49) % 50] -
                                    0.3 * xs[i] * xs[i])) < 2e-15);
        return suri::detail::state_of(stage)->operations;
    };
    CHECK(operations({.reassociate = true}) < operations({}));
}

TEST_CASE("a field's name is no part of the generated text", "[jit]") {
    auto const text = [](char const* name) {
        auto const grid = st::make_grid<suri::AccDefault>(st::Axis{.cells = 8, .periodic = true});
        return jit::source(jit::stage(Polynomial{}, st::make_field<double>(grid, name),
                                      st::make_field<double>(grid, name), st::make_scalar(grid, name)));
    };
    CHECK(text("T") == text("*/\n#error \"$(x)\""));
}

TEST_CASE("what cannot be generated is named", "[jit]") {
    auto const grid = st::make_grid<suri::AccDefault>(st::Axis{.cells = 8, .periodic = true});
    auto const T = st::make_field<double>(grid, "T");
    CHECK_ERROR(jit::stage(Idle{}, T), "\"Idle\" writes nothing");
    CHECK_ERROR(jit::stage(Swap{}, T, T, T, T), "writes \"T\" twice");
    CHECK_ERROR(jit::source(st::stage(Polynomial{}, T, T, 1)), "\"Polynomial\" is not a generated one");
    CHECK_ERROR(jit::gpu("B9"), "\"B9\"", "H100");
    auto gpu = jit::gpu("A100");
    gpu.clock = 0;
    CHECK_ERROR(jit::stage({.gpu = gpu}, Polynomial{}, T, T, 1), "\"A100\" needs positive rates");
    gpu.name = {};
    CHECK_ERROR(jit::stage({.gpu = gpu}, Polynomial{}, T, T, 1), "a GPU needs a name");
}

} // namespace test
