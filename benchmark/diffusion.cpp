#include "compare.hpp"
#include "solver.hpp"

namespace {

namespace st = suri::stencil;
using Acc = suri::AccOpenMp;

using bench::checked_steps;
using bench::step_by_step;

/// Suri fills the walls in every step. The baseline fills them only for the check, and never while it is timed.
void against_plain_loop(benchmark::State& state, long n, int steps, bench::Target target) {
    auto const [field, step] = bench::make_diffusion<double, Acc>(n);
    st::run(step, checked_steps, step_by_step);
    if (!bench::require(state, bench::agree(st::gather(field), bench::plain_diffusion(n, checked_steps), 1e-14),
                        "the results differ"))
        return;

    plain::Cube<double> cube(n);
    plain::Cube<double> spare(n);
    cube.assign(plain::ripple);
    spare.assign(plain::ripple);
    auto const baseline = [&] {
        for (int i = 0; i < steps; ++i)
            plain::diffuse(cube, spare, bench::rate);
    };
    bench::compare(
        state, target, [&] { st::run(step, steps, step_by_step); }, baseline,
        static_cast<double>(n * n * n * steps * 2 * 8));
}

void diffusion_512(benchmark::State& state) {
    against_plain_loop(state, 512, 1, bench::at_least(1.0));
}

/// The time for a point and step on a larger grid, over that at 128³.
void fused_flat(benchmark::State& state) {
    constexpr int steps = 32;
    long const times = state.range(0) * state.range(0) * state.range(0) / (128L * 128 * 128);
    auto const large = bench::make_diffusion<double, Acc>(state.range(0)).second;
    auto const small = bench::make_diffusion<double, Acc>(128).second;
    bench::compare(state, bench::at_most(1.1), [&] { st::run(large, steps); }, [&] { st::run(small, steps * times); });
}

void diffusion_96(benchmark::State& state) {
    against_plain_loop(state, 96, 50, bench::at_least(0.85));
}

void diffusion_512_float(benchmark::State& state) {
    auto const [narrow, narrow_step] = bench::make_diffusion<float, Acc>(512);
    auto const [wide, wide_step] = bench::make_diffusion<double, Acc>(512);
    bench::compare(
        state, bench::at_least(1.7), [&] { st::run(narrow_step, 1, step_by_step); },
        [&] { st::run(wide_step, 1, step_by_step); });
    bench::require(state, bench::agree(st::gather(narrow), st::gather(wide), 1e-5), "the results differ");
}

SURI_COMPARISON(diffusion_512, 30);
SURI_COMPARISON(fused_flat, 5)->Arg(276)->Arg(512);
SURI_COMPARISON(diffusion_96, 100);
SURI_COMPARISON(diffusion_512_float, 30);

} // namespace
