#pragma once

#include <suri/run/pass.hpp>
#include <suri/run/step.hpp>

namespace suri {
namespace stencil {

struct RunOptions {
    /// The most steps that a schedule may advance in one pass over memory; 0 sets no limit. No result depends on it.
    int fused_steps = 0;
};

} // namespace stencil

namespace detail {

void run_plan(Kernels const& kernels, Plan const& plan, Index count, stencil::RunOptions const& options);

} // namespace detail

namespace stencil {

/// Runs the step `count` times, and returns when that is done.
template <Backend Acc, class... Signatures>
void run(Step<Acc, Signatures...> const& step, Index count = 1, RunOptions const& options = {}) {
    detail::run_plan(detail::kernels_of<Acc>(), *detail::state_of(step), count, options);
}

} // namespace stencil
} // namespace suri
