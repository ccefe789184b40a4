#pragma once

#include <concepts>
#include <type_traits>

namespace suri {

/// An integer that counts something; `bool` does not.
template <class T>
concept Integer = std::integral<T> && !std::same_as<T, bool>;

/// The two floating-point types that every backend has.
template <class T>
concept Real = std::same_as<T, float> || std::same_as<T, double>;

template <class T>
concept Number = Integer<T> || std::floating_point<T>;

/// Survives being copied to a device byte by byte.
template <class T>
concept Bitwise = std::is_trivially_copyable_v<T>;

} // namespace suri
