// Starts the exchanges that the solver and the transfers between grids make outside a step's plan.
#pragma once

#include <suri/run/halos/exchange.hpp>

namespace suri::detail {

/// Gives the grid room for the messages, and sends them. Returns nothing if the routes are empty.
inline std::optional<Exchange> start_exchange(Kernels const& kernels, GridState& grid, std::vector<Routes> const& all) {
    std::vector<Routes const*> routes;
    Index bytes = 0;
    for (auto const& each : all) {
        routes.push_back(&each);
        bytes += message_bytes(each);
    }
    if (bytes == 0)
        return {};
    provide_message_buffers(grid, bytes);
    return std::optional<Exchange>(std::in_place, kernels, grid, routes);
}

} // namespace suri::detail
