#pragma once

#include <suri/run/step.hpp>

namespace suri {
namespace detail {

std::string describe(Plan const& plan);
void print(std::string const& text);

} // namespace detail

namespace stencil {

/// What each stage reads, writes and fills, its bytes and operations for each point, and each field's buffers.
template <Backend Acc, class... Signatures>
std::string explanation(Step<Acc, Signatures...> const& step) {
    return detail::describe(*detail::state_of(step));
}

/// Prints the step's `explanation`.
template <Backend Acc, class... Signatures>
void explain(Step<Acc, Signatures...> const& step) {
    detail::print(explanation(step));
}

} // namespace stencil
} // namespace suri
