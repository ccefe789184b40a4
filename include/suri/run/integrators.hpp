// Makes time steps from stages that give rates. A stage is compiled once, whichever integrator it goes into.
#pragma once

#include <suri/run/step.hpp>

namespace suri {
namespace detail {

enum class Method : std::uint8_t { euler, rk3, rk4 };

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

/// `tick` is a `SubstepTick`, whose last three numbers this sets for each substep.
Shared<Plan> plan_integrator(Method method, Shared<StageState> const& tick,
                             std::initializer_list<Shared<StageState>> stages);

template <class X, class Acc>
concept TimeStep = Number<X> || std::same_as<X, stencil::Scalar<Acc>>;

template <class Acc, class First, class... Rest>
auto integrate(Method method, auto const& dt, stencil::Stage<Acc, First> const& first,
               stencil::Stage<Acc, Rest> const&... rest) {
    auto const& grid = state_of(first)->grid;
    auto const tick = stencil::stage(SubstepTick{}, GridTime{}, grid_scalar<Acc>(grid, GridScalar::time_residue),
                                     grid_scalar<Acc>(grid, GridScalar::step_start), dt, 0, 0, 0);
    return stencil::Step<Acc, First, Rest..., mp::mp_second<ContentsOf<decltype(tick)>>>(
        plan_integrator(method, state_of(tick), {state_of(first), state_of(rest)...}));
}

} // namespace detail

namespace stencil {

/// Makes a stage that adds `dt`, a number or a `Scalar`, to the grid's time.
template <Backend Acc, int N, detail::TimeStep<Acc> Dt>
auto tick(Grid<Acc, N> const& grid, Dt const& dt) {
    return stage(detail::Tick{}, detail::GridTime{},
                 detail::grid_scalar<Acc>(detail::state_of(grid), detail::GridScalar::time_residue), dt);
}

/// Makes a step that advances the grid's time by `dt`, and with it every field that the stages give a `rate`. The
/// stages run in order at each substep, and all see the same state of those fields.
template <Backend Acc, detail::TimeStep<Acc> Dt, class First, class... Rest>
auto euler(Dt const& dt, Stage<Acc, First> const& first, Stage<Acc, Rest> const&... rest) {
    return detail::integrate(detail::Method::euler, dt, first, rest...);
}

/// Does the same as `euler` by Williamson's third-order scheme, with two arrays for each field.
template <Backend Acc, detail::TimeStep<Acc> Dt, class First, class... Rest>
auto rk3(Dt const& dt, Stage<Acc, First> const& first, Stage<Acc, Rest> const&... rest) {
    return detail::integrate(detail::Method::rk3, dt, first, rest...);
}

/// Does the same as `euler` by the classical fourth-order scheme, with three arrays for each field.
template <Backend Acc, detail::TimeStep<Acc> Dt, class First, class... Rest>
auto rk4(Dt const& dt, Stage<Acc, First> const& first, Stage<Acc, Rest> const&... rest) {
    return detail::integrate(detail::Method::rk4, dt, first, rest...);
}

} // namespace stencil
} // namespace suri
