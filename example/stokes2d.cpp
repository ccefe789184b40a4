// Stokes flow round a weak inclusion. The equations are in equations/stokes.hpp, and the set-up in stokes2d.hpp.
#include "stokes2d.hpp"

#include "common/stencil_run.hpp"

namespace st = suri::stencil;

constexpr auto simulate = [](auto const& queue, example::StencilRun& run) {
    auto const inclusion = stokes::make_inclusion(queue.device(), run.size);
    auto const& flow = inclusion.first;
    auto const& step = inclusion.second;
    run.watch("residual", [&] { return stokes::residual(flow); });
    run.show(flow.P);
    if (run.reference) {
        auto const result = st::iterate(step, {.tolerance = 1e-8, .limit = run.steps, .every = 500},
                                        [&] { return stokes::residual(flow); });
        run.report("iterations", example::iterations_of(result));
        run.report("pressure_sample", st::sum(within(flow.P, {{29, 23}, {30, 24}})));
        run.finish(flow);
    } else {
        run.advance(flow, step, 6 * example::updated(flow.P) + 3 * example::read_only(flow.P));
    }
};

int main(int argc, char** argv) {
    example::About const about{"stokes2d",
                               "Stokes flow round a weak inclusion",
                               "cells per axis",
                               255,
                               8000,
                               true,
                               "the test of PseudoTransientStokes.jl",
                               63,
                               10'000};
    return example::main<example::StencilRun>(argc, argv, about, simulate);
}
