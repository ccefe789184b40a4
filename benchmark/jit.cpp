// Generated stages against the same functors compiled in, on the backend that this file is built for.
#include "../example/equations/bssn.hpp"
#include "../example/equations/mhd.hpp"
#include "compare.hpp"

#include <suri/jit.hpp>

#include <cmath>
#include <cstdlib>
#include <filesystem>
#include <numbers>

namespace {

namespace st = suri::stencil;
namespace jit = suri::jit;
using Acc = suri::AccDefault;

constexpr bool on_gpu = Acc::shape == suri::Shape::gpu;
st::RunOptions const step_by_step{.fused_steps = 1};
bssn::Gauge<jit::Fixed> const gauge{jit::fixed(1), 2, 0.1};

auto cube(long cells) {
    st::Axis const axis{.cells = bench::at_run_time(cells), .length = 2 * std::numbers::pi, .periodic = true};
    return st::make_grid<Acc>(axis, axis, axis);
}

void ripple(auto const& field, double mean, double phase) {
    st::assign(field, [=](double x, double y, double z) { return mean + 0.01 * std::sin(phase + x + 2 * y - z); });
}

auto spacetime(long cells) {
    auto const f = bssn::make_state(cube(cells));
    for (double phase = 0; auto const& field : {f.W, f.alpha, f.g.xx, f.g.yy})
        ripple(field, 1, ++phase);
    for (double phase = 0; auto const& field : {f.K, f.g.xz, f.A.xy, f.Gamma.y, f.beta.x, f.beta.z})
        ripple(field, 0, ++phase);
    return f;
}

/// Each step advances fields of its own, of which these two must stay equal.
void compare_steps(benchmark::State& state, double target, auto const& generated, auto const& ours,
                   auto const& compiled_in, auto const& theirs) {
    st::run(generated, 1, step_by_step);
    st::run(compiled_in, 1, step_by_step);
    if (bench::require(state, st::gather(ours) == st::gather(theirs), "the results differ"))
        bench::compare(
            state, bench::at_least(target), [&] { st::run(generated, 1, step_by_step); },
            [&] { st::run(compiled_in, 1, step_by_step); });
}

template <int Order>
void jit_bssn(benchmark::State& state) {
    auto const f = spacetime(on_gpu ? 192 : 96);
    auto const g = spacetime(on_gpu ? 192 : 96);
    compare_steps(state, on_gpu ? 1.5 : 1.3, st::rk4(1e-3, jit::stage(bssn::Rates<Order>{}, f, gauge)), f.A.xy,
                  st::rk4(1e-3, st::stage(bssn::Rates<Order>{}, g, gauge)), g.A.xy);
}

void jit_mhd(benchmark::State& state) {
    auto const plasma = [] {
        auto const f = mhd::make_state(cube(on_gpu ? 256 : 128));
        for (double phase = 0; auto const& field : {f.lnrho, f.u.x, f.u.y, f.u.z, f.s, f.A.x, f.A.y, f.A.z})
            ripple(field, 0, ++phase);
        return f;
    };
    mhd::Plasma<> const numbers{.nu = 0.01, .eta = 0.02, .chi = 0.03, .B0 = {0.1, 0.2, 0.3}};
    auto const f = plasma();
    auto const g = plasma();
    compare_steps(state, 1, st::rk3(1e-3, jit::stage(mhd::Rates{}, f, numbers)), f.u.x,
                  st::rk3(1e-3, st::stage(mhd::Rates{}, g, numbers)), g.u.x);
}

/// From the functor to the end of one evaluation, on a grid so small that this is all preparation.
void jit_warm_start(benchmark::State& state) {
    auto const cache = std::filesystem::path(SURI_BINARY_DIR) / "start_cache";
    setenv("SURI_JIT_CACHE", cache.c_str(), 1);
    auto const f = spacetime(8);
    auto const start = [&] { st::run(st::euler(1e-3, jit::stage(bssn::Rates<4>{}, f, gauge)), 1, step_by_step); };
    start();
    bench::compare(state, bench::at_most(0.05), start, [&] {
        std::filesystem::remove_all(cache);
        start();
    });
}

SURI_COMPARISON(jit_bssn<4>, 8);
SURI_COMPARISON(jit_bssn<8>, 8);
SURI_COMPARISON(jit_mhd, 16);
SURI_COMPARISON(jit_warm_start, 4);

} // namespace
