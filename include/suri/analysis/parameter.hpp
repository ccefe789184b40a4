// Parameters, which are the compile-time descriptions of a stage's arguments. A leaf is a parameter that has no
// members, such as a field or a number. Each leaf takes one slot, which is its index in the flattened list of
// arguments. Every parameter has these members:
//
//   Leaves                      This lists the leaves that the parameter consists of.
//   term<Slot, Member>(point)   This returns what the stencil receives. `Slot` is the parameter's first slot, and
//                               `Member` says whether the parameter is part of a struct or an array.
#pragma once

#include <suri/core/mp11.hpp>
#include <suri/stencil/metric_nodes.hpp>
#include <suri/stencil/next.hpp>

#include <array>

namespace suri::detail {

namespace mp = boost::mp11;

enum class Role : std::uint8_t { field, reduction, number, scalar, time, position, index, step_number };

enum class Reduction : std::uint8_t { none, sum, min, max };

template <class Self, Role R, class T = void, stencil::Location L = anywhere>
struct Leaf {
    using Leaves = mp::mp_list<Self>;
    using Element = T; ///< This is `void` unless the leaf is a field.
    static constexpr Role role = R;
    static constexpr stencil::Location location = L;
    static constexpr Reduction reduction = Reduction::none;
    static constexpr bool writable = false;
    static constexpr bool can_evolve = false;
    /// Other fields share their pitches if their elements are of one size.
    static constexpr bool has_own_pitches = false;
};

/// A leaf's offsets count along the axes that this location spans. `itself` may stand for a field at any location, so
/// all axes count for it.
template <class Leaf>
inline constexpr auto location_of_reads =
    Leaf::role == Role::field && Leaf::location == anywhere ? stencil::Location::cell : Leaf::location;

/// This kind of leaf is read or written through the point.
template <class Self, Role R, class T, stencil::Location L>
struct MemoryLeaf : Leaf<Self, R, T, L> {
    template <int Slot, bool Member, class P>
    SURI_FN static constexpr auto term(P& point) {
        stencil::Term<P, L, node::Field<Self, Member ? node::any_slot : Slot>> made(&point);
        if constexpr (Member)
            made.numbers[0] = static_cast<typename P::Invariant>(Slot);
        return made;
    }
};

template <class T, stencil::Location L, bool Boxed = false>
struct FieldParameter : MemoryLeaf<FieldParameter<T, L, Boxed>, Role::field, T, L> {
    static constexpr bool writable = true;
    static constexpr bool has_own_pitches = Boxed || !spans_all(L);
    static constexpr bool can_evolve = Real<T>;
};

/// Describes the hidden profile of a metric, in a stage that computes in `T`.
template <int Key, class T = double>
using MetricParameter = FieldParameter<std::conditional_t<Metric::of(Key).kind == MetricKind::position, double, T>,
                                       profile_along(Metric::of(Key).axis, Metric::of(Key).on_faces)>;

template <Reduction Kind, stencil::Location L>
struct ReductionParameter : MemoryLeaf<ReductionParameter<Kind, L>, Role::reduction, void, L> {
    static constexpr Reduction reduction = Kind;
    static constexpr bool writable = true;
};

/// Describes a scalar or the time in a stage that has no fields, or the result of a wall's or a source's functor.
struct VariableParameter : MemoryLeaf<VariableParameter, Role::scalar, void, anywhere> {
    static constexpr bool writable = true;
};

template <Role R>
struct InvariantParameter : Leaf<InvariantParameter<R>, R> {
    template <int Slot, bool Member, class P>
    SURI_FN static constexpr auto term(P& point) {
        stencil::Term<P, anywhere, node::Invariant> number(&point);
        number.numbers[0] = point.number(Slot);
        return number;
    }
};

using NumberParameter = InvariantParameter<Role::number>;

template <stencil::Location L>
struct PositionParameter : Leaf<PositionParameter<L>, Role::position> {
    template <int Slot, bool Member, class P>
    SURI_FN static constexpr auto term(P& point) {
        return coordinates(point, std::make_integer_sequence<int, P::rank>{});
    }

private:
    /// A formula's site knows where it lies. A sweep reads a stretched axis's positions from a profile.
    template <class P, int Axis>
    using Formula = std::conditional_t<L != anywhere && is_stretched<P, Axis>,
                                       node::Coefficient<Metric{MetricKind::position, Axis, staggered(L, Axis)}.key()>,
                                       node::Coordinate<Axis, staggered(L, Axis)>>;

    template <class P, int... Axis>
    SURI_FN static constexpr auto coordinates(P& point, std::integer_sequence<int, Axis...>) {
        constexpr auto place = L == anywhere ? L : location_of(bits_of(L) & ((1 << P::rank) - 1));
        return stencil::Vector{stencil::Term<P, place, Formula<P, Axis>>(&point)...};
    }
};

/// Describes the widths of the cells around the points at `L`, or their product. It takes no slot.
template <stencil::Location L, bool Volume>
struct WidthsParameter {
    using Leaves = mp::mp_list<>;

    template <int Slot, bool Member, class P>
    SURI_FN static constexpr auto term(P& point) {
        return widths(point, std::make_integer_sequence<int, P::rank>{});
    }

private:
    /// A width varies along its own axis only, so it goes with any location along the others.
    template <class P, int Axis>
    using Width = stencil::Term<P, profile_along(Axis, staggered(L, Axis)), node::Width<P, Axis, staggered(L, Axis)>>;

    template <class P, int... Axis>
    SURI_FN static constexpr auto widths(P& point, std::integer_sequence<int, Axis...>) {
        if constexpr (Volume)
            return (Width<P, Axis>(&point) * ...);
        else
            return stencil::Vector{Width<P, Axis>(&point)...};
    }
};

struct IndexParameter : Leaf<IndexParameter, Role::index> {
    template <int Slot, bool Member, class P>
    SURI_FN static constexpr auto term(P& point) {
        return indices(point, std::make_integer_sequence<int, P::rank>{});
    }

private:
    template <class P, int... Axis>
    SURI_FN static constexpr auto indices(P& point, std::integer_sequence<int, Axis...>) {
        return stencil::Vector{stencil::Whole<P>(point.template index<Axis>())...};
    }
};

struct StepParameter : Leaf<StepParameter, Role::step_number> {
    template <int Slot, bool Member, class P>
    SURI_FN static constexpr auto term(P& point) {
        return stencil::Whole<P>(point.step_number());
    }
};

template <class Parameter, class P>
using MemberTerm = decltype(Parameter::template term<0, true>(std::declval<P&>()));

/// Converts to `Member` and nothing else. A term itself also converts to a double, in order to report that mistake.
template <class Member>
struct Exactly {
    operator Member() const;
};

template <class Struct, class... Members>
concept BuiltFrom = requires(Exactly<Members>... members) { Struct{members...}; };

/// Lays out several parameters in successive slots.
template <class... Parameters>
struct ParameterList {
    using Leaves = mp::mp_append<mp::mp_list<>, typename Parameters::Leaves...>;
    using Indices = std::make_integer_sequence<int, sizeof...(Parameters)>;

    /// This many slots come before parameter `Nth`.
    template <int Nth>
    static constexpr int offset = [] {
        int nth = 0;
        int before = 0;
        ((before += nth++ < Nth ? int{mp::mp_size<typename Parameters::Leaves>::value} : 0), ...);
        return before;
    }();

    template <class Result, int Slot, class P, int... Nth>
    SURI_FN static constexpr Result build(P& point, std::integer_sequence<int, Nth...>) {
        static_assert(BuiltFrom<Result, MemberTerm<Parameters, P>...>,
                      "the type of each member of this struct must follow from its template's arguments, as in "
                      "template <class F, class T> struct Rock { F k; T heating; }");
        return Result{Parameters::template term<Slot + offset<Nth>, true>(point)...};
    }
};

template <class Parameter, std::size_t N>
struct ArrayParameter {
    using Members = mp::mp_repeat_c<ParameterList<Parameter>, N>;
    using Leaves = typename Members::Leaves;

    template <int Slot, bool Member, class P>
    SURI_FN static constexpr auto term(P& point) {
        return Members::template build<std::array<MemberTerm<Parameter, P>, N>, Slot>(point,
                                                                                      typename Members::Indices{});
    }
};

/// A struct is rebuilt from its template, with terms in place of the template's arguments.
template <template <class...> class Struct, class Members, class... Arguments>
struct StructParameter {
    using Leaves = typename Members::Leaves;

    template <int Slot, bool Member, class P>
    SURI_FN static constexpr auto term(P& point) {
        return Members::template build<Struct<MemberTerm<Arguments, P>...>, Slot>(point, typename Members::Indices{});
    }
};

} // namespace suri::detail
