// A kernel with a thread for each element begins with a test such as `if (i < nx && j < ny)`. A vectorised loop would
// have to mask all its accesses with that test. But the test is known to hold where the position lies well inside the
// sizes that the kernel is given, and there the compiler can drop it. This header guesses which arguments are those
// sizes. A wrong guess only leaves the test in place.
#pragma once

#include <suri/kernel/view.hpp>

namespace suri::detail::cpu {

template <class Arg>
inline constexpr bool may_be_size = Integer<Arg> && sizeof(Arg) >= sizeof(int);

template <int N, class Arg>
inline constexpr bool has_extents = false;

template <int N, class T, class Idx>
inline constexpr bool has_extents<N, View<T, N, Idx>> = may_be_size<Idx>;

template <int N, Integer J>
inline constexpr bool has_extents<N, Vec<N, J>> = may_be_size<J>;

template <int N, class... Args>
inline constexpr bool has_likely_bounds = ((may_be_size<Args> || has_extents<N, Args>) || ...);

template <class Arg>
inline SURI_ALWAYS_INLINE auto extents_of(Arg const& arg) {
    if constexpr (requires { arg.extents(); })
        return arg.extents();
    else
        return arg;
}

/// Returns the likely size along x: the first integer among the arguments, or else the first extents.
template <int N, class First, class... Rest>
inline SURI_ALWAYS_INLINE auto likely_size(First const& first, Rest const&... rest) {
    if constexpr (may_be_size<First>)
        return first;
    else if constexpr ((may_be_size<Rest> || ...) || !has_extents<N, First>)
        return likely_size<N>(rest...);
    else
        return extents_of(first)[0];
}

/// The compiler drops a kernel's test only if it has seen the same comparison, in the same types.
template <class Idx, class Size>
inline SURI_ALWAYS_INLINE bool is_well_inside(Idx position, Size size) {
    using Wide = std::conditional_t<(sizeof(Size) < sizeof(Idx)), Idx, Size>;
    auto const narrow = static_cast<Size>(position);
    auto const wide = static_cast<Wide>(position);
    return position > 0 && narrow > 0 && narrow < size && narrow < size - 1 && wide < static_cast<Wide>(size) &&
           wide < static_cast<Wide>(size - 1) && wide < static_cast<Wide>(size) - 1;
}

/// Returns whether a row lies well inside the likely sizes of the axes after x. The second integer among the arguments
/// is taken for the size along y, and so on. Without integers, all extents count, and they must agree with `size` along
/// x.
template <int N, class Idx, class Size, class... Args>
inline SURI_ALWAYS_INLINE bool is_in_likely_bounds(Vec<N, Idx> const& row, [[maybe_unused]] Size size,
                                                   Args const&... args) {
    constexpr int sizes = (0 + ... + int{may_be_size<Args>});
    int number = -1;
    auto const holds = [&]<class Arg>(Arg const& arg) SURI_ALWAYS_INLINE {
        auto const along = [&](int axis) SURI_ALWAYS_INLINE {
            if constexpr (may_be_size<Arg>)
                return axis >= N || number != lesser(axis, sizes - 1) || is_well_inside(row[axis % N], arg);
            else if constexpr (sizes == 0 && has_extents<N, Arg>)
                return static_cast<Size>(extents_of(arg)[0]) == size &&
                       (axis >= N || is_well_inside(row[axis % N], extents_of(arg)[axis % N]));
            else
                return true;
        };
        number += int{may_be_size<Arg>};
        return along(1) && along(2);
    };
    return (holds(args) && ...);
}

} // namespace suri::detail::cpu
