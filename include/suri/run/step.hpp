#pragma once

#include <suri/schedule/plan.hpp>
#include <suri/stencil/stage.hpp>

namespace suri {
namespace detail {

template <Backend Acc, std::size_t Count>
struct StepState {
    Queue<Acc> queue;
    Shared<StageState> stages[Count];
};

} // namespace detail

namespace stencil {

/// Stages that run one after another. It keeps their fields alive.
template <Backend Acc, class... Signatures>
class Step : public detail::Opaque<detail::StepState<Acc, sizeof...(Signatures)>> {
public:
    using Step::Opaque::Opaque;
};

/// A step of these stages, which must all work on one grid. Each sees what the earlier ones wrote.
template <Backend Acc, class First, class... Rest>
Step<Acc, First, Rest...> make_step(Stage<Acc, First> const& first, Stage<Acc, Rest> const&... rest) {
    using detail::state_of;
    detail::StageState const* const stages[] = {&*state_of(first).state, &*state_of(rest).state...};
    detail::check_one_grid({stages, 1 + sizeof...(Rest)});
    return Step<Acc, First, Rest...>({state_of(first).queue, {state_of(first).state, state_of(rest).state...}});
}

} // namespace stencil
} // namespace suri
