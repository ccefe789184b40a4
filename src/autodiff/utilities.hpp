// The fixed stages that go between derived ones.
#pragma once

#include "emit.hpp"

namespace suri::detail::autodiff {

/// Sets the scalar to the sum over a region of a field of doubles, and clears that region.
Shared<StageState> take_sum(Target const& target, FieldPart const& values, Shared<ScalarState> const& sum);

/// Finds the greatest of a region of a field of doubles, and how many points have it.
Stages find_ties(Target const& target, FieldPart const& values, Shared<ScalarState> const& greatest,
                 Shared<ScalarState> const& count);

/// Adds to a profile the exact sums of a whole field of doubles along the axes that it lacks, and clears that field.
Shared<StageState> take_profile(Shared<FieldState> const& values, Shared<FieldState> const& profile);

/// The two must have one location and type.
Shared<StageState> swap_values(Shared<FieldState> const& a, Shared<FieldState> const& b);

/// Also its ghosts.
void clear(Quantity const& quantity);

inline FieldPart whole(Shared<FieldState> const& field) {
    return {field, {{}, field->points()}};
}

} // namespace suri::detail::autodiff
