// Lamb's problem: a hammer strikes the ground. P and S waves spread into it, and Rayleigh waves run along its surface.
// The equations, the free surface and the absorbing layers are in equations/elastic.hpp.
#include "equations/elastic.hpp"
#include "common/stencil_run.hpp"

#include <atomic>

namespace st = suri::stencil;

constexpr suri::Index layer = 20; // cells

/// Times the Rayleigh wave's peak at two points of the surface, far enough out for the other waves to have faded.
void rayleigh_wave(auto const& device, example::StencilRun& run) {
    auto const ground = elastic::make_ground(device, 10 * run.size, run.size, layer);
    auto const gap = 2 * static_cast<double>(run.size);
    auto const listen = st::receivers(ground.V.y, {{gap, 0.0}, {2 * gap, 0.0}});
    st::run(st::make_step(ground.step, listen), run.steps, {.flush_to_zero = true});

    // The delay is the lag at which the two traces correlate best. A parabola finds it between the samples.
    auto const traces = st::traces(listen);
    std::vector<double> match(traces.size() / 2);
    for (std::size_t lag = 0; lag < match.size(); ++lag)
        for (std::size_t i = 0; i + lag < match.size(); ++i)
            match[lag] += traces[2 * i] * traces[2 * (i + lag) + 1];
    auto const best = std::max_element(match.begin() + 1, match.end() - 1);
    double const lag =
        static_cast<double>(best - match.begin()) + (best[1] - best[-1]) / (2 * (2 * best[0] - best[1] - best[-1]));
    run.report("rayleigh_speed", gap / (lag * elastic::dt));
    run.show(ground.V.y);
    run.finish(ground.state);
}

/// Compares a small block with one so large that no echo returns in time. Returns the largest difference, as a share of
/// the peak at the same receiver. The receivers lie 10 cells from the layers: on the surface, in a corner and below.
double reflection(auto const& device) {
    auto const record = [&](suri::Index width, suri::Index depth) {
        auto const ground = elastic::make_ground(device, width, depth, layer);
        auto const listen = st::receivers(ground.V.y, {{50.0, 0.0}, {50.0, -50.0}, {0.0, -50.0}});
        st::run(st::make_step(ground.step, listen), 1000, {.flush_to_zero = true});
        return st::traces(listen);
    };
    auto const small = record(160, 80);
    auto const large = record(520, 260);
    std::array<double, 3> echo{}, peak{};
    for (std::size_t i = 0; i < large.size(); ++i) {
        echo[i % 3] = std::max(echo[i % 3], std::abs(small[i] - large[i]));
        peak[i % 3] = std::max(peak[i % 3], std::abs(large[i]));
    }
    return std::max({echo[0] / peak[0], echo[1] / peak[1], echo[2] / peak[2]});
}

/// Counts the bytes that Suri has allocated and not yet released.
struct Meter final : suri::Profiler {
    Meter() { suri::add_profiler(*this); }
    ~Meter() { suri::remove_profiler(*this); }
    void begin(suri::Activity const& /*activity*/) noexcept override {}
    void end(suri::Activity const& activity) noexcept override {
        using enum suri::Activity::Kind;
        bytes += activity.kind == allocate ? activity.bytes : activity.kind == release ? -activity.bytes : 0;
    }
    std::atomic<suri::Index> bytes = 0;
};

/// Returns the memory of 1000² cells after a step, which adds the ghosts and any second buffers.
double bytes_used(auto const& device, suri::Index thickness) {
    Meter meter;
    auto const ground = elastic::make_ground(device, 1000, 1000, thickness);
    st::run(ground.step);
    return static_cast<double>(meter.bytes);
}

constexpr auto simulate = [](auto const& queue, example::StencilRun& run) {
    if (run.reference) {
        rayleigh_wave(queue.device(), run);
        run.report("reflection", reflection(queue.device()));
        return run.report("layer_memory", bytes_used(queue.device(), layer) / bytes_used(queue.device(), 0) - 1);
    }
    auto const ground = elastic::make_ground(queue.device(), 2 * run.size, run.size, std::min(layer, run.size / 3));
    run.watch("fastest", [&] { return std::max(st::max(ground.V.y), -st::min(ground.V.y)); });
    run.show(ground.V.y);
    run.advance(ground.state, ground.step, 5 * example::updated(ground.V.y));
};

int main(int argc, char** argv) {
    example::About const about{"elastic",
                               "Elastic waves under a free surface, with perfectly matched layers",
                               "cells in depth",
                               256,
                               680,
                               true,
                               "the Rayleigh wave's speed, and the echoes and the memory of the layers",
                               100,
                               2200};
    return example::main<example::StencilRun>(argc, argv, about, simulate);
}
