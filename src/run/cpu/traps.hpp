// A sweep computes more than it keeps: the lanes beyond a row's end, both sides of a `select`, and every output
// wherever any is written. None of that may trap. So if the thread traps floating-point exceptions, they are held back
// while a box is computed, and raised afterwards only if a result that is kept shows one.
#pragma once

#include <suri/core/float_mode.hpp>
#include <suri/sweep/sites.hpp>

#include <functional>

namespace suri::detail {

/// Calls `sweep`, which computes the stage's points in `box`, stored `shift` away. `sweep` returns whether all that
/// went into the stage's reductions was finite.
void sweep_with_held_traps(StageState const& stage, Box<3> const& box, Vec<3> const& shift,
                           std::function<bool()> const& sweep);

/// Evaluates a formula on the calling thread, and holds traps back in the same way.
void evaluate_with_held_traps(StageState const& formula, SiteArgument const* slots, Sites const& sites);

} // namespace suri::detail
