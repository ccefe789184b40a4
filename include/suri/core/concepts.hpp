#pragma once

#include <concepts>
#include <type_traits>

namespace suri {

/// This admits every integer type but `bool`, which does not count anything.
template <class T>
concept Integer = std::integral<T> && !std::same_as<T, bool>;

/// These are the two floating-point types that every backend has.
template <class T>
concept Real = std::same_as<T, float> || std::same_as<T, double>;

template <class T>
concept Number = Integer<T> || std::floating_point<T>;

namespace detail {

/// Says whether a value of the type can be NaN, and so differ from itself.
template <class T>
inline constexpr bool has_nan = std::floating_point<T>;

} // namespace detail

/// Specialise this as true for a type whose bytes are all there is to it, although it is not trivially copyable. Suri
/// then copies it byte by byte, and runs neither its constructors nor its destructor in a buffer.
template <class T>
inline constexpr bool enable_bitwise = false;

/// A value of such a type can be copied to a device byte by byte.
template <class T>
concept Bitwise = std::is_trivially_copyable_v<T> || enable_bitwise<std::remove_cv_t<std::remove_all_extents_t<T>>>;

} // namespace suri
