// The part of a plan that a grid on several ranks adds.
#pragma once

#include <suri/schedule/plan.hpp>

namespace suri::detail {

/// Gives each stage its routes and its core, and the plan the halo, the buffers and the description that go with them.
void plan_exchanges(Plan& plan);

/// Whether halos that serve the reaches with the keys `fresh` serve these too.
bool serves(std::vector<std::uint64_t> const& fresh, Routes const& routes);

/// Adds their keys to `fresh`.
void mark_fresh(std::vector<std::uint64_t>& fresh, Routes const& routes);

/// A segment's room in a message.
Index padded_bytes(FieldState const& field, Segment const& segment);

/// The room for all that is sent and received.
Index message_bytes(Routes const& routes);

/// What this rank sends before a stage.
struct Traffic {
    std::vector<FieldState const*> fields{};
    int messages = 0;
    Index bytes = 0;
};

/// For each stage, in a step that follows another. Fields that the step does not write have arrived by then.
std::vector<Traffic> steady_traffic(Plan const& plan);

} // namespace suri::detail
