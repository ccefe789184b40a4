// Software prefetching of the fields that a stencil reads and writes.
#pragma once

#include <suri/sweep/binding.hpp>

namespace suri::detail {

/// Returns the read of `slot` that touches a new row first as the sweep advances. The result's `slot` is -1 if the slot
/// is never read.
template <class S>
constexpr Read leading_read(int slot) {
    Read leader;
    for (int i = 0; i < footprint_of<S>.count; ++i) {
        auto const& read = footprint_of<S>.reads[i];
        if (read.slot == slot && (leader.slot < 0 || read.z > leader.z || (read.z == leader.z && read.y > leader.y)))
            leader = read;
    }
    return leader;
}

template <class S, int Slot>
SURI_FN void prefetch_input([[maybe_unused]] Binding<S> const& binding, [[maybe_unused]] Vec<3> const& at,
                            [[maybe_unused]] int bytes_ahead) {
    using Leaf = typename S::template Leaf<Slot>;
    if constexpr (Leaf::role == Role::field && spans_all(Leaf::location)) {
        using Element = typename Leaf::Element;
        if constexpr (constexpr Read leader = leading_read<S>(Slot); leader.slot >= 0) {
            constexpr int y = leader.y;
            constexpr int z = leader.z;
            prefetch(static_cast<Element const*>(binding.inputs[Slot]) +
                         binding.template offset<Leaf>(Slot, at[0], at[1] + y, at[2] + z),
                     bytes_ahead);
        }
        if constexpr (Binding<S>::template evolves<Slot>)
            prefetch(static_cast<Element const*>(binding.outputs[Binding<S>::template output<Slot>].data) +
                         binding.template offset<Leaf>(Slot, at[0], at[1], at[2]),
                     bytes_ahead);
    }
}

/// Prefetches, for each field, the memory that the point `at` is the first to read, or the memory `bytes_ahead` of
/// that.
template <class S>
SURI_FN void prefetch_inputs(Binding<S> const& binding, Vec<3> const& at, int bytes_ahead = 0) {
    [&]<int... Slot>(std::integer_sequence<int, Slot...>)
        SURI_ALWAYS_INLINE { (prefetch_input<S, Slot>(binding, at, bytes_ahead), ...); }(typename S::Slots{});
}

template <class S, int Slot>
SURI_FN void prefetch_output([[maybe_unused]] Binding<S> const& binding, [[maybe_unused]] Vec<3> const& at,
                             [[maybe_unused]] int bytes_ahead) {
    using Leaf = typename S::template Leaf<Slot>;
    if constexpr (Leaf::role == Role::field && Binding<S>::template writes<Slot> &&
                  !Binding<S>::template evolves<Slot> && !contains(footprint_of<S>.read_in_place(), Slot))
        prefetch(static_cast<typename Leaf::Element const*>(binding.outputs[Binding<S>::template output<Slot>].data) +
                     binding.template offset<Leaf>(Slot, at[0], at[1], at[2]),
                 bytes_ahead);
}

/// Does the same for the results that `prefetch_inputs` leaves out. An ordinary store has to load its cache line too.
template <class S>
SURI_FN void prefetch_outputs(Binding<S> const& binding, Vec<3> const& at, int bytes_ahead) {
    [&]<int... Slot>(std::integer_sequence<int, Slot...>)
        SURI_ALWAYS_INLINE { (prefetch_output<S, Slot>(binding, at, bytes_ahead), ...); }(typename S::Slots{});
}

} // namespace suri::detail
