// Every benchmark is a comparison. The two sides take turns, so that a machine whose speed drifts slows both alike.
#pragma once

#include <benchmark/benchmark.h>

#include <functional>
#include <string>
#include <vector>

namespace bench {

struct Target {
    enum class Bound : bool { at_least, at_most };
    Bound bound;
    double ratio;
};

inline Target at_least(double ratio) {
    return {Target::Bound::at_least, ratio};
}

inline Target at_most(double ratio) {
    return {Target::Bound::at_most, ratio};
}

/// Hides a size from the optimiser, on both sides.
long at_run_time(long value);

double seconds(std::function<void()> const& work);
double median(std::vector<double> values);

/// Reports `ratio`, and whether it meets the target.
void report(benchmark::State& state, double ratio, Target target);

/// Times both sides in every iteration, and reports the median of the pairs' ratios: of speeds for `at_least`, and of
/// times for `at_most`. With `bytes`, the traffic of one call, it reports both sides' GB/s too.
void compare(benchmark::State& state, Target target, std::function<void()> const& ours,
             std::function<void()> const& baseline, double bytes = 0);

/// Unless `holds`, marks the benchmark as failed, and the program with it.
bool require(benchmark::State& state, bool holds, std::string const& otherwise);

/// Whether the two have the same size, and differ nowhere by more than `tolerance`.
template <class A, class B>
bool agree(A const& a, B const& b, double tolerance) {
    if (a.size() != b.size())
        return false;
    for (decltype(a.size()) i = 0; i < a.size(); ++i) {
        double const difference = static_cast<double>(a[i]) - static_cast<double>(b[i]);
        if (!(difference <= tolerance && -difference <= tolerance)) // NOLINT(readability-simplify-boolean-expr): NaN
            return false;
    }
    return true;
}

} // namespace bench

#define SURI_COMPARISON(function, pairs)                                                                               \
    BENCHMARK(function)->UseManualTime()->Iterations(pairs)->Unit(benchmark::kMillisecond)
