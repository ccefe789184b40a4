// The compile-time description of a stage, from which its footprint and its sweeps are made.
#pragma once

#include <suri/analysis/point_concept.hpp>

namespace suri::detail {

template <class Leaves>
struct RoleCounts;

template <class... Leaves>
struct RoleCounts<mp::mp_list<Leaves...>> {
    template <Role R>
    static constexpr int count = (int{Leaves::role == R} + ... + 0);

    template <class T>
    static constexpr bool holds = (std::same_as<typename Leaves::Element, T> || ...);

    static constexpr bool has_own_pitches = (Leaves::has_own_pitches || ...);
};

/// Combines a functor with the parameters of its arguments. A sweep is compiled from this alone. It names no backend.
template <class Functor, int Rank, class... Parameters>
struct Signature {
    using List = ParameterList<Parameters...>;
    using Leaves = typename List::Leaves;
    static constexpr int rank = Rank;
    static constexpr int count = mp::mp_size<Leaves>::value;
    using Slots = std::make_integer_sequence<int, count>;

    template <int Slot>
    using Leaf = mp::mp_at_c<Leaves, std::size_t{Slot}>;

    template <Role R>
    static constexpr int having = RoleCounts<Leaves>::template count<R>;

    static constexpr bool has_own_pitches = RoleCounts<Leaves>::has_own_pitches;

    static constexpr int stretched_axes = 0;
    static constexpr MetricSlots<0> metrics() { return {}; }

    /// This is the narrowest real type that holds the values of all the fields.
    using Precision =
        std::conditional_t<RoleCounts<Leaves>::template holds<float> && !RoleCounts<Leaves>::template holds<double> &&
                               !RoleCounts<Leaves>::template holds<std::int32_t>,
                           float, double>;

    /// Loop invariants have this type until they meet a field. A float would be too coarse for times and indices.
    using Invariant = std::conditional_t<having<Role::time> + having<Role::index> + having<Role::step_number> != 0,
                                         double, Precision>;

    template <StencilPoint P>
    SURI_FN static constexpr void call(P& point) {
        call(point, typename List::Indices{});
    }

private:
    template <class P, int... Nth>
    SURI_FN static constexpr void call(P& point, std::integer_sequence<int, Nth...>) {
        Functor{}(Parameters::template term<List::template offset<Nth>, false>(point)...);
    }
};

/// Describes the same stage on a grid that is stretched along these axes. Its metrics are not known yet.
template <class S, int Axes>
struct OnStretched : S {
    static constexpr int stretched_axes = Axes;
    static constexpr MetricSlots<Axes> metrics() { return {.first = S::count}; }
};

template <class S, int Axes>
using OnAxes = std::conditional_t<Axes == 0, S, OnStretched<S, Axes>>;

/// Computes the same stage in double, for a grid whose coordinates a float cannot tell apart.
template <class S>
struct InDouble : S {
    using Precision = double;
    using Invariant = double;
};

/// Turns a functor that returns its result into a stencil that writes the result.
template <class Functor>
struct Returning {
    template <class Result, class... Args>
        requires std::invocable<Functor const&, Args const&...>
    SURI_FN constexpr void operator()(Result const& result, Args const&... args) const {
        static_assert(!std::is_void_v<decltype(Functor{}(args...))>,
                      "this functor must return its result; declare it `auto`, and write `return`");
        stencil::next(result) = Functor{}(args...);
    }
};

} // namespace suri::detail
