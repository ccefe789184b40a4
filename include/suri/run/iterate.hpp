// Repeats a step until a residual is small enough.
#pragma once

#include <suri/run/run.hpp>

namespace suri::stencil {

struct IterateOptions {
    double tolerance = 0;
    Index limit = 0;  ///< There are at most this many iterations.
    Index every = 10; ///< The residual is computed once in this many iterations.
    RunOptions run{};
};

struct [[nodiscard]] Convergence {
    bool converged = false;
    Index iterations = 0;
    double residual = 0;
};

/// Runs the step until `residual()` is at most the tolerance or is NaN, or until the limit is reached. It calls
/// `residual` once in `every` iterations, and at the limit.
template <Backend Acc, class... Signatures, std::invocable Residual>
Convergence iterate(Step<Acc, Signatures...> const& step, IterateOptions const& options, Residual&& residual) {
    if (options.limit < 1 || options.every < 1 || options.tolerance < 0 || options.tolerance != options.tolerance)
        detail::fail(detail::Pieces{"iterate: tolerance ", options.tolerance, ", limit ", options.limit, " and every ",
                                    options.every, "; the first must be 0 or more, and the others 1 or more"});
    Convergence state;
    do {
        Index const count = detail::lesser(options.every, options.limit - state.iterations);
        run(step, count, options.run);
        state.iterations += count;
        state.residual = residual();
    } while (state.residual > options.tolerance && state.iterations < options.limit);
    state.converged = state.residual <= options.tolerance;
    return state;
}

} // namespace suri::stencil
