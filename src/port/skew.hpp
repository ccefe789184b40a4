// Plans time skewing for a list of calls. Each call covers its box with the same tiles as the others, shifted so that
// whatever it uses in a tile is ready, and so that it overwrites nothing that an earlier call still needs.
#pragma once

#include <suri/port/call.hpp>
#include <suri/run/cpu/pipeline.hpp>
#include <suri/runtime/backend.hpp>

namespace suri::detail::port {

struct SkewedPass {
    Box<3> part(Vec<3> const& tile, std::size_t call) const {
        auto const lo = origin + tile * size - lags[call];
        return {lo, lo + size};
    }

    std::vector<Vec<3>> lags; ///< There is one for each call of the pass. Without any, the first call is a pass alone.
    Vec<3> origin;
    Vec<3> size;
    TileColumns columns{};
};

/// Takes as many calls from the front as share their data in cache.
SkewedPass plan_pass(std::span<Call const> calls, DeviceProperties const& device);

/// Returns the bytes that the call reads and writes.
Index bytes_of(Call const& call);

} // namespace suri::detail::port
