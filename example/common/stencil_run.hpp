// What the stencil examples add: progress, T_eff and pictures.
#pragma once

#include "bandwidth.hpp"
#include "example.hpp"
#include "picture.hpp"
#include "progress.hpp"

#include <suri/stencil.hpp>

#include <cmath>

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

struct Distance {
    SURI_FN constexpr auto operator()(auto a, auto b) const { return abs(a - b); }
};

/// Throws unless an iteration has converged, and returns its count.
inline double iterations_of(suri::stencil::Convergence const& result) {
    if (!result.converged)
        throw std::runtime_error("the residual is still " + std::to_string(result.residual) + " after " +
                                 std::to_string(result.iterations) + " iterations");
    return static_cast<double>(result.iterations);
}

class StencilRun : public Run {
public:
    /// Measures the bandwidth now, while the fields leave room for it. Ranks may share theirs, so they do not.
    StencilRun(Options const& options, Report& given, auto const& queue)
        : Run(options, given, queue),
          bandwidth_(reference || suri::stencil::rank_count() > 1 ? NAN : measure_bandwidth(queue)) {}

    /// Runs all steps, showing progress, and reports their speed. One step has to move `bytes`.
    void advance(auto const& step, double bytes) {
        double const seconds = run_with_progress(steps, bytes, [&](suri::Index count) { run(step, count); });
        results.add_speed(seconds, bytes, bandwidth_);
    }

    /// For a loop whose steps are more than one `Step`.
    void loop(std::invocable auto const& step) {
        report("seconds_per_step", run_with_progress(steps, 0, [&](suri::Index count) {
                   for (; count > 0; --count)
                       step();
               }));
    }

    template <class T, class Acc, suri::stencil::Location L>
    void draw(suri::stencil::Field<T, 2, Acc, L> const& field) {
        if (!output.empty())
            draw(extents(field)[0], extents(field)[1], gather(field));
    }

    /// Writes the field's middle plane across z to the output file, if there is one.
    template <class T, class Acc, suri::stencil::Location L>
    void draw(suri::stencil::Field<T, 3, Acc, L> const& field) {
        if (output.empty())
            return;
        auto const [nx, ny, nz] = extents(field);
        draw(nx, ny, gather(field, {{0, 0, nz / 2}, {nx, ny, nz / 2 + 1}}));
    }

private:
    void draw(suri::Index width, suri::Index height, auto const& values) {
        if (!suri::stencil::is_root())
            return;
        write_picture(output, {width, height, {values.begin(), values.end()}});
        results.add("picture", output);
    }

    double bandwidth_;
};

} // namespace example
