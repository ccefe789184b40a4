// Joins stages into a step.
#pragma once

#include <suri/run/stage.hpp>
#include <suri/schedule/plan.hpp>

namespace suri {
namespace stencil {

/// A step is a list of stages that run one after another. It keeps their fields alive.
template <Backend Acc, class... Signatures>
class Step : public detail::Opaque<detail::Shared<detail::Plan>> {
public:
    using Step::Opaque::Opaque;
};

} // namespace stencil

namespace detail {

template <class Acc, class... Signatures>
mp::mp_list<Acc, Signatures...> contents_of(stencil::Step<Acc, Signatures...> const&);

template <class Acc, class Signature>
mp::mp_list<Acc, Signature> contents_of(stencil::Stage<Acc, Signature> const&);

template <class Part>
using ContentsOf = decltype(contents_of(std::declval<Part>()));

template <class Acc, class... Signatures>
stencil::Step<Acc, Signatures...> step_of(mp::mp_list<Acc, Signatures...>, Shared<Plan> const& plan) {
    return stencil::Step<Acc, Signatures...>(plan);
}

} // namespace detail

namespace stencil {

/// A part of a step is a stage, or another step, which stands for all of its stages.
template <class Part>
concept StepPart = requires { typename detail::ContentsOf<Part>; };

/// Makes a step of these parts, which must all work on one grid. Each part sees what the earlier parts wrote.
template <StepPart First, StepPart... Rest>
auto make_step(First const& first, Rest const&... rest) {
    namespace mp = detail::mp;
    static_assert(
        (std::same_as<mp::mp_front<detail::ContentsOf<First>>, mp::mp_front<detail::ContentsOf<Rest>>> && ...),
        "these stages work on different grids; make one step for each grid");
    return detail::step_of(mp::mp_append<detail::ContentsOf<First>, mp::mp_rest<detail::ContentsOf<Rest>>...>{},
                           detail::make_plan({detail::state_of(first), detail::state_of(rest)...}));
}

} // namespace stencil
} // namespace suri
