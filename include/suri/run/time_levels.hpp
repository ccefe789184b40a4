// Passes values on from one time level to the next, with no copy.
#pragma once

#include <suri/run/step.hpp>

namespace suri {
namespace detail {

/// Throws unless the fields differ from each other, and have the same points.
Shared<StageState> make_rotation(std::vector<FieldPart> const& fields);

} // namespace detail

namespace stencil {

/// Makes a stage that gives each field the values of the next, and the last field those of the first, as in
/// `rotate_levels(old, now, later)`. The fields keep their names and their boundary conditions.
template <FieldElement T, int N, Backend Acc, Location L, std::derived_from<Field<T, N, Acc, L>>... Rest>
    requires(sizeof...(Rest) > 0)
Stage<Acc> rotate_levels(Field<T, N, Acc, L> const& first, Rest const&... rest) {
    return Stage<Acc>(detail::make_rotation({detail::state_of(first), detail::state_of(rest)...}));
}

/// Takes the levels from a container such as a `std::array`, with the oldest first.
template <class Levels, class Level = std::remove_cvref_t<detail::ItemOf<Levels>>>
    requires requires(Level level) { rotate_levels(level, level); }
auto rotate_levels(Levels const& levels) {
    std::vector<detail::FieldPart> fields;
    fields.reserve(levels.size());
    for (auto const& level : levels)
        fields.push_back(detail::state_of(level));
    return decltype(rotate_levels(Level(), Level()))(detail::make_rotation(fields));
}

} // namespace stencil
} // namespace suri
