#pragma once

#include <suri/stencil/binding.hpp>

namespace suri::detail {

/// Among the reads of `argument`, the one that meets a row first; its `argument` is -1 if there is none.
template <class S>
constexpr Read leading_read(int argument) {
    Read leader;
    for (auto const& read : footprint_of<S>.reads) {
        auto const [x, y, z] = read.offset;
        if (read.argument == argument &&
            (leader.argument < 0 || z > leader.offset[2] || (z == leader.offset[2] && y > leader.offset[1])))
            leader = read;
    }
    return leader;
}

template <class S, int A>
SURI_FN void prefetch_input([[maybe_unused]] Binding<S> const& binding, [[maybe_unused]] Vec<3> const& at,
                            [[maybe_unused]] int bytes_ahead) {
    if constexpr (constexpr Read leader = leading_read<S>(A); leader.argument >= 0) {
        constexpr int y = leader.offset[1];
        constexpr int z = leader.offset[2];
        auto const* const input = static_cast<typename S::template Element<A> const*>(binding.inputs[A]);
        prefetch(input + binding.template offset<A>(at[0], at[1] + y, at[2] + z), bytes_ahead);
    }
}

/// Asks for what the point `at` is the first to read of each field, or for the memory `bytes_ahead` of that.
template <class S>
SURI_FN void prefetch_inputs(Binding<S> const& binding, Vec<3> const& at, int bytes_ahead = 0) {
    [&]<int... A>(std::integer_sequence<int, A...>)
        SURI_ALWAYS_INLINE { (prefetch_input<S, A>(binding, at, bytes_ahead), ...); }(typename S::Arguments{});
}

} // namespace suri::detail
