// The part of a solver's run that depends on no type of its own: the loop, and what it writes.
#pragma once

#include "options.hpp"
#include "report.hpp"

#include <suri/io/loop.hpp>

namespace example {

/// What a solver shows at each output, and at the end.
struct Watched {
    std::vector<std::string> names;
    std::vector<std::function<double()>> results;
    std::function<void(std::string const& path)> picture;
    suri::io::Output own_output;
};

using RunLoop = std::function<suri::io::LoopResult(suri::io::LoopOptions, suri::io::Output const&)>;

/// Calls `loop` with what the options ask for, and reports how it has ended. Returns the seconds per step.
double run_solver(Options const& options, suri::io::State const& state, Watched const& watched, Report& report,
                  RunLoop const& loop);

/// Reports the watched results and the state's checksum, and writes the picture.
void report_end(Options const& options, suri::io::State const& state, Watched const& watched, Report& report);

} // namespace example
