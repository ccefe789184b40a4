#pragma once

#include <suri/stencil/next.hpp>

#include <boost/mp11/algorithm.hpp>

namespace suri::detail {

/// What the type of a stage's argument tells its stencil.
template <class T, stencil::Location L>
struct FieldParameter {
    using Element = T;

    template <int Argument, class P>
    SURI_FN static constexpr auto term(P& point) {
        return stencil::Term<P, L, node::Field<Argument>>(&point);
    }
};

struct NumberParameter {
    using Element = void;

    template <int Argument, class P>
    SURI_FN static constexpr auto term(P& point) {
        stencil::Term<P, anywhere, node::Uniform> number(&point);
        number.numbers[0] = point.template number<Argument>();
        return number;
    }
};

/// A functor and the kinds of its arguments: all that a sweep is compiled from. It names no backend.
template <class Functor, int Rank, class... Parameters>
struct Signature {
    static constexpr int rank = Rank;
    static constexpr int count = sizeof...(Parameters);
    using Arguments = std::make_integer_sequence<int, count>;

    /// The widest type among the fields.
    using Precision = std::conditional_t<(std::same_as<typename Parameters::Element, double> || ...), double, float>;

    /// `void` for a number.
    template <int Argument>
    using Element = boost::mp11::mp_at_c<boost::mp11::mp_list<typename Parameters::Element...>, std::size_t{Argument}>;

    template <class P, int... Argument>
    static constexpr bool accepts(std::integer_sequence<int, Argument...>) {
        return std::is_invocable_v<Functor const&,
                                   decltype(Parameters::template term<Argument>(std::declval<P&>()))...>;
    }

    template <class P, int... Argument>
    SURI_FN static constexpr void call(P& point, std::integer_sequence<int, Argument...>) {
        Functor{}(Parameters::template term<Argument>(point)...);
    }
};

} // namespace suri::detail
