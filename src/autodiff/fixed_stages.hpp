// The stages that go between derived ones and come from no expression: sums and the search for ties.
#pragma once

#include "stage_factory.hpp"

namespace suri::detail::autodiff {

/// The stage sets the scalar to the sum over a region of a field of doubles, and clears that region.
Shared<StageState> take_sum(StageFactory const& factory, FieldPart const& values, Shared<ScalarState> const& sum);

/// The stages find the greatest value in a region of a field of doubles, and count the points that have it.
Stages find_ties(StageFactory const& factory, FieldPart const& values, Shared<ScalarState> const& greatest,
                 Shared<ScalarState> const& count);

/// The stage sums a field of doubles exactly along the axes that a profile lacks, adds the sums to the profile, and
/// clears the field.
Shared<StageState> take_profile(Shared<FieldState> const& values, Shared<FieldState> const& profile);

/// Sets a scalar or a field to zero, ghosts included.
void clear(Quantity const& quantity);

inline FieldPart entire(Shared<FieldState> const& field) {
    return {field, field->all_points()};
}

} // namespace suri::detail::autodiff
