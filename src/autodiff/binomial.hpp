// Binomial checkpointing, which tells a gradient where to keep states so that the fewest steps are repeated.
#pragma once

#include <suri/core/integer.hpp>

namespace suri::detail::autodiff {

/// Returns how many steps to take from a kept state before keeping the next. There are `steps` > 1 to reverse, and room
/// for `states`, which includes the kept one.
inline Index steps_to_next_state(Index steps, Index states) {
    if (states == 1)
        return steps - 1;
    states = lesser(states, steps);
    // With r repeats, s states serve (s + r)! / (s! r!) steps.
    Index served = 1;
    Index one_repeat_less = 0;
    Index two_repeats_less = 0;
    for (Index repeats = 1; served < steps; ++repeats) {
        two_repeats_less = std::exchange(one_repeat_less, served);
        served = served * (states + repeats) / repeats;
    }
    Index const with_one_state_less = served - one_repeat_less;
    return greater(greater(two_repeats_less, 1), steps - with_one_state_less);
}

} // namespace suri::detail::autodiff
