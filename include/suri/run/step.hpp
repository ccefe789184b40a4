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

template <class Container>
using ItemOf = decltype(*std::declval<Container const&>().begin());

} // namespace detail

namespace stencil {

/// A part of a step is a stage, or another step, which stands for all of its stages.
template <class Part>
concept StepPart = requires { typename detail::ContentsOf<Part>; };

/// A container such as a `std::vector` stands for the parts that it holds.
template <class Parts>
concept StepParts = StepPart<Parts> || StepPart<detail::ItemOf<Parts>>;

template <Backend Acc>
class AnyStep;

} // namespace stencil

namespace detail {

template <class Parts>
struct PartContents : std::type_identity<ContentsOf<Parts>> {};

template <class Parts>
    requires stencil::StepPart<ItemOf<Parts>>
struct PartContents<Parts> : std::type_identity<mp::mp_list<mp::mp_front<ContentsOf<ItemOf<Parts>>>, void>> {};

template <class Parts>
using BackendIn = mp::mp_front<typename PartContents<Parts>::type>;

/// Lists the one backend of the parts, and then all of their signatures.
template <class First, class... Rest>
struct JoinedContents {
    static_assert((std::same_as<BackendIn<First>, BackendIn<Rest>> && ...),
                  "these stages work on different grids; make one step for each grid");
    using type = mp::mp_append<typename PartContents<First>::type, mp::mp_rest<typename PartContents<Rest>::type>...>;
};

template <class Acc, class... Signatures>
stencil::Step<Acc, Signatures...> step_of(mp::mp_list<Acc, Signatures...>, Shared<Plan> const& plan) {
    return stencil::Step<Acc, Signatures...>(plan);
}

template <class S>
void keep_tracer([[maybe_unused]] Stages const& stages) {
    if constexpr (!std::is_void_v<S>)
        for (auto const& stage : stages)
            if (stage->signature == &ir::signature_tag<S>)
                stage->trace = &ir::call_with_symbols<S>;
}

/// Lets the stages trace their own functors, so that they can be differentiated after their types are forgotten.
template <class Acc, class... Signatures>
void keep_tracers([[maybe_unused]] Stages const& stages, mp::mp_list<Acc, Signatures...> /*contents*/) {
    (keep_tracer<Signatures>(stages), ...);
}

template <stencil::StepParts Parts>
void append_parts(Stages& to, Parts const& parts) {
    if constexpr (stencil::StepPart<Parts>) {
        append_stages(to, state_of(parts));
    } else {
        for (auto const& part : parts)
            append_stages(to, state_of(part));
        keep_tracers(to, ContentsOf<ItemOf<Parts>>{});
    }
}

template <class... Parts>
Stages stages_of(Parts const&... parts) {
    Stages all;
    (append_parts(all, parts), ...);
    return all;
}

template <class Parts>
concept KnownAtRunTime = !stencil::StepPart<Parts> || std::same_as<Parts, stencil::AnyStep<BackendIn<Parts>>>;

} // namespace detail

namespace stencil {

/// This one type holds any stage or step of a backend, and runs it just as fast. It may also be empty, or hold rates
/// for an integrator, but running it then throws.
template <Backend Acc>
class AnyStep : public Step<Acc, void> {
public:
    AnyStep() : Step<Acc, void>(detail::plan_if_complete({})) {}

    template <StepParts... Parts>
        requires(sizeof...(Parts) > 0 && (std::same_as<detail::BackendIn<Parts>, Acc> && ...))
    AnyStep(Parts const&... parts) : Step<Acc, void>(plan_of(parts...)) {}

private:
    template <class... Parts>
    static detail::Shared<detail::Plan> plan_of(Parts const&... parts) {
        auto const stages = detail::stages_of(parts...);
        detail::keep_tracers(stages, typename detail::JoinedContents<Parts...>::type{});
        return detail::plan_if_complete(stages);
    }
};

/// Makes a step of these parts, which must all work on one grid. Each part sees what the earlier parts wrote. If any
/// part is a container or an `AnyStep`, the result is an `AnyStep`.
template <StepParts First, StepParts... Rest>
auto make_step(First const& first, Rest const&... rest) {
    using Contents = typename detail::JoinedContents<First, Rest...>::type;
    if constexpr ((detail::KnownAtRunTime<First> || ... || detail::KnownAtRunTime<Rest>))
        return AnyStep<detail::BackendIn<First>>(first, rest...);
    else
        return detail::step_of(Contents{}, detail::plan_stages(detail::stages_of(first, rest...)));
}

} // namespace stencil
} // namespace suri
