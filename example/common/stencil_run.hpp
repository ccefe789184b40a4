// What the stencil examples add: progress, T_eff and pictures.
#pragma once

#include "bandwidth.hpp"
#include "example.hpp"
#include "picture.hpp"
#include "progress.hpp"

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

class StencilRun : public Run {
public:
    /// Measures the bandwidth now, while the fields leave room for it.
    StencilRun(Options const& options, Report& given, auto const& queue)
        : Run(options, given, queue), bandwidth_(measure_bandwidth(queue)) {}

    /// Runs all steps, showing progress, and reports their speed. One step has to move `bytes`.
    void advance(auto const& step, double bytes) {
        double const seconds = run_with_progress(steps, bytes, [&](suri::Index count) { run(step, count); });
        results.add_speed(seconds, bytes, bandwidth_);
    }

    /// Writes the field's middle plane across z to the output file, if there is one.
    template <class T, class Acc, suri::stencil::Location L>
    void draw(suri::stencil::Field<T, 3, Acc, L> const& field) {
        if (output.empty())
            return;
        auto const [nx, ny, nz] = extents(field);
        auto const plane = gather(field, {{0, 0, nz / 2}, {nx, ny, nz / 2 + 1}});
        write_picture(output, {nx, ny, {plane.begin(), plane.end()}});
        results.add("picture", output);
    }

private:
    double bandwidth_;
};

} // namespace example
