// What the stencil examples add: the run loop, T_eff and output.
#pragma once

#include "bandwidth.hpp"
#include "example.hpp"
#include "solver_run.hpp"

#include <suri/io.hpp>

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
    StencilRun(Options const& options, Report& given, auto const& queue) : Run(options, given, queue) {
        if (bandwidth == 0)
            bandwidth = reference || suri::stencil::rank_count() > 1 ? NAN : measure_bandwidth(queue) / 1e9;
    }

    /// A result for the end of the run, and for each row of `--series`.
    void watch(std::string const& name, std::function<double()> const& result) {
        watched_.names.push_back(name);
        watched_.results.push_back(result);
    }

    /// The field that `--output` draws.
    void show(auto const& field) {
        draw([field](std::string const& path) { suri::io::write_png(path, field); });
    }

    /// For a picture that is more than a field. All ranks call `picture`.
    void draw(std::function<void(std::string const& path)> const& picture) { watched_.picture = picture; }

    void on_output(suri::io::Output const& more) { watched_.own_output = more; }

    /// Runs all steps and reports their speed and results. `state` is what they change, and one has to move `bytes`.
    /// A step that has no tick gives its `dt`.
    void advance(suri::io::State const& state, auto const& step, double bytes, double dt = 0) {
        results.add_speed(seconds_per_step(state, step, bytes, dt), bytes, bandwidth * 1e9);
        finish(state);
    }

    /// For a loop whose steps are more than one `Step`.
    void loop(suri::io::State const& state, std::invocable auto const& step) {
        report("seconds_per_step", seconds_per_step(state, step, 0, 0));
        finish(state);
    }

    /// Only a case that has a loop of its own calls this.
    void finish(suri::io::State const& state) { report_end(*this, state, std::exchange(watched_, {}), results); }

private:
    double seconds_per_step(suri::io::State const& state, auto const& step, double bytes, double dt) {
        return run_solver(*this, state, watched_, results, [&](suri::io::LoopOptions options, auto const& out) {
            options.bytes_per_step = bytes;
            options.dt = dt;
            return suri::io::run_loop(state, step, options, out);
        });
    }

    Watched watched_;
};

} // namespace example
