// What all examples share: the command line, progress, timing and output.
#pragma once

#include "bandwidth.hpp"
#include "options.hpp"
#include "picture.hpp"
#include "progress.hpp"
#include "report.hpp"

#include <suri/stencil.hpp>

namespace example {

/// A field's share of T_eff's bytes, if each step reads it.
template <class T, int N, class Acc, suri::stencil::Location L>
double read_only(suri::stencil::Field<T, N, Acc, L> const& field) {
    return static_cast<double>(product(extents(field))) * sizeof(T);
}

/// Its share if each step reads and writes it.
double updated(auto const& field) {
    return 2 * read_only(field);
}

/// One run of an example.
class Run : public Options {
public:
    Run(Options const& options, Report& results, double bandwidth)
        : Options(options), results_(results), bandwidth_(bandwidth) {}

    /// Runs all steps, showing progress, and reports their speed. One step has to move `bytes`.
    void advance(auto const& step, double bytes) {
        double const seconds = run_with_progress(steps, bytes, [&](suri::Index count) { run(step, count); });
        results_.add_speed(seconds, bytes, bandwidth_);
    }

    void report(std::string const& name, double value) { results_.add(name, value); }

    /// Writes the field's middle plane across z to the output file, if there is one.
    template <class T, class Acc, suri::stencil::Location L>
    void draw(suri::stencil::Field<T, 3, Acc, L> const& field) {
        if (output.empty())
            return;
        auto const [nx, ny, nz] = extents(field);
        auto const plane = gather(field, {{0, 0, nz / 2}, {nx, ny, nz / 2 + 1}});
        write_picture(output, {nx, ny, {plane.begin(), plane.end()}});
        results_.add("picture", output);
    }

private:
    Report& results_;
    double bandwidth_;
};

/// Reads the command line, calls `simulate` and prints its results. Any failure becomes one line and an exit code.
template <suri::Backend Acc>
int main(int argc, char** argv, About const& about, void (*simulate)(Run&)) {
    return with_options(argc, argv, about, [&](Options const& options) {
        auto const queue = suri::make_queue<Acc>();
        Report results(about, options, Acc::name, properties(queue.device()));
        Run run(options, results, measure_bandwidth(queue));
        simulate(run);
        results.finish();
    });
}

} // namespace example
