// Counts the calls that a step makes of a GPU's runtime, on the mock runtime.
#include "../../example/equations/mhd.hpp"

#include <support/accelerators.hpp>
#include <support/diffuse.hpp>
#include <support/mock_gpu.hpp>
#include <support/model.hpp>

#include <cmath>

namespace test {
namespace {

struct Cool {
    SURI_FN constexpr void operator()(auto T) const { rate(T) = laplace(T) - T; }
};

struct Heat {
    SURI_FN constexpr void operator()(auto T, auto by) const { rate(T) = laplace(T) + by(); }
};

struct Clock {
    SURI_FN constexpr auto operator()(auto t) const { return t; }
};

struct Rescale {
    SURI_FN constexpr void operator()(auto T, auto largest, auto by) const {
        next(T) = T(1, 0) / (1 + by);
        next(largest) = T;
    }
};

struct Keep {
    SURI_FN constexpr void operator()(auto copy, auto of) const { next(copy) = of; }
};

/// Returns the launches, copies and waits of one step in the middle of a run.
int calls_of(auto const& step) {
    auto const& state = MockApi::state;
    auto const count = [&](Index steps) {
        int const before = state.launches + state.copies + state.waits;
        st::run(step, steps);
        return state.launches + state.copies + state.waits - before;
    };
    count(1);
    int const in_one = count(1);
    return count(2) - in_one;
}

auto rippled(auto const& grid, st::Boundary const& walls = st::even()) {
    auto const T = st::make_field<double>(grid, "T", walls);
    st::assign(T, [](auto... x) { return 2 + std::sin((x * ...)); });
    return T;
}

} // namespace

TEST_CASE("a step on the inner points takes one launch for all that it leaves alone") {
    auto const result = []<class Acc>(Acc) {
        auto const T = rippled(st::make_grid<Acc>(axis(12), axis(20), axis(40)));
        int const calls = calls_of(st::make_step(st::stage(Diffuse{}, inner(T))));
        return std::pair(st::gather(T), calls);
    };
    auto const [values, calls] = result(AccMockGpu{});
    CHECK(calls == 2);
    CHECK((values == result(suri::AccSerial{}).first));
}

TEST_CASE("an RK3 step of MHD takes a fill and a sweep for each substep, and one tick") {
    auto const grid = st::make_grid<AccMockGpu>(axis(4, true), axis(4, true), axis(4, true));
    CHECK(calls_of(mhd::make_step(mhd::make_state(grid), {}, 0.125)) == 7);
    CHECK(st::current_time(grid) == 4 * 0.125);
}

TEST_CASE("the clock moves at every substep if a stencil or a wall reads it") {
    auto const result = []<class Acc>(Acc) {
        auto const grid = st::make_grid<Acc>(axis(6), axis(5));
        auto const T = rippled(grid);
        auto const U = rippled(grid, st::dirichlet(grid, Clock{}, st::current_time));
        st::run(st::rk4(0.1, st::stage(Heat{}, T, st::current_time)), 3);
        st::run(st::rk3(0.1, st::stage(Cool{}, U)), 3);
        st::run(st::rk4(0.1, st::stage(Cool{}, T)), 3);
        return std::tuple(st::gather(T), st::gather(U), st::current_time(grid));
    };
    CHECK((result(AccMockGpu{}) == result(suri::AccSerial{})));
}

TEST_CASE("a long run on a small grid is replayed as a graph, with the same results") {
    auto const result = [](bool has_graphs, int kind, Index steps) {
        MockApi::state.has_graphs = has_graphs;
        auto const grid = st::make_grid<AccMockGpu>(axis(5), axis(4, true));
        auto const T = rippled(grid);
        auto const U = rippled(grid, st::dirichlet(grid, Clock{}, st::current_time));
        auto const W = rippled(grid, st::dirichlet(grid, Clock{}, st::step_number));
        auto const largest = st::make_scalar(grid, "largest");
        auto const last = st::make_scalar(grid, "last");
        auto const listen = st::receivers(T, {{1, 1}});
        int const before = MockApi::state.launches;
        if (kind == 0)
            st::run(st::make_step(st::rk4(0.01, st::stage(Cool{}, T)), st::stage(Diffuse{}, U),
                                  st::stage(Rescale{}, T, st::max_over(T).into(largest), last),
                                  st::stage(Keep{}, last, largest), st::stage(Diffuse{}, inner(T))),
                    steps);
        else if (kind == 1)
            st::run(st::make_step(st::stage(Diffuse{}, W)), steps);
        else
            st::run(st::make_step(st::stage(Diffuse{}, T), listen), steps);
        return std::pair(MockApi::state.launches - before,
                         std::tuple(st::gather(T), st::gather(U), st::gather(W), st::value(last), st::traces(listen),
                                    st::current_time(grid), st::step_number(grid)));
    };
    for (int const kind : {0, 1, 2}) {
        for (Index const steps : {61, 101}) {
            CAPTURE(kind, steps);
            auto const [launches, expected] = result(false, kind, steps);
            auto const [fewer, found] = result(true, kind, steps);
            CHECK((found == expected));
            // The step number and a receiver's row differ from step to step.
            CHECK((kind == 0 ? fewer < launches / 10 : fewer == launches));
        }
    }
}

} // namespace test
