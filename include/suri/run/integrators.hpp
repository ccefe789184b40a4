// Makes time steps from stages that give rates. A stage is compiled once, whichever integrator it goes into.
#pragma once

#include <suri/run/rate_sum.hpp>

namespace suri {
namespace stencil {

/// Holds the Butcher tableau of an explicit Runge-Kutta scheme.
struct Tableau {
    std::vector<std::vector<double>> a; ///< Trailing zeros, and the first row, may be left out.
    std::vector<double> b;
    std::vector<double> c{}; ///< By default, these are the sums of the rows of `a`.
};

} // namespace stencil

namespace detail {

enum class Method : std::uint8_t { euler, rk3, rk4, ssp_rk2, ssp_rk3 };

struct Tick {
    SURI_FN constexpr void operator()(auto time, auto residue, auto dt) const {
        auto const end = after(InstantOf<decltype(time())>{time(), residue()}, dt());
        next(time) = end.time;
        next(residue) = end.residue;
    }
};

/// Counts from the step's start, so that a whole step adds exactly what `Tick` does.
struct SubstepTick {
    SURI_FN constexpr void operator()(auto time, auto residue, auto start, auto dt, auto fraction, auto first,
                                      auto last) const {
        auto const from = select(first != 0, time, start)();
        auto const end = after(InstantOf<decltype(time())>{from, residue()}, fraction() * dt());
        next(start) = from;
        next(time) = end.time;
        next(residue) = select(last != 0, end.residue, residue);
    }
};

template <class Acc>
stencil::Scalar<Acc> grid_scalar(Shared<GridState> const& grid, GridScalar which) {
    return stencil::Scalar<Acc>(scalar_of(grid, which));
}

struct Integration {
    Stages stages;
    Shared<StageState> tick; ///< This is a `SubstepTick`, whose last three numbers are set for each substep.
    RateSumCode sum_code;
};

Shared<Plan> plan_integrator(Method method, Integration const& parts);
Shared<Plan> plan_integrator(stencil::Tableau const& tableau, Integration const& parts);

/// Throws if there are no stages.
Shared<GridState> const& grid_of_rates(Stages const& stages);

/// Returns copies of the stages that have `follows_substep` set.
Stages following_substeps(Stages stages);

/// This marks the stages that `after_substep` was given. Only an integrator takes it.
template <class Contents>
struct AfterSubstep {
    Stages stages;
};

template <class Contents>
struct PartContents<AfterSubstep<Contents>> : std::type_identity<Contents> {};

template <class Contents>
void append_parts(Stages& to, AfterSubstep<Contents> const& parts) {
    to.insert(to.end(), parts.stages.begin(), parts.stages.end());
}

template <class Part>
concept IntegratorPart = requires(Stages& to, Part const& part) { append_parts(to, part); };

template <class X, class Acc>
concept TimeStep = Number<X> || std::same_as<X, stencil::Scalar<Acc>>;

template <class Part>
inline constexpr bool is_stage = false;
template <class Acc, class Signature>
inline constexpr bool is_stage<stencil::Stage<Acc, Signature>> = true;

template <class Scheme, class Dt, class First, class... Rest>
auto integrate(Scheme const& scheme, Dt const& dt, First const& first, Rest const&... rest) {
    using Acc = BackendIn<First>;
    auto const stages = stages_of(first, rest...);
    auto const& grid = grid_of_rates(stages);
    auto const tick = stencil::stage(SubstepTick{}, GridTime{}, grid_scalar<Acc>(grid, GridScalar::time_residue),
                                     grid_scalar<Acc>(grid, GridScalar::step_start), dt, 0, 0, 0);
    Integration parts{stages, state_of(tick), {}};
    // A lone stage in a supplied scheme never needs the sums, and so does not wait for them to compile.
    if constexpr (sizeof...(Rest) > 0 || !is_stage<First> || !std::same_as<Scheme, Method>)
        parts.sum_code = rate_sum_code<Acc>();
    using Contents = typename JoinedContents<First, Rest..., std::remove_const_t<decltype(tick)>>::type;
    return step_of(Contents{}, plan_integrator(scheme, parts));
}

} // namespace detail

namespace stencil {

/// Makes a stage that adds `dt`, a number or a `Scalar`, to the grid's time.
template <Backend Acc, int N, detail::TimeStep<Acc> Dt>
auto tick(Grid<Acc, N> const& grid, Dt const& dt) {
    return stage(detail::Tick{}, detail::GridTime{},
                 detail::grid_scalar<Acc>(detail::state_of(grid), detail::GridScalar::time_residue), dt);
}

/// Marks parts of an integrator that run after each substep, on its new values, as a limiter or a projection does. They
/// may write the fields that have rates.
template <StepParts... Parts>
    requires(sizeof...(Parts) > 0)
auto after_substep(Parts const&... parts) {
    return detail::AfterSubstep<typename detail::JoinedContents<Parts...>::type>{
        detail::following_substeps(detail::stages_of(parts...))};
}

/// Makes a step that advances the grid's time by `dt`, and with it every field that the parts give a `rate`. The parts
/// run in order at each substep, and all see the same state of those fields. A field's rates add up.
template <detail::IntegratorPart First, detail::TimeStep<detail::BackendIn<First>> Dt, detail::IntegratorPart... Rest>
auto euler(Dt const& dt, First const& first, Rest const&... rest) {
    return detail::integrate(detail::Method::euler, dt, first, rest...);
}

/// Does the same as `euler` by Williamson's third-order scheme, with two arrays for each field.
template <detail::IntegratorPart First, detail::TimeStep<detail::BackendIn<First>> Dt, detail::IntegratorPart... Rest>
auto rk3(Dt const& dt, First const& first, Rest const&... rest) {
    return detail::integrate(detail::Method::rk3, dt, first, rest...);
}

/// Does the same as `euler` by the classical fourth-order scheme, with three arrays for each field.
template <detail::IntegratorPart First, detail::TimeStep<detail::BackendIn<First>> Dt, detail::IntegratorPart... Rest>
auto rk4(Dt const& dt, First const& first, Rest const&... rest) {
    return detail::integrate(detail::Method::rk4, dt, first, rest...);
}

/// Does the same as `euler` by Heun's second-order scheme, with two arrays for each field. It keeps any bound
/// that `euler` keeps with the same `dt`.
template <detail::IntegratorPart First, detail::TimeStep<detail::BackendIn<First>> Dt, detail::IntegratorPart... Rest>
auto ssp_rk2(Dt const& dt, First const& first, Rest const&... rest) {
    return detail::integrate(detail::Method::ssp_rk2, dt, first, rest...);
}

/// Does the same as `euler` by Shu and Osher's third-order scheme, with three arrays for each field. It keeps
/// any bound that `euler` keeps with the same `dt`.
template <detail::IntegratorPart First, detail::TimeStep<detail::BackendIn<First>> Dt, detail::IntegratorPart... Rest>
auto ssp_rk3(Dt const& dt, First const& first, Rest const&... rest) {
    return detail::integrate(detail::Method::ssp_rk3, dt, first, rest...);
}

/// Does the same as `euler` by any explicit scheme. A field has three arrays, and one more for each of the scheme's
/// stages.
template <detail::IntegratorPart First, detail::TimeStep<detail::BackendIn<First>> Dt, detail::IntegratorPart... Rest>
auto runge_kutta(Tableau const& tableau, Dt const& dt, First const& first, Rest const&... rest) {
    return detail::integrate(tableau, dt, first, rest...);
}

} // namespace stencil
} // namespace suri
