// Moves are copies and sums of boxes, many to a launch. They pack a halo, unpack it, and add it to its owners.
#pragma once

#include <suri/grid/field_state.hpp>
#include <suri/kernel/elements.hpp>
#include <suri/runtime/launch.hpp>

namespace suri::detail {

struct Move {
    enum class Kind : std::uint8_t { copy, add, subtract, zero };

    /// Both views are as `FieldState::bytes` gives them.
    static Move of(Kind kind, ElementType type, View<std::byte, 3> const& to, View<std::byte, 3> const& from) {
        return {to.data(),
                from.data(),
                to.extents(),
                {to.pitches()[1], to.pitches()[2]},
                {from.pitches()[1], from.pitches()[2]},
                type,
                kind};
    }

    template <class T>
    SURI_FN void apply(T& target, T const& source) const {
        target = kind == Kind::copy   ? source
                 : kind == Kind::zero ? T{}
                                      : static_cast<T>(kind == Kind::add ? target + source : target - source);
    }

    void* to;
    void const* from;
    Vec<3> extents;
    Index to_pitches[2];
    Index from_pitches[2];
    ElementType type;
    Kind kind;
};

/// Holds as many moves as fit among a kernel's arguments. They run at once, so none may write what another touches.
struct MoveList {
    static constexpr int capacity = 48;
    Move moves[capacity];
};

/// Each move gets a row of blocks.
struct ApplyMoves {
    template <Accelerator A>
    SURI_FN void operator()(A const& acc, MoveList const& list, int count) const {
        auto const first = index<Grid, Threads>(acc);
        auto const stride = extent<Grid, Threads>(acc);
        for (Index which = first[1]; which < count; which += stride[1]) {
            Move const& move = list.moves[which];
            for (Index number = first[0]; number < product(move.extents); number += stride[0]) {
                auto const at = unflatten(number, move.extents);
                Index const to = at[0] + at[1] * move.to_pitches[0] + at[2] * move.to_pitches[1];
                Index const from = at[0] + at[1] * move.from_pitches[0] + at[2] * move.from_pitches[1];
                with_element(move.type, [&]<class T>(T) SURI_ALWAYS_INLINE {
                    move.apply(static_cast<T*>(move.to)[to], static_cast<T const*>(move.from)[from]);
                });
            }
        }
    }
};

template <Backend Acc>
void launch_moves(GridState const& grid, WorkDiv<2> const& work, MoveList const& list, int count) {
    launch(queue_of<Acc>(grid), work, ApplyMoves{}, list, count);
}

/// Applies a move on the host. If `parts` threads share its rows, the caller is thread `part`.
void apply_rows(Move const& move, Index part = 0, Index parts = 1);

inline void copy_on_host(ElementType type, View<std::byte, 3> const& to, View<std::byte, 3> const& from) {
    apply_rows(Move::of(Move::Kind::copy, type, to, from));
}

} // namespace suri::detail
