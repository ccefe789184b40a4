#pragma once

#include "compare.hpp"

#include <fstream>

#include <malloc.h>

namespace bench {

/// Lowers this process's peak, which earlier benchmarks have raised and from which a child's starts, to what it has
/// now.
inline bool reset_peak_memory(benchmark::State& state) {
    malloc_trim(0); // The heap keeps what earlier benchmarks have freed, and would hand it out unseen.
    return require(state, static_cast<bool>(std::ofstream("/proc/self/clear_refs") << "5" << std::flush),
                   "cannot reset this process's peak memory");
}

/// In resident bytes.
inline double peak_memory() {
    std::ifstream status("/proc/self/status");
    for (std::string word; status >> word && word != "VmHWM:";) {
    }
    double kibibytes = 0;
    status >> kibibytes;
    return 1024 * kibibytes;
}

} // namespace bench
