// Describes a step and its schedule to the user.
#pragma once

#include <suri/run/run.hpp>

namespace suri {
namespace detail {

std::string describe(Kernels const& kernels, Plan const& plan, stencil::RunOptions const& options);
void print(std::string const& text);

} // namespace detail

namespace stencil {

/// Describes what each stage reads, writes and fills, and its bytes and operations for each point. It also lists each
/// field's buffers, and the schedule that a long run with these options would take.
template <Backend Acc, class... Signatures>
std::string explanation(Step<Acc, Signatures...> const& step, RunOptions const& options = {}) {
    return detail::describe(detail::kernels_of<Acc>(), complete(*detail::state_of(step)), options);
}

/// Prints the step's `explanation`.
template <Backend Acc, class... Signatures>
void explain(Step<Acc, Signatures...> const& step, RunOptions const& options = {}) {
    detail::print(explanation(step, options));
}

/// These two describe a step that has only this stage.
template <Backend Acc, class Signature>
std::string explanation(Stage<Acc, Signature> const& stage) {
    return explanation(make_step(stage));
}

template <Backend Acc, class Signature>
void explain(Stage<Acc, Signature> const& stage) {
    explain(make_step(stage));
}

} // namespace stencil
} // namespace suri
