// Maps the arguments that the host gives a stage to parameters. `ParameterOf<Arg, Use>` has these members:
//
//   Type                This is the parameter.
//   GridTraits          This lists the backend and the number of axes of each grid that the argument involves.
//   add(builder, arg)   This fills the argument's slots.
#pragma once

#include <suri/analysis/members.hpp>
#include <suri/analysis/reduction.hpp>
#include <suri/analysis/stage_state.hpp>
#include <suri/grid/coordinates.hpp>

namespace suri::detail {

/// Says what a functor is used for. `blocking` is a stencil whose reductions return their results to the host.
enum class Use : std::uint8_t { stencil, blocking, scalars, wall, source };

/// This trait has a bit for each stretched axis of an argument's grid.
template <int Axes>
struct StretchedAxes {
    static constexpr int axes = Axes;
};

template <class Parameter, class... Trait>
struct MapsTo {
    using Type = Parameter;
    using GridTraits = mp::mp_list<Trait...>;
};

template <class Arg, Use U>
struct ParameterOf : MapsTo<NumberParameter> {
    static_assert(Number<Arg>, "a stage takes fields, numbers, Scalars and reductions, and std::arrays and structs of "
                               "them; a struct must be a template of its members' types, as in "
                               "template <class T> struct Gas { T gamma, nu; }");

    static void add(StageBuilder& stage, Arg number) { stage.add(Role::number, static_cast<double>(number)); }
};

template <class T, int N, class Acc, stencil::Location L, int Form, Use U>
struct ParameterOf<stencil::Field<T, N, Acc, L, Form>, U>
    : MapsTo<FieldParameter<T, L, is_boxed(Form)>, Acc, mp::mp_int<N>, StretchedAxes<stretched_axes_of(Form)>> {
    static_assert(U != Use::wall || !is_boxed(Form),
                  "a boundary condition cannot read a field that exists only in a box");
    static_assert(U != Use::source, "a source's functor takes no fields; give it the time, numbers and Scalars");

    static void add(StageBuilder& stage, stencil::Field<T, N, Acc, L> const& field) {
        stage.add_swept(state_of(field), is_boxed(Form));
    }
};

template <Role R, Use U>
using ScalarParameter = std::conditional_t<U == Use::scalars, VariableParameter, InvariantParameter<R>>;

template <class Acc, Use U>
struct ParameterOf<stencil::Scalar<Acc>, U> : MapsTo<ScalarParameter<Role::scalar, U>, Acc> {
    static void add(StageBuilder& stage, stencil::Scalar<Acc> const& scalar) { stage.add(state_of(scalar)); }
};

template <Reduction Kind, int N, class Acc, stencil::Location L, int Stretched, bool HasResult, Use U>
struct ParameterOf<ReductionOver<Kind, N, Acc, L, Stretched, HasResult>, U>
    : MapsTo<ReductionParameter<Kind, L>, Acc, mp::mp_int<N>, StretchedAxes<Stretched>> {
    static_assert(U == Use::blocking || (U == Use::stencil && HasResult),
                  "a stage's reduction needs a Scalar for its result; write sum_over(F).into(scalar), or call reduce");

    static void add(StageBuilder& stage, ReductionOver<Kind, N, Acc, L, Stretched, HasResult> const& over) {
        stage.add(Kind, over.grid, over.region, over.result);
    }
};

template <class Parameter, Role R = Parameter::role>
struct Placeholder : MapsTo<Parameter> {
    template <class Arg>
    static void add(StageBuilder& stage, Arg /*tag*/) {
        stage.add(R);
    }
};

template <Use U>
struct ParameterOf<GridTime, U> : Placeholder<ScalarParameter<Role::time, U>, Role::time> {};

template <Use U>
struct ParameterOf<StepNumber, U> : Placeholder<StepParameter> {};

template <Use U>
struct ParameterOf<PointIndex, U> : Placeholder<IndexParameter> {
    static_assert(U != Use::scalars, "a stage without fields has no points, and so no index");
};

template <stencil::Location L, Use U>
struct ParameterOf<Position<L>, U> : Placeholder<PositionParameter<U == Use::wall || U == Use::source ? anywhere : L>> {
    static_assert(U != Use::scalars, "a stage without fields has no points, and so no position");
};

template <stencil::Location L, bool Volume, Use U>
struct ParameterOf<Widths<L, Volume>, U> : MapsTo<WidthsParameter<L, Volume>> {
    static_assert(U != Use::scalars && U != Use::source,
                  "only a stage with fields, or a boundary condition, has cells");

    static void add(StageBuilder& /*stage*/, Widths<L, Volume> /*tag*/) {}
};

/// Describes `itself`. A condition is made before its field, so it cannot know the field's location.
struct ItselfParameter : MemoryLeaf<ItselfParameter, Role::field, double, anywhere> {};

template <Use U>
struct ParameterOf<Itself, U> : Placeholder<ItselfParameter> {
    static_assert(U == Use::wall, "`itself` is for the functor of a boundary condition; a stage takes the field");
};

template <class Arg, std::size_t N, Use U>
struct ParameterOf<std::array<Arg, N>, U> {
    using Type = ArrayParameter<typename ParameterOf<Arg, U>::Type, N>;
    using GridTraits = typename ParameterOf<Arg, U>::GridTraits;

    static void add(StageBuilder& stage, std::array<Arg, N> const& args) {
        for (auto const& arg : args)
            ParameterOf<Arg, U>::add(stage, arg);
    }
};

template <Use U, class... Args>
struct ParametersOf {
    using List = ParameterList<typename ParameterOf<Args, U>::Type...>;
    using GridTraits = mp::mp_append<mp::mp_list<>, typename ParameterOf<Args, U>::GridTraits...>;

    static void add([[maybe_unused]] StageBuilder& stage, Args const&... args) {
        (ParameterOf<Args, U>::add(stage, args), ...);
    }
};

template <Use U>
struct ListMembers {
    template <class... Members>
    ParametersOf<U, Members...> operator()(Members const&...) const {
        return {};
    }
};

template <template <class...> class Struct, class... Args, Use U>
    requires std::is_aggregate_v<Struct<Args...>>
struct ParameterOf<Struct<Args...>, U> {
    using Members = decltype(with_members(std::declval<Struct<Args...>>(), ListMembers<U>{}));
    using Type = StructParameter<Struct, typename Members::List, typename ParameterOf<Args, U>::Type...>;
    using GridTraits = typename Members::GridTraits;

    static void add(StageBuilder& stage, Struct<Args...> const& given) {
        with_members(given, [&](auto const&... members) { Members::add(stage, members...); });
    }
};

} // namespace suri::detail
