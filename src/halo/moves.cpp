// Applies a move on the host, row by row.
#include <suri/halo/moves.hpp>

#include <cstring>

namespace suri::detail {
namespace {

/// `use(to, from)` gets the start of each row.
template <class T>
void for_rows(Move const move, Index first, Index last, auto const& use) {
    Index const rows = move.extents[1];
    for (Index z = first / rows; z * rows < last; ++z) {
        T* const to = static_cast<T*>(move.to) + z * move.to_pitches[1];
        T const* const from = static_cast<T const*>(move.from) + z * move.from_pitches[1];
        Index const end = lesser(last - z * rows, rows);
        for (Index y = greater(first - z * rows, 0); y < end; ++y)
            use(to + y * move.to_pitches[0], from + y * move.from_pitches[0]);
    }
}

/// The rows of a halo across x are so short that a call to `memcpy` would cost more than the copy.
template <class T, std::size_t Length = 1>
void copy_rows(Move const& move, Index first, Index last) {
    auto const length = static_cast<std::size_t>(move.extents[0]);
    if constexpr (Length > 4)
        for_rows<T>(move, first, last, [=](T* to, T const* from) { std::memcpy(to, from, length * sizeof(T)); });
    else if (length == Length)
        for_rows<T>(move, first, last, [](T* to, T const* from) { std::memcpy(to, from, Length * sizeof(T)); });
    else
        copy_rows<T, Length + 1>(move, first, last);
}

} // namespace

void apply_rows(Move const& move, Index part, Index parts) {
    Index const rows = move.extents[1] * move.extents[2];
    Index const first = rows * part / parts;
    Index const last = rows * (part + 1) / parts;
    if (first == last)
        return;
    with_element(move.type, [&]<class T>(T) {
        if (move.kind == Move::Kind::copy)
            return copy_rows<T>(move, first, last);
        for_rows<T>(move, first, last, [&](T* to, T const* from) {
            for (Index x = 0; x < move.extents[0]; ++x)
                move.apply(to[x], from[x]);
        });
    });
}

} // namespace suri::detail
