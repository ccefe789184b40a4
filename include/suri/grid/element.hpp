// The types of number that a field can hold, and how compiled code chooses among them at run time.
#pragma once

#include <suri/core/integer.hpp>

namespace suri {
namespace stencil {

/// A field can hold these types. The integers are for masks and labels.
template <class T>
concept FieldElement = Real<T> || std::same_as<T, std::int32_t> || std::same_as<T, std::uint8_t>;

} // namespace stencil

namespace detail {

enum class ElementType : std::uint8_t { float64, float32, int32, uint8 };

template <stencil::FieldElement T>
inline constexpr ElementType element_type = std::same_as<T, double>  ? ElementType::float64
                                            : std::same_as<T, float> ? ElementType::float32
                                            : sizeof(T) == 4         ? ElementType::int32
                                                                     : ElementType::uint8;

SURI_FN constexpr Index bytes_of(ElementType type) {
    return type == ElementType::float64 ? 8 : type == ElementType::uint8 ? 1 : 4;
}

/// Calls `visit` with a zero of the type.
template <class Visit>
SURI_FN auto with_element(ElementType type, Visit const& visit) {
    if (type == ElementType::float64)
        return visit(0.0);
    if (type == ElementType::float32)
        return visit(0.0F);
    if (type == ElementType::int32)
        return visit(std::int32_t{});
    return visit(std::uint8_t{});
}

SURI_FN double load_element(ElementType type, void const* data, Index offset) {
    return with_element(type,
                        [&]<class T>(T) SURI_ALWAYS_INLINE -> double { return static_cast<T const*>(data)[offset]; });
}

} // namespace detail
} // namespace suri
