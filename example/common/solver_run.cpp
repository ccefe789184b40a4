#include "solver_run.hpp"

#include <suri/io/frames.hpp>
#include <suri/io/series.hpp>

#include <chrono>
#include <cstdio>
#include <filesystem>
#include <optional>

namespace example {
namespace {

namespace io = suri::io;

auto const program_start = std::chrono::steady_clock::now();

/// "heat.png" becomes "heat.000100.png". A device or a pipe keeps its name.
std::string numbered(std::filesystem::path path, suri::Index step) {
    char number[32];
    std::snprintf(number, sizeof number, ".%06lld", static_cast<long long>(step));
    return is_other(path) ? path : path.replace_filename(path.stem().concat(number).concat(path.extension().string()));
}

std::vector<double> results_of(Watched const& watched) {
    std::vector<double> values;
    values.reserve(watched.results.size());
    for (auto const& result : watched.results)
        values.push_back(result());
    return values;
}

} // namespace

double run_solver(Options const& options, io::State const& state, Watched const& watched, Report& report,
                  RunLoop const& loop) {
    std::optional<io::Frames> frames;
    if (!options.snapshots.empty())
        frames.emplace(options.snapshots,
                       io::FrameOptions{options.stride, static_cast<int>(suri::min(options.compress, 100))});
    std::optional<io::Series> series;
    if (!options.series.empty())
        series.emplace(options.series, watched.names);

    auto const output = [&](suri::Index step, io::Background& background) {
        if (series)
            series->add(step, io::time_of(state), results_of(watched));
        if (frames && suri::stencil::rank_count() > 1)
            frames->write(state); // so that no rank needs room for the whole grid
        else if (frames)
            background.submit(
                [series_of_frames = *frames, copy = io::snapshot(state)] { series_of_frames.write(copy); });
        if (!options.output.empty() && (options.every > 0 || options.every_time > 0))
            watched.picture(numbered(options.output, step));
        if (watched.own_output)
            watched.own_output(step, background);
    };
    std::chrono::duration<double> const set_up = std::chrono::steady_clock::now() - program_start;
    auto const result = loop({.steps = options.steps,
                              .output_steps = options.every,
                              .output_time = options.every_time,
                              .restart = options.restart,
                              .checkpoint = options.checkpoint,
                              .checkpoint_steps = options.checkpoint_every,
                              .checkpoint_seconds = options.checkpoint_seconds,
                              .wall_seconds = std::max(options.wall_time - set_up.count(), 0.0)},
                             output);
    if (result.ending != io::Ending::finished)
        report.add("stopped", result.ending == io::Ending::signal ? "signal" : "wall time");
    report.add_count("steps_done", result.steps_done);
    return result.seconds_per_step;
}

void report_end(Options const& options, io::State const& state, Watched const& watched, Report& report) {
    auto const values = results_of(watched);
    for (std::size_t i = 0; i < values.size(); ++i)
        report.add(watched.names[i], values[i]);
    char digest[17];
    std::snprintf(digest, sizeof digest, "%016llx", static_cast<unsigned long long>(io::checksum(state)));
    report.add("checksum", digest);
    if (!options.output.empty()) {
        watched.picture(options.output);
        report.add("picture", options.output);
    }
}

} // namespace example
