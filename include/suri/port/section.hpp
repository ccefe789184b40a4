// Sets of addresses with constant strides, such as a section of a Fortran array, and exact tests for their overlap.
#pragma once

#include <suri/core/box.hpp>

#include <cstdint>
#include <optional>

namespace suri::detail::port {

inline constexpr int max_rank = 7;

using Indices = Vec<max_rank>;

/// Returns the three numbers, followed by `padding`.
inline Indices on_all_axes(Vec<3> const& three, Index padding) {
    return {three[0], three[1], three[2], padding, padding, padding, padding};
}

/// Holds the elements at `address + dot(index, pitches)`, for all indices from 0 to below `extents`. Pitches are in
/// bytes, and may be zero or negative.
struct Section {
    Index address = 0;
    Index element_bytes = 1;
    Indices extents = Indices::all(1);
    Indices pitches{};

    static Section of_bytes(Index first, Index last);

    bool empty() const { return holds_nothing(extents); }
    /// These bound the addresses of all bytes. `last` is one past the end.
    Index first() const;
    Index last() const;
    bool is_contiguous() const;
    /// Says whether no two indices give the same element. It may miss some interleaved sections.
    bool is_one_to_one() const;
    /// Returns the same bytes as runs of `extents[0]` adjacent bytes, with positive pitches in rising order.
    Section as_runs() const;

    bool operator==(Section const&) const = default;
};

bool overlap(Section const& a, Section const& b);

/// Over all pairs of indices at which the sections share an element, returns an upper bound of the index in `a` less
/// the index in `b`, for each of the first three axes. Returns nothing if they share no element.
std::optional<Vec<3>> greatest_lead(Section const& a, Section const& b);

/// Rounds towards minus infinity. The divisor is positive.
inline Index floor_div(Index number, Index divisor) {
    return number / divisor - (number % divisor < 0 ? 1 : 0);
}

inline std::byte* pointer_to(Index address) {
    return reinterpret_cast<std::byte*>(address); // NOLINT(performance-no-int-to-ptr): Fortran owns the memory.
}

inline Index address_of(void const* pointer) {
    return static_cast<Index>(reinterpret_cast<std::intptr_t>(pointer));
}

/// Calls `visit` with the index and the address of each element, with the first axis fastest.
void for_elements(Section const& section, auto const& visit) {
    if (section.empty())
        return;
    Indices at;
    do
        visit(at, section.address + dot(at, section.pitches));
    while (advance(at, section.extents));
}

} // namespace suri::detail::port
