// Runs the instrumented program, and samples it.
#pragma once

#include "../driver/process.hpp"
#include "sampler.hpp"

namespace suri_simd {

struct Run {
    Observations observations;
    Ending ending;
    std::uint64_t threads = 0;
};

/// The program has this process's standard streams.
Run watch(Program const& program, Words const& command);

} // namespace suri_simd
