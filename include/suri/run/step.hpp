#pragma once

#include <suri/schedule/plan.hpp>
#include <suri/stencil/stage.hpp>

namespace suri::stencil {

/// Stages that run one after another. It keeps their fields alive.
template <Backend Acc, class... Signatures>
class Step : public detail::Opaque<detail::Shared<detail::Plan>> {
public:
    using Step::Opaque::Opaque;
};

/// A step of these stages, which must all work on one grid. Each sees what the earlier ones wrote.
template <Backend Acc, class First, class... Rest>
Step<Acc, First, Rest...> make_step(Stage<Acc, First> const& first, Stage<Acc, Rest> const&... rest) {
    return Step<Acc, First, Rest...>(detail::make_plan({detail::state_of(first), detail::state_of(rest)...}));
}

} // namespace suri::stencil
