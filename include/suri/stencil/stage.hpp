#pragma once

#include <suri/grid/field.hpp>
#include <suri/stencil/march_sweep.hpp>
#include <suri/stencil/row_sweep.hpp>

namespace suri {
namespace detail {

template <class Arg>
struct ParameterOf {
    using Type = NumberParameter;
    static GivenArgument argument(Arg number) { return {.number = static_cast<double>(number)}; }
};

template <class T, int N, class Acc, stencil::Location L>
struct ParameterOf<stencil::Field<T, N, Acc, L>> {
    using Type = FieldParameter<T, L>;
    static GivenArgument argument(stencil::Field<T, N, Acc, L> const& field) { return {.field = &state_of(field)}; }
};

template <class Arg>
concept AnyField = !std::same_as<typename ParameterOf<Arg>::Type, NumberParameter>;

template <class Arg, class... Rest>
auto const& first_field(Arg const& arg, Rest const&... rest) {
    if constexpr (AnyField<Arg>)
        return arg;
    else
        return first_field(rest...);
}

template <class Arg, int N, class Acc>
inline constexpr bool lives_on = !AnyField<Arg>;

template <class T, int N, class Acc, stencil::Location L>
inline constexpr bool lives_on<stencil::Field<T, N, Acc, L>, N, Acc> = true;

} // namespace detail

namespace stencil {

/// A stencil bound to its arguments.
template <Backend Acc, class Signature>
class Stage : public detail::Opaque<detail::Shared<detail::StageState>> {
public:
    using Stage::Opaque::Opaque;
};

} // namespace stencil

namespace detail {

template <class Functor, class T, int N, class Acc, stencil::Location L, class... Args>
auto make_stage(stencil::Field<T, N, Acc, L> const& /*first*/, Args const&... args) {
    using S = Signature<Functor, N, typename ParameterOf<Args>::Type...>;
    static_assert((lives_on<Args, N, Acc> && ...),
                  "these fields belong to different grids; make all fields of a stage from one grid");
    constexpr bool accepted = S::template accepts<ProbePoint<N>>(typename S::Arguments{});
    static_assert(accepted, "the stencil cannot be called with these arguments; it needs a const operator() with one "
                            "auto parameter for each argument of stage");
    if constexpr (accepted) {
        auto const& footprint = footprint_of<S>;
        static_assert(footprint_of<S>.written != 0, "the stencil writes nothing; assign to next(F) for a field F");
        StageCode code;
        if constexpr (Acc::shape == Shape::gpu)
            code.launch = &launch_march<S, Acc>;
        else
            code.sweep = &RowSweep<S>::run;
        return stencil::Stage<Acc, S>(make_stage_state(
            type_name<Functor>(), code,
            {footprint.written, footprint.written_twice, footprint.derivative_axes, footprint.reads, footprint.count},
            {ParameterOf<Args>::argument(args)...}));
    }
}

} // namespace detail

namespace stencil {

/// A field or a number.
template <class Arg>
concept StageArgument = detail::AnyField<Arg> || Number<Arg>;

/// Binds `functor` to fields of one grid and to numbers, which it receives as terms in the fields' precision.
/// Throws if it would read anything that no boundary condition defines.
template <std::copy_constructible Functor, StageArgument... Args>
auto stage(Functor const& /*functor*/, Args const&... args) {
    static_assert(std::is_empty_v<Functor> && std::is_default_constructible_v<Functor>,
                  "a stencil must have no state; pass its parameters as arguments of stage");
    static_assert((detail::AnyField<Args> || ...), "a stage needs a field among its arguments");
    static_assert(sizeof...(Args) <= detail::max_arguments, "a stage takes at most 64 arguments; split it");
    return detail::make_stage<Functor>(detail::first_field(args...), args...);
}

} // namespace stencil
} // namespace suri
