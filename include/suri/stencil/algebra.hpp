// Linear algebra on vectors and tensors of terms or values. A matrix is a vector of its rows.
#pragma once

#include <suri/stencil/functions.hpp>

namespace suri {
namespace detail {

/// This is the number of components of a vector, or of rows of a matrix or a tensor.
template <class X>
inline constexpr int dimension_of = AnyTensor<X> ? (Compound<X>::size == 6   ? 3
                                                    : Compound<X>::size == 3 ? 2
                                                                             : 1)
                                                 : Compound<X>::size;

template <class X>
using RowsOf = std::make_integer_sequence<int, dimension_of<X>>;

template <class X>
using FirstComponent = std::remove_cvref_t<decltype(component<0>(std::declval<X>()))>;

template <class X>
concept Square = Operands<X> && (AnyTensor<X> || (AnyVector<X> && dimension_of<FirstComponent<X>> == dimension_of<X>));

template <class X>
concept VectorOperand = Operands<X> && AnyVector<X>;

template <int Row, int Column, class M>
SURI_FN constexpr auto const& entry(M const& m) {
    if constexpr (AnyTensor<M>)
        return component < Row == Column ? Row : dimension_of<M> + Row + Column - 1 > (m);
    else
        return component<Column>(component<Row>(m));
}

template <int Row, class M, int... Column>
SURI_FN constexpr auto row(M const& m, std::integer_sequence<int, Column...>) {
    return stencil::Vector<std::remove_cvref_t<decltype(entry<Row, Column>(m))>...>{entry<Row, Column>(m)...};
}

/// Returns `sum + a * b`. Terms fuse the product by themselves, but values need `mul_add`.
template <class A, class B, class Sum>
SURI_FN constexpr auto add_product(A const& a, B const& b, Sum const& sum) {
    if constexpr (is_term<decltype(a * b + sum)>)
        return sum + a * b;
    else
        return mul_add(a, b, sum);
}

template <class A, class B>
SURI_FN constexpr auto inner_product(A const& a, B const& b) {
    if constexpr (dimension_of<A> == 1)
        return a.x * b.x;
    else if constexpr (dimension_of<A> == 2)
        return add_product(a.y, b.y, a.x * b.x);
    else
        return add_product(a.z, b.z, add_product(a.y, b.y, a.x * b.x));
}

template <class M, class V, int... Row>
SURI_FN constexpr auto times_vector(M const& m, V const& v, std::integer_sequence<int, Row...> axes) {
    return stencil::Vector{inner_product(row<Row>(m, axes), v)...};
}

template <class M, int... Row>
SURI_FN constexpr auto diagonal(M const& m, std::integer_sequence<int, Row...>) {
    return stencil::Vector{entry<Row, Row>(m)...};
}

template <int Row, int Column, class M>
SURI_FN constexpr auto symmetric_entry(M const& m) {
    return 0.5 * (entry<Row, Column>(m) + entry<Column, Row>(m));
}

} // namespace detail

namespace stencil {

/// Returns the scalar product of two vectors, or a matrix or tensor times a vector.
template <detail::Operands A, detail::VectorOperand B>
    requires(detail::dimension_of<A> == detail::dimension_of<B>)
SURI_FN constexpr auto dot(A const& a, B const& b) {
    if constexpr (detail::Square<A>)
        return detail::times_vector(a, b, detail::RowsOf<A>{});
    else
        return detail::inner_product(a, b);
}

/// Returns the vector product. In two dimensions, it returns only the z component.
template <detail::VectorOperand A, detail::VectorOperand B>
    requires(detail::dimension_of<A> == detail::dimension_of<B> && detail::dimension_of<A> >= 2)
SURI_FN constexpr auto cross(A const& a, B const& b) {
    if constexpr (detail::dimension_of<A> == 2)
        return a.x * b.y - a.y * b.x;
    else
        return Vector{a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

template <detail::Square M>
SURI_FN constexpr auto diagonal(M const& m) {
    return detail::diagonal(m, detail::RowsOf<M>{});
}

template <detail::Square M>
SURI_FN constexpr auto trace(M const& m) {
    auto const d = diagonal(m);
    if constexpr (detail::dimension_of<M> == 1)
        return d.x;
    else if constexpr (detail::dimension_of<M> == 2)
        return d.x + d.y;
    else
        return d.x + d.y + d.z;
}

/// Returns half the sum of a matrix and its transpose, as a `Tensor`.
template <detail::Square M>
SURI_FN constexpr auto symmetric(M const& m) {
    using detail::symmetric_entry;
    auto const d = diagonal(m);
    if constexpr (detail::dimension_of<M> == 1)
        return Tensor{d.x};
    else if constexpr (detail::dimension_of<M> == 2)
        return Tensor{d.x, d.y, symmetric_entry<0, 1>(m)};
    else
        return Tensor{d.x, d.y, d.z, symmetric_entry<0, 1>(m), symmetric_entry<0, 2>(m), symmetric_entry<1, 2>(m)};
}

/// Returns the tensor plus `x` times the identity.
template <detail::AnyTensor T, class X>
    requires(detail::Operands<T, X> && !detail::AnyCompound<X>)
SURI_FN constexpr auto add_diagonal(T const& t, X x) {
    if constexpr (detail::dimension_of<T> == 1)
        return Tensor{t.xx + x};
    else if constexpr (detail::dimension_of<T> == 2)
        return Tensor{t.xx + x, t.yy + x, t.xy};
    else
        return Tensor{t.xx + x, t.yy + x, t.zz + x, t.xy, t.xz, t.yz};
}

/// Returns the tensor of cofactors, which is the inverse times the determinant.
template <detail::AnyTensor T>
    requires(detail::Operands<T> && detail::dimension_of<T> >= 2)
SURI_FN constexpr auto adjugate(T const& t) {
    if constexpr (detail::dimension_of<T> == 2)
        return Tensor{t.yy, t.xx, -t.xy};
    else
        return Tensor{t.yy * t.zz - t.yz * t.yz, t.xx * t.zz - t.xz * t.xz, t.xx * t.yy - t.xy * t.xy,
                      t.xz * t.yz - t.xy * t.zz, t.xy * t.yz - t.xz * t.yy, t.xy * t.xz - t.xx * t.yz};
}

template <detail::AnyTensor T>
    requires(detail::Operands<T> && detail::dimension_of<T> >= 2)
SURI_FN constexpr auto determinant(T const& t) {
    return dot(detail::row<0>(t, detail::RowsOf<T>{}), detail::row<0>(adjugate(t), detail::RowsOf<T>{}));
}

template <detail::AnyTensor T>
    requires(detail::Operands<T> && detail::dimension_of<T> >= 2)
SURI_FN constexpr auto inverse(T const& t) {
    return adjugate(t) * (1 / determinant(t));
}

/// Returns a : b, the sum of the products of corresponding entries.
template <detail::AnyTensor A, detail::AnyTensor B>
    requires(detail::Operands<A, B> && detail::dimension_of<A> == detail::dimension_of<B>)
SURI_FN constexpr auto contract(A const& a, B const& b) {
    auto const on_diagonal = dot(diagonal(a), diagonal(b));
    if constexpr (detail::dimension_of<A> == 1)
        return on_diagonal;
    else if constexpr (detail::dimension_of<A> == 2)
        return on_diagonal + 2 * a.xy * b.xy;
    else
        return on_diagonal + 2 * dot(Vector{a.xy, a.xz, a.yz}, Vector{b.xy, b.xz, b.yz});
}

} // namespace stencil
} // namespace suri
