#include "support.hpp"

#include <equations/ice.hpp>

#include <algorithm>
#include <set>

namespace test {
namespace {

struct Decay {
    SURI_FN constexpr void operator()(auto T, auto k) const { next(T) = T - k * T * T; }
};

struct Relax {
    SURI_FN constexpr void operator()(auto T, auto k) const { next(T) = T + (1 - k * T * T) / 2; }
};

struct Drive {
    SURI_FN constexpr void operator()(auto f, auto gain, auto t) const {
        next(f) = f + select(t > 0.3, gain * (2 + sin(314 * t)), 0);
    }
};

struct Total {
    SURI_FN constexpr void operator()(auto total, auto f) const { next(total) = f; }
};

struct Flooded {
    SURI_FN constexpr void operator()(auto wet, auto T) const { next(wet) = select(T > 0.8, 1, 0); }
};

struct Drain {
    SURI_FN constexpr void operator()(auto T, auto wet) const { next(T) = T * (1 - wet / 2); }
};

/// The fewest steps in which `steps` can be reversed, if each one's adjoint needs only the state before it.
Index fewest_steps(std::size_t steps, std::size_t states) {
    std::vector<Index> best(steps + 1);
    for (std::size_t length = 1; length <= steps; ++length)
        best[length] = static_cast<Index>(length * (length - 1) / 2);
    for (std::size_t count = 2; count <= states; ++count) {
        auto const with_fewer = best;
        for (std::size_t length = 2; length <= steps; ++length)
            for (std::size_t first = 1; first < length; ++first)
                best[length] =
                    std::min(best[length], static_cast<Index>(first) + with_fewer[length - first] + best[first]);
    }
    return best[steps];
}

struct Decaying {
    Decaying() {
        st::assign(T, 1);
        st::assign(k, 0.001);
    }

    auto gradient(Index steps, ad::Options const& options) const {
        return ad::gradient(st::stage(Decay{}, T, k), steps, distance_of(grid, T, k), ad::wrt(T, k), options);
    }

    st::Grid<suri::AccDefault, 1> grid = st::make_grid<suri::AccDefault>(axis(8));
    st::Field<double, 1, suri::AccDefault> T = st::make_field<double>(grid, "T");
    st::Field<double, 1, suri::AccDefault> k = st::make_field<double>(grid, "k");
};

} // namespace

TEST_CASE("a budget repeats no more steps than the best schedule does") {
    Decaying const it;
    for (auto const& [steps, states] :
         {std::pair{1, 1}, {2, 1}, {9, 1}, {10, 3}, {11, 3}, {35, 4}, {7, 30}, {1000, 20}}) {
        CAPTURE(steps, states);
        auto const cost = it.gradient(steps, {.states = states}).cost();
        CHECK(cost.forward_steps ==
              1 + fewest_steps(static_cast<std::size_t>(steps), static_cast<std::size_t>(states)));
        CHECK(cost.states <= states);
    }
    CHECK(it.gradient(50, {}).cost().forward_steps == 50);
}

TEST_CASE("a thousand steps stay within room for twenty states") {
    Decaying const it;
    std::set<void const*> buffers;
    auto const spy = st::opaque("spy", [&](auto const&, auto T) { buffers.insert(T.data()); }, uses(it.T, st::read));
    Index const state = it.gradient(1, {}).cost().state_bytes;
    CHECK(state >= 64);
    auto const gradient =
        ad::gradient(st::make_step(spy, st::stage(Decay{}, it.T, it.k)), 1000, distance_of(it.grid, it.T, it.k),
                     ad::wrt(it.T, it.k), {.bytes = 21 * state - 1});
    CHECK(gradient.cost().states == 20);
    CHECK(buffers.size() <= 20 + 2); // and the field's own two

    suri::Dual<double> T{1, 1};
    for (int step = 0; step < 1000; ++step)
        T -= 0.001 * T * T;
    check_close(st::gather(gradient[it.T])[3], (T.value - 0.001) * T.derivative, 1e-12);
}

TEST_CASE("a gradient follows new values, also after the halo has grown") {
    Decaying const it;
    auto const gradient = it.gradient(6, {.states = 2});
    st::assign(it.T, 0.5);
    st::exchange(3, st::make_field<double>(it.grid, "other", st::even()));
    auto const again = it.gradient(6, {});
    CHECK(update(gradient) == again.misfit());
    CHECK(st::gather(gradient[it.k]) == st::gather(again[it.k]));
    CHECK(st::gather(it.gradient(0, {.states = 1})[it.T]) == Values(8, 0.5 - 0.001));
}

TEST_CASE("integer fields are recorded, and a misfit of traces may be any function") {
    Decaying const it;
    auto const wet = st::make_field<std::uint8_t>(it.grid, "wet");
    auto const listen = st::receivers(it.T, {{2.5}});
    st::run(listen);
    auto const cubed = [](Values const& traces, Values& derivatives) {
        derivatives.back() = 3 * traces.back() * traces.back();
        return std::pow(traces.back(), 3);
    };
    auto const gradient =
        ad::gradient(st::make_step(st::stage(Flooded{}, wet, it.T), st::stage(Drain{}, it.T, wet), listen), 3,
                     ad::misfit(listen, cubed), ad::wrt(it.T));
    CHECK(gradient.misfit() == 0.125);
    CHECK(st::gather(gradient[it.T]) == Values{0, 0, 0.375, 0, 0, 0, 0, 0});
    CHECK(st::traces(listen) == Values{1});
}

TEST_CASE("no budget changes a gradient whose misfit overwrites what the steps read") {
    Decaying const it;
    auto const total = st::make_scalar(it.grid, "total");
    auto const misfit = ad::misfit(total, st::stage(Decay{}, it.k, it.T),
                                   st::stage(SquaredDistance{}, st::sum_over(it.T).into(total), it.T, it.k));
    auto const with = [&](ad::Options const& options) {
        return st::gather(ad::gradient(st::stage(Decay{}, it.T, it.k), 6, misfit, ad::wrt(it.T), options)[it.T]);
    };
    CHECK(with({.states = 2}) == with({}));
}

TEST_CASE("a stage in float has the derivative of what it does with the time and with scalars, in double") {
    Decaying const it;
    auto const f = st::make_field<float>(it.grid, "f");
    auto const gain = st::make_scalar(it.grid, "gain", 1);
    auto const total = st::make_scalar(it.grid, "total");
    auto const misfit = ad::misfit(total, st::stage(Total{}, st::sum_over(f).into(total), f));
    auto const step = st::make_step(st::stage(Drive{}, f, gain, st::current_time), st::tick(it.grid, 0.1));
    for (auto const code : {ad::Code::interpreted, ad::Code::generated}) {
        for (double const start : {0.0, 1e7}) {
            st::set_clock(it.grid, start);
            auto const gradient = ad::gradient(step, 6, misfit, ad::wrt(gain), {.code = code});
            check_close(gradient.misfit(), st::value(gradient[gain]), 1e-6); // it is linear
        }
    }

    // Here its own part is zero.
    st::assign(it.T, 1e-50);
    auto const scale = st::make_step(st::stage(Decay{}, f, gain), st::stage(Decay{}, it.T, gain));
    auto const both = misfit + distance_of(it.grid, it.T, it.k);
    check_close(st::value(ad::gradient(scale, 1, both, ad::wrt(gain))[gain]), 8 * 0.001 * 1e-100, 1e-12);
}

TEST_CASE("an adjoint that is iterated at a steady state gives that state's gradient") {
    Decaying const it;
    st::assign(it.k, 0.25);
    auto const relax = st::make_step(st::stage(Relax{}, it.T, it.k));
    st::run(relax, 200);
    auto const adjoint = ad::adjoint(relax, ad::wrt(it.k));
    st::assign(adjoint[it.T], 1);
    st::run(adjoint, 200);
    check_close(st::max(adjoint[it.k]), -4, 1e-12); // T is 1 / sqrt(k)
}

TEST_CASE("ice of no thickness has a finite gradient, which is right where there is ice") {
    auto const along = st::Axis{.cells = 16, .length = 40e3, .origin = -20e3};
    auto const grid = st::make_grid<suri::AccDefault>(along, along);
    auto const H = st::make_field<double>(grid, "H", st::even());
    auto const bed = st::make_field<double>(grid, "bed", st::even());
    auto const dt = st::make_scalar(grid, "dt");
    st::assign(bed, [](double x, double y) { return std::max(3000 - std::hypot(x - 900, 1.3 * y + 500) / 8, 1500.0); });
    auto const step = ice::make_step(grid, H, bed, dt, {.gradient = 0.01, .snow_line = 2300, .most = 4}, 20, HUGE_VAL);
    auto const gradient =
        ad::gradient(step, 60, distance_of(grid, H, st::make_field<double>(grid, "none")), ad::wrt(H, bed));
    Unknowns<suri::AccDefault> const x(bed, H, dt);
    auto const start = x.get();
    CHECK(std::isfinite(norm(x.in(gradient).get())));

    auto v = noise(256, 1);
    double const slope = inner_product(v, st::gather(gradient[bed]));
    v.resize(start.size());
    auto const misfit_at = [&](double by) {
        x.set(plus(start, by, v));
        st::run(step, 60);
        return std::pow(norm(st::gather(H)), 2) / 2;
    };
    check_close(slope, (misfit_at(1e-4) - misfit_at(-1e-4)) / 2e-4, 1e-6);
    CHECK(std::ranges::count(st::gather(H), 0.0) > 64);
    CHECK(st::value(dt) < 10); // it has adapted
}

TEST_CASE("what cannot be differentiated is named before anything runs") {
    Decaying const it;
    int runs = 0;
    auto const count = st::opaque("count", [&](auto const&, auto) { ++runs; }, uses(it.T, st::read));
    auto const solve = st::opaque("solve", [&](auto const&, auto) { ++runs; }, uses(it.T, st::read | st::write));
    auto const listen = st::receivers(it.T, {{2.5}, {1.0}});
    auto const step = st::make_step(count, st::stage(Decay{}, it.T, it.k), listen);
    auto const misfit = distance_of(it.grid, it.T, it.k);
    auto const label = st::make_field<std::int32_t>(it.grid, "label");
    auto const inputs = ad::wrt(it.k);

    CHECK_ERROR(ad::gradient(st::make_step(step, solve), 3, misfit, inputs), "\"solve\" is opaque", "with_adjoint");
    CHECK_ERROR(ad::tangent(solve, inputs), "\"solve\" is opaque", "with_tangent");
    CHECK_ERROR(ad::gradient(step, 3, misfit, ad::wrt(it.k, label)), "\"label\" holds integers");
    CHECK_ERROR(ad::gradient(step, 3, misfit, inputs, {.bytes = 63}), "63 bytes is too small for one state");
    CHECK_ERROR(ad::gradient(step, 3, misfit, inputs, {.states = 0}), "0 states is too small");
    CHECK_ERROR(ad::gradient(step, -1, misfit, inputs), "-1 steps");
    CHECK_ERROR(ad::gradient(step, 3, misfit, ad::wrt(Decaying().k)), "\"k\" belongs to another grid");
    CHECK_ERROR(ad::gradient(step, 3, ad::misfit(st::make_scalar(it.grid, "J")), inputs),
                "no stage sets the misfit \"J\"");
    CHECK_ERROR(ad::gradient(step, 3, ad::misfit(listen, Values(5)), inputs), "5 samples", "2 receivers", "record 3");
    CHECK_ERROR(ad::gradient(count, 3, ad::misfit(listen, Values(6)), inputs), "not in the step");
    CHECK_ERROR(ad::tangent(ad::tangent(step, inputs), inputs), "no second derivatives");
    CHECK_ERROR(ad::adjoint(count, inputs), "nothing that stage \"count\" writes depends on \"k\"");
    CHECK_ERROR(ad::tangent(step, ad::wrt(it.T))[it.k], "\"k\" has no derivative here");
    CHECK(runs == 0);
}

TEST_CASE("an error in the middle of a gradient loses nothing") {
    Decaying const it;
    int runs_left = 7;
    auto const trap = st::opaque(
        "trap",
        [&](auto const&, auto) {
            if (--runs_left == 0)
                throw suri::Error("sprung");
        },
        uses(it.T, st::read));
    auto const step = st::make_step(st::stage(Decay{}, it.T, it.k), st::tick(it.grid, 1), trap);
    CHECK_ERROR(ad::gradient(step, 9, distance_of(it.grid, it.T, it.k), ad::wrt(it.k), {.states = 3}), "sprung");
    CHECK(st::gather(it.T) == Values(8, 1));
    CHECK(st::current_time(it.grid) == 0);
    CHECK(st::step_number(it.grid) == 0);
}

} // namespace test
