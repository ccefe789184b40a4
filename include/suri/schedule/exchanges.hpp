// Adds the halo exchanges to the plan of a grid that several ranks share.
#pragma once

#include <suri/schedule/plan.hpp>

namespace suri::detail {

/// Gives each stage its routes and its interior. It also gives the plan the halo, the size of messages and the
/// description that go with them.
void plan_exchanges(Plan& plan);

/// Returns whether this rank has to send or receive anything along the routes, given the keys of the accesses whose
/// halos are `fresh`. The caller must then do so, since this adds the routes' keys to `fresh`.
bool claim_if_stale(std::vector<std::uint64_t>& fresh, Routes const& routes);

/// Returns the bytes that a segment takes in a message.
Index padded_bytes(FieldState const& field, Segment const& segment);

/// Returns the bytes of all that is sent and received along the routes.
Index message_bytes(Routes const& routes);

/// Counts what this rank sends before a stage.
struct Traffic {
    std::vector<FieldState const*> fields{};
    int messages = 0;
    Index bytes = 0;
};

/// Returns the traffic of each stage in a step that follows another step. Fields that the step does not write have
/// arrived by then.
std::vector<Traffic> steady_traffic(Plan const& plan);

} // namespace suri::detail
