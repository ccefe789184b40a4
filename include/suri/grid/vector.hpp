// Vectors and symmetric tensors. Their components are fields on the host, and terms or values in a stencil. Each has a
// type of its own, since each may lie at another location.
#pragma once

#include <suri/core/concepts.hpp>
#include <suri/core/macros.hpp>

#include <utility>

namespace suri {
namespace stencil {

template <class... Components>
struct Vector;

/// A tensor is symmetric. Its components are the diagonal, and then the entries above the diagonal.
template <class... Components>
struct Tensor;

/// A letter of index notation. The namespace `letters` has six of them.
template <int Number>
struct Letter {
    static_assert(Number >= 0 && Number < 16, "letters are numbered from 0 to 15");
};

} // namespace stencil

namespace detail {

template <class First, class... Rest>
constexpr bool check_alike() {
    static_assert((std::same_as<First, Rest> && ...),
                  "[] needs components of one type and location; name one as .x, or take their values first, as V()");
    return true;
}

/// Inside the class `Tensor`, nvcc takes that name for the class itself and deduces no arguments, so this function does
/// it.
template <class... Components>
SURI_FN constexpr stencil::Tensor<Components...> tensor_of(Components const&... components) {
    return {components...};
}

} // namespace detail

// This operator gives index notation. <suri/stencil/indices.hpp> defines `indexed`.
#define SURI_INDEXED                                                                                                   \
    template <int First, int... Rest>                                                                                  \
    SURI_FN constexpr auto operator()(Letter<First> first, Letter<Rest>... rest) const {                               \
        return indexed(*this, first, rest...);                                                                         \
    }

namespace stencil {

template <class X>
struct Vector<X> {
    X x;

    SURI_FN constexpr X const& operator[](int /*axis*/) const { return x; }
    SURI_FN constexpr X& operator[](int /*axis*/) { return x; }

    SURI_INDEXED

    SURI_FN constexpr auto operator()(Integer auto... offsets) const {
        return Vector<decltype(x(offsets...))>{x(offsets...)};
    }
};

template <class X, class Y>
struct Vector<X, Y> {
    X x;
    Y y;

    SURI_FN constexpr X const& operator[](int axis) const {
        static_assert(detail::check_alike<X, Y>());
        return axis == 0 ? x : y;
    }

    SURI_FN constexpr X& operator[](int axis) { return const_cast<X&>(std::as_const(*this)[axis]); }

    SURI_INDEXED

    SURI_FN constexpr auto operator()(Integer auto... offsets) const {
        return Vector<decltype(x(offsets...)), decltype(y(offsets...))>{x(offsets...), y(offsets...)};
    }
};

template <class X, class Y, class Z>
struct Vector<X, Y, Z> {
    X x;
    Y y;
    Z z;

    SURI_FN constexpr X const& operator[](int axis) const {
        static_assert(detail::check_alike<X, Y, Z>());
        return axis == 0 ? x : axis == 1 ? y : z;
    }

    SURI_FN constexpr X& operator[](int axis) { return const_cast<X&>(std::as_const(*this)[axis]); }

    SURI_INDEXED

    SURI_FN constexpr auto operator()(Integer auto... offsets) const {
        return Vector<decltype(x(offsets...)), decltype(y(offsets...)), decltype(z(offsets...))>{
            x(offsets...), y(offsets...), z(offsets...)};
    }
};

template <class... Components>
SURI_GUIDE Vector(Components...) -> Vector<Components...>;

template <class... Components>
SURI_GUIDE Tensor(Components...) -> Tensor<Components...>;

template <class XX>
struct Tensor<XX> {
    XX xx;

    SURI_INDEXED

    SURI_FN constexpr auto operator()(Integer auto... offsets) const { return detail::tensor_of(xx(offsets...)); }
};

template <class XX, class YY, class XY>
struct Tensor<XX, YY, XY> {
    XX xx;
    YY yy;
    XY xy;

    SURI_INDEXED

    SURI_FN constexpr auto operator()(Integer auto... offsets) const {
        return detail::tensor_of(xx(offsets...), yy(offsets...), xy(offsets...));
    }
};

template <class XX, class YY, class ZZ, class XY, class XZ, class YZ>
struct Tensor<XX, YY, ZZ, XY, XZ, YZ> {
    XX xx;
    YY yy;
    ZZ zz;
    XY xy;
    XZ xz;
    YZ yz;

    SURI_INDEXED

    SURI_FN constexpr auto operator()(Integer auto... offsets) const {
        return detail::tensor_of(xx(offsets...), yy(offsets...), zz(offsets...), xy(offsets...), xz(offsets...),
                                 yz(offsets...));
    }
};

#undef SURI_INDEXED

} // namespace stencil

namespace detail {

/// Says how many components a type has, and makes a vector or tensor of the same kind from other components.
template <class X>
struct Compound {
    static constexpr int size = 0;
    using Kind = void;
};

template <class... Components>
struct Compound<stencil::Vector<Components...>> {
    static constexpr int size = sizeof...(Components);
    using Kind = stencil::Vector<>;

    template <class... Others>
    SURI_FN static constexpr auto make(Others const&... others) {
        return stencil::Vector<Others...>{others...};
    }
};

template <class... Components>
struct Compound<stencil::Tensor<Components...>> {
    static constexpr int size = sizeof...(Components);
    using Kind = stencil::Tensor<>;

    template <class... Others>
    SURI_FN static constexpr auto make(Others const&... others) {
        return stencil::Tensor<Others...>{others...};
    }
};

template <class X>
concept AnyVector = std::same_as<typename Compound<X>::Kind, stencil::Vector<>>;

template <class X>
concept AnyTensor = std::same_as<typename Compound<X>::Kind, stencil::Tensor<>>;

template <class X>
concept AnyCompound = Compound<X>::size != 0;

/// Returns component `Nth`, or `x` itself if it has no components.
template <int Nth, class X>
SURI_FN constexpr auto const& component(X const& x) {
    if constexpr (!AnyCompound<X>)
        return x;
    else if constexpr (AnyVector<X> && Nth == 0)
        return x.x;
    else if constexpr (AnyVector<X> && Nth == 1)
        return x.y;
    else if constexpr (AnyVector<X>)
        return x.z;
    else if constexpr (Nth == 0)
        return x.xx;
    else if constexpr (Nth == 1)
        return x.yy;
    else if constexpr (Nth == 2 && Compound<X>::size == 6)
        return x.zz;
    else if constexpr (Nth <= 3)
        return x.xy;
    else if constexpr (Nth == 4)
        return x.xz;
    else
        return x.yz;
}

template <class X, class... Rest>
struct FirstCompound : std::conditional_t<AnyCompound<X>, std::type_identity<X>, FirstCompound<Rest..., void>> {};

template <class Function, class... Xs>
SURI_FN constexpr auto each(Xs const&... xs);

template <class Function, int Nth, class... Xs>
SURI_FN constexpr auto each_at(Xs const&... xs) {
    return each<Function>(component<Nth>(xs)...);
}

template <class Function, class Result, int... Nth, class... Xs>
SURI_FN constexpr auto each_of(std::integer_sequence<int, Nth...>, Xs const&... xs) {
    static_assert(((!AnyCompound<Xs> || (Compound<Xs>::size == Result::size &&
                                         std::same_as<typename Compound<Xs>::Kind, typename Result::Kind>)) &&
                   ...),
                  "vectors and tensors combine component by component, so they need the same shape; for a product, "
                  "write dot(a, b)");
    return Result::make(each_at<Function, Nth>(xs...)...);
}

/// Applies `Function::of` to matching components. An argument without components is passed to every call.
template <class Function, class... Xs>
SURI_FN constexpr auto each(Xs const&... xs) {
    if constexpr ((AnyCompound<Xs> || ...)) {
        using Result = Compound<typename FirstCompound<Xs...>::type>;
        return each_of<Function, Result>(std::make_integer_sequence<int, Result::size>{}, xs...);
    } else {
        return Function::of(xs...);
    }
}

} // namespace detail
} // namespace suri
