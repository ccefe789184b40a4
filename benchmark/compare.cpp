#include "compare.hpp"

#include <suri/ranks/ranks.hpp>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdio>

namespace bench {
namespace {

bool any_failed = false;

struct Silence : benchmark::BenchmarkReporter {
    bool ReportContext(Context const& /*context*/) override { return true; }
    void ReportRuns(std::vector<Run> const& /*runs*/) override {}
};

/// Passes the results on to the usual reporter, and ends with a summary of the workloads' table.
class Summarising : public benchmark::BenchmarkReporter {
public:
    bool ReportContext(Context const& context) override { return usual_->ReportContext(context); }

    void ReportRuns(std::vector<Run> const& runs) override {
        usual_->ReportRuns(runs);
        for (auto const& run : runs) {
            auto const& name = run.run_name.function_name;
            if (auto const ratio = run.counters.find("ratio");
                ratio != run.counters.end() && (name.starts_with("workload_") || std::ranges::count(others, name) > 0))
                ratios_.emplace_back(ratio->second.value, name);
        }
    }

    void Finalize() override {
        usual_->Finalize();
        if (ratios_.size() < 2)
            return;
        double logarithms = 0;
        for (auto const& entry : ratios_)
            logarithms += std::log(entry.first);
        auto const worst = std::ranges::min(ratios_);
        std::fprintf(stderr, "%zu workloads: geometric mean %.2f, worst %.2f (%s)\n", ratios_.size(),
                     std::exp(logarithms / static_cast<double>(ratios_.size())), worst.first, worst.second.c_str());
    }

private:
    static constexpr char const* others[] = {"fused_acoustic_384", "fused_jacobi_8192", "fused_stokes_4096",
                                             "ice_t_eff"};

    benchmark::BenchmarkReporter* usual_ = benchmark::CreateDefaultDisplayReporter();
    std::vector<std::pair<double, std::string>> ratios_;
};

} // namespace

long at_run_time(long value) {
    return value;
}

double seconds(std::function<void()> const& work) {
    auto const start = std::chrono::steady_clock::now();
    work();
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

double median(std::vector<double> values) {
    std::ranges::sort(values);
    return (values[(values.size() - 1) / 2] + values[values.size() / 2]) / 2;
}

void report(benchmark::State& state, double ratio, Target target) {
    bool const from_below = target.bound == Target::Bound::at_least;
    bool const met = from_below ? ratio >= target.ratio : ratio <= target.ratio;
    char label[80];
    std::snprintf(label, sizeof label, "ratio %.3f, target %s %g: %s", ratio, from_below ? ">=" : "<=", target.ratio,
                  met ? "met" : "MISSED");
    state.SetLabel(label);
    state.counters["ratio"] = ratio;
}

void compare(benchmark::State& state, Target target, std::function<void()> const& ours,
             std::function<void()> const& baseline, double bytes) {
    ours();
    baseline();
    std::vector<double> our_times;
    std::vector<double> baseline_times;
    std::vector<double> speedups;
    for ([[maybe_unused]] auto iteration : state) {
        bool const ours_first = speedups.size() % 2 == 0;
        if (ours_first)
            our_times.push_back(seconds(ours));
        baseline_times.push_back(seconds(baseline));
        if (!ours_first)
            our_times.push_back(seconds(ours));
        speedups.push_back(baseline_times.back() / our_times.back());
        state.SetIterationTime(our_times.back());
    }
    report(state, target.bound == Target::Bound::at_least ? median(speedups) : 1 / median(speedups), target);
    if (bytes > 0) {
        state.counters["GBps"] = bytes / median(our_times) / 1e9;
        state.counters["baseline_GBps"] = bytes / median(baseline_times) / 1e9;
    } else {
        state.counters["baseline_ms"] = median(baseline_times) * 1e3;
    }
}

bool require(benchmark::State& state, bool holds, std::string const& otherwise) {
    if (!holds) {
        state.SkipWithError(otherwise.c_str());
        any_failed = true;
    }
    return holds;
}

} // namespace bench

int main(int argc, char** argv) {
    benchmark::Initialize(&argc, argv);
    if (benchmark::ReportUnrecognizedArguments(argc, argv))
        return 2;
    benchmark::AddCustomContext("compiler", SURI_COMPILER_NAME);
    bench::Silence silence;
    bench::Summarising summarising;
    benchmark::RunSpecifiedBenchmarks(
        suri::stencil::is_root() ? static_cast<benchmark::BenchmarkReporter*>(&summarising) : &silence);
    benchmark::Shutdown();
    return bench::any_failed ? 1 : 0;
}
