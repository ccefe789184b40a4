// Binds a functor to its arguments, and compiles it for their backend.
#pragma once

#include <suri/analysis/argument.hpp>
#include <suri/ir/trace.hpp>
#include <suri/sweep/cpu/row_sweep.hpp>
#include <suri/sweep/gpu/column_sweep.hpp>
#include <suri/sweep/gpu/launcher.hpp>
#include <suri/sweep/sites.hpp>

namespace suri {
namespace stencil {

/// A stage is a stencil bound to its arguments, or another part of a step. Its signature is `void` if it has no
/// functor.
template <Backend Acc, class Signature = void>
class Stage : public detail::Opaque<detail::Shared<detail::StageState>> {
public:
    using Stage::Opaque::Opaque;
};

} // namespace stencil

namespace detail {

template <class Trait>
using IsBackend = mp::mp_bool<Backend<Trait>>;

template <class Trait>
using IsDimensions = mp::mp_bool<requires { Trait::value; }>;

template <class Trait>
inline constexpr int stretched_axes_in = 0;
template <int Axes>
inline constexpr int stretched_axes_in<StretchedAxes<Axes>> = Axes;
template <class... Traits>
inline constexpr int stretched_axes_in<mp::mp_list<Traits...>> = (stretched_axes_in<Traits> | ... | 0);

/// Finds the one backend and the one number of axes that the arguments' traits name.
template <class GridTraits>
struct CommonGrid {
    using Distinct = mp::mp_unique<GridTraits>;
    using Dimensions = mp::mp_copy_if<Distinct, IsDimensions>;
    using Backends = mp::mp_copy_if<Distinct, IsBackend>;
    static_assert(!mp::mp_empty<Backends>::value, "a stage needs a field or a Scalar among its arguments");
    static_assert(mp::mp_size<Dimensions>::value <= 1 && mp::mp_size<Backends>::value <= 1,
                  "these fields belong to different grids; make all fields of a stage from one grid");

    using Acc = mp::mp_front<Backends>;
    static constexpr int rank = mp::mp_front<mp::mp_push_back<Dimensions, mp::mp_int<1>>>::value;
    static constexpr int stretched_axes = stretched_axes_in<Distinct>;
};

/// This check is a class so that its error comes first. The compiler would leave a function's error for last.
template <class Functor>
struct Stateless {
    static_assert(std::is_empty_v<Functor> && std::is_default_constructible_v<Functor>,
                  "a stencil must have no state; pass its parameters as arguments of stage");
};

/// Returns the code of a stencil if `OnGrid` is set, and otherwise the code of a formula.
template <class S, class Acc, bool OnGrid>
StageCode code_of() {
    StageCode code;
    if constexpr (OnGrid && Acc::shape == Shape::gpu)
        code.launch = &launch_column_sweep<S, Acc>;
    else if constexpr (OnGrid)
        code = row_sweep_code<S>();
    else if constexpr (Acc::shape == Shape::gpu)
        code.evaluate = &EvaluateSites<S>::template on_device<Acc>;
    else
        code.evaluate = &EvaluateSites<S>::on_host;
    if constexpr (OnGrid && Acc::shape == Shape::gpu && S::template having<Role::reduction> != 0)
        code.merge_accumulators = &merge_accumulators<Acc>;
    else if constexpr (OnGrid && RunsFusedKernels<Acc> && S::rank > 1 && footprint_of<S>.count <= most_fused_reads)
        code.fusible = traced_code_of<Acc, S>();
    return code;
}

/// Compiles a functor that has passed all checks.
template <Use U, class Acc, class S>
stencil::Stage<Acc, S> finish_stage(StageBuilder& builder) {
    constexpr bool on_grid = U == Use::stencil || U == Use::blocking;
    if constexpr (S::stretched_axes != 0) {
        static_assert(S::count <= (on_grid ? max_slots : max_formula_slots),
                      "with the coefficients of its stretched axes, this functor has too many arguments; split it");
        auto const metrics = S::metrics();
        builder.add_metrics(S::stretched_axes, metrics.keys, metrics.count, std::same_as<typename S::Precision, float>);
    }
    static_assert(footprint_of<S>.written != 0, "the stencil writes nothing; assign to next(F) for a field F");
    static_assert(on_grid || U == Use::scalars || footprint_of<S>.written == 1,
                  "the functor of a boundary condition or a source only returns a number, and cannot use next");
    StageCode code = code_of<S, Acc, on_grid>();
    if constexpr (on_grid && S::template having<Role::position> != 0 && std::same_as<typename S::Precision, float>)
        if (needs_double_positions(builder.so_far()))
            code = code_of<InDouble<S>, Acc, on_grid>();
    auto const stage = builder.finish(code, footprint_of<S>, footprint_of<S>.reads);
    stage->signature = &ir::signature_tag<S>;
    if constexpr (U == Use::wall || U == Use::source)
        stage->trace = &ir::call_with_symbols<S>;
    return stencil::Stage<Acc, S>(stage);
}

/// Compiles the functor, and completes a stage whose slots have been filled.
template <Use U, class Acc, int N, int Stretched, class Functor, class... Parameters>
auto compile(StageBuilder& builder, ParameterList<Parameters...> /*parameters*/) {
    using S = OnAxes<Signature<Functor, N, Parameters...>, Stretched>;
    constexpr bool on_grid = U == Use::stencil || U == Use::blocking;
    static_assert(S::count <= (on_grid ? max_slots : max_formula_slots),
                  "a stencil takes at most 128 fields and numbers, and another functor 31; split it");
    static_assert(S::template having<Role::reduction> <= max_reductions, "a stage has at most 16 reductions; split it");
    constexpr bool accepted = std::is_invocable_v<Functor const&, decltype(Parameters::template term<0, false>(
                                                                      std::declval<ProbePoint<N, Stretched>&>()))...>;
    static_assert(accepted, "the stencil cannot be called with these arguments; it needs a const operator() with one "
                            "auto parameter for each argument of stage");
    if constexpr (!accepted) {
        return stencil::Stage<Acc, S>(Shared<StageState>());
    } else if constexpr (!CanBeProbed<S>) {
        explain_failed_probe<S>();
        return stencil::Stage<Acc, S>(Shared<StageState>());
    } else if constexpr (Stretched != 0) {
        return finish_stage<U, Acc, WithMetrics<S>>(builder);
    } else {
        return finish_stage<U, Acc, S>(builder);
    }
}

template <Use U, class Functor, class Named = Functor, class... Args>
auto make_stage(Args const&... args) {
    static_assert(sizeof(Stateless<Named>) != 0);
    using Given = ParametersOf<U, Args...>;
    using Common = CommonGrid<typename Given::GridTraits>;
    StageBuilder builder(U == Use::scalars ? StageState::Kind::scalars : StageState::Kind::stencil, type_name<Named>());
    Given::add(builder, args...);
    return compile<U, typename Common::Acc, Common::rank, Common::stretched_axes, Functor>(builder,
                                                                                           typename Given::List{});
}

/// Compiles a functor that returns one number for each site. The first slot takes that result.
template <Use U, class Acc, int N, int Stretched, class Functor, class... Args>
Shared<StageState> make_formula(Shared<GridState> const& grid, Args const&... args) {
    static_assert(sizeof(Stateless<Functor>) != 0);
    using Given = ParametersOf<U, Args...>;
    static_assert(sizeof(CommonGrid<mp::mp_push_back<typename Given::GridTraits, Acc, mp::mp_int<N>>>) != 0);
    StageBuilder builder(StageState::Kind::scalars, type_name<Functor>());
    builder.on_grid(grid);
    builder.add(Role::scalar);
    Given::add(builder, args...);
    return state_of(compile<U, Acc, N, Stretched, Returning<Functor>>(
        builder, mp::mp_push_front<typename Given::List, VariableParameter>{}));
}

template <class... Args>
constexpr Use use_of() {
    using Leaves = RoleCounts<typename ParametersOf<Use::stencil, Args...>::List::Leaves>;
    return Leaves::template count<Role::field> + Leaves::template count<Role::reduction> > 0 ? Use::stencil
                                                                                             : Use::scalars;
}

} // namespace detail

namespace stencil {

/// Binds `functor` to its arguments, which it receives as terms in the fields' precision. Without fields or reductions
/// among them, it runs once, in double, and sets scalars.
/// Throws if it would read anything that no boundary condition defines.
template <std::copy_constructible Functor, std::copy_constructible... Args>
auto stage(Functor const& /*functor*/, Args const&... args) {
    return detail::make_stage<detail::use_of<Args...>(), Functor>(args...);
}

} // namespace stencil
} // namespace suri
