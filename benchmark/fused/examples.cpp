// Each solver with the model's schedule, against itself step by step.
#include "../compare.hpp"
#include "../json.hpp"

namespace {

/// Its own time for a step if it reports one, or else that of the process; 0 if it fails.
double time_of(std::string const& command) {
    std::optional<std::string> json;
    double const whole = bench::seconds([&] { json = bench::last_line_of(command); });
    return json ? bench::number_in(*json, "seconds_per_step").value_or(whole) : 0;
}

void fused_example(benchmark::State& state, char const* arguments) {
    std::string const command =
        "'" SURI_BINARY_DIR "'/../example/" + std::string(arguments) + " --bandwidth 1 --json 2>/dev/null";
    std::vector<double> ratios;
    for ([[maybe_unused]] auto iteration : state) {
        double times[2];
        for (std::size_t const side : {ratios.size() % 2, 1 - ratios.size() % 2})
            times[side] = time_of((side == 0 ? "" : "SURI_FUSED_STEPS=1 ") + command);
        if (!bench::require(state, times[0] > 0 && times[1] > 0, "the example failed"))
            return;
        ratios.push_back(times[1] / times[0]);
        state.SetIterationTime(times[0]);
    }
    bench::report(state, bench::median(ratios), bench::at_least(0.97));
}

#define SURI_EXAMPLE(name, arguments)                                                                                  \
    BENCHMARK_CAPTURE(fused_example, name, arguments)->UseManualTime()->Iterations(15)->Unit(benchmark::kMillisecond)

SURI_EXAMPLE(diffusion3d_32, "diffusion3d --size 32 --steps 5000");
SURI_EXAMPLE(diffusion3d_128, "diffusion3d --size 128 --steps 300");
SURI_EXAMPLE(acoustic3d_48, "acoustic3d --size 48 --steps 1000");
SURI_EXAMPLE(acoustic3d_192, "acoustic3d --size 192 --steps 60");
SURI_EXAMPLE(stokes2d_1023, "stokes2d --size 1023 --steps 100");
SURI_EXAMPLE(stokes3d_95, "stokes3d --size 95 --steps 50");
SURI_EXAMPLE(shallow_ice_1024, "shallow_ice --size 1024 --steps 100");
SURI_EXAMPLE(convection_64, "convection --size 64 --steps 10");
SURI_EXAMPLE(porosity_waves_128, "porosity_waves --size 128 --steps 20");
SURI_EXAMPLE(mhd_96, "mhd --size 96 --steps 4");

} // namespace
