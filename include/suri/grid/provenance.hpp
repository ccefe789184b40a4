// How a field or a scalar has come by its values, which a restart needs to know. It is the same on all ranks.
#pragma once

#include <suri/grid/grid_state.hpp>

namespace suri::detail {

enum class Writer : std::uint8_t {
    set_up, ///< The writer is the function that made the field or scalar, or `assign` of a field.
    data,   ///< The writer is any other host code, which may restore the values of an earlier run.
    stage
};

/// The times here are values of `GridState::writes`.
struct Provenance {
    void note(GridState& grid, Writer writer) {
        written_at = ++grid.writes;
        host_written_at = writer == Writer::stage ? host_written_at : written_at;
        is_as_set_up &= writer == Writer::set_up;
    }

    Index written_at = 0;
    Index host_written_at = 0;
    bool is_as_set_up = true;
};

} // namespace suri::detail
