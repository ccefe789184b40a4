// Prints the weak-scaling projection of docs/ranks.md. The messages and the interiors are those of real plans; the
// machine is the assumptions below.
#include "../../example/equations/mhd.hpp"
#include "../solver.hpp"
#include "absent.hpp"

#include <suri/schedule/exchanges.hpp>

#include <cstdio>

namespace {

namespace st = suri::stencil;
using Acc = suri::AccOpenMp;
using suri::Index;

constexpr double memory_bandwidth = 2.5e12; // bytes a second
constexpr double network_bandwidth = 25e9;  // for each GPU, each way
constexpr double latency = 5e-6;            // of each message, one after another
constexpr double launch = 5e-6;             // of each kernel

/// A stencil moves `bytes_per_point` through memory.
void project(char const* name, Index n, double bytes_per_point, auto const& make_step) {
    for (Index const side : {2, 16}) {
        auto const parts = suri::Vec<3>::all(side);
        suri::detail::Shared<bench::AbsentRanks> const ranks(std::in_place, parts);
        auto const step = make_step(bench::grid_among<Acc>(ranks, parts, n, true));
        auto const& plan = *suri::detail::state_of(step);
        auto const compute = [&](Index points) {
            return static_cast<double>(points) * bytes_per_point / memory_bandwidth;
        };
        int messages = 0;
        double bytes = 0;
        double alone = 0;
        double hidden = 0;
        double exposed = 0;
        for (auto stage = plan.stages.begin(); auto const& traffic : steady_traffic(plan)) {
            double const interior = compute(product(stage++->interior.extents()));
            if (traffic.messages == 0)
                continue;
            auto const sent = static_cast<double>(traffic.bytes);
            double const whole = launch + compute(n * n * n);
            double const packing = 2 * (launch + 2 * sent / memory_bandwidth);
            double const flight = traffic.messages * latency + sent / network_bandwidth;
            messages += traffic.messages;
            bytes += sent;
            alone += whole;
            hidden += whole + packing + 6 * launch + std::max(flight - interior, 0.0);
            exposed += whole + packing + flight;
        }
        std::printf("| %s, %d³ | %d | %d | %.1f | %.2f | %.2f | %.2f |\n", name, static_cast<int>(n), ranks->count,
                    messages, bytes / 1e6, 1e3 * hidden, alone / hidden, alone / exposed);
    }
}

} // namespace

int main() { // NOLINT(bugprone-exception-escape)
    std::puts("| Case, for each GPU | GPUs | Messages in a step | MB in a step | ms for a step | Efficiency | Without "
              "hiding |");
    project("Diffusion", 512, 16, [](auto const& grid) {
        return st::make_step(st::stage(bench::Diffuse{}, st::make_field<double>(grid, "T"), 1.0, bench::rate));
    });
    // Each substep of RK3 reads two buffers of eight fields, and writes one.
    for (Index const n : {256, 384})
        project("MHD", n, 3 * 8 * 8, [](auto const& grid) { return mhd::make_step(mhd::make_state(grid), {}, 0.1); });
}
