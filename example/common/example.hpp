// What all examples share: the command line, the choice of backend, timing and output.
#pragma once

#include "options.hpp"
#include "report.hpp"

#include <suri/suri.hpp>

#include <limits>

namespace example {

/// One run of an example.
class Run : public Options {
public:
    Run(Options const& options, Report& given, auto const& /*queue*/) : Options(options), results(given) {}

    /// Calls `step` as often as the options say, and reports and returns the mean seconds of the work that it queues.
    /// That leaves out the first of several calls, which also loads the kernels. With no steps, it is NaN.
    double repeat(auto const& queue, auto const& step) {
        auto start = suri::record(queue);
        for (suri::Index done = 0; done < steps; ++done) {
            if (done == 1)
                start = suri::record(queue);
            step();
        }
        double seconds = suri::seconds_between(start, suri::record(queue));
        seconds = steps == 0 ? std::numeric_limits<double>::quiet_NaN()
                             : seconds / static_cast<double>(suri::max(steps - 1, 1));
        report("seconds_per_step", seconds);
        return seconds;
    }

    void report(std::string const& name, double value) { results.add(name, value); }

protected:
    Report& results;
};

/// Reads the command line, calls `simulate(queue, run)` on the chosen backend and prints its results. Any failure
/// becomes one line and an exit code.
template <std::derived_from<Run> R = Run, class Simulate>
int main(int argc, char** argv, About const& about, Simulate const& simulate) {
    std::vector<std::string> backends{std::string(suri::AccDefault::name)};
    suri::for_each_accelerator([&]<class Acc>(Acc) {
        if (Acc::name != suri::AccDefault::name)
            backends.emplace_back(Acc::name);
    });
    return with_options(argc, argv, about, backends, [&](Options const& options) {
        suri::with_accelerator(options.backend, [&]<class Acc>(Acc) {
            auto const queue = suri::make_queue<Acc>();
            Report results(about, options, properties(queue.device()));
            R run(options, results, queue);
            simulate(queue, run);
            results.finish();
        });
    });
}

} // namespace example
