#pragma once

#include "contents.hpp"

#include <suri/io/snapshot.hpp>
#include <suri/runtime/event.hpp>

namespace suri::detail {

/// A snapshot refers to no grid, so any thread may destroy it.
struct SnapshotState {
    SnapshotState() = default;
    SnapshotState(SnapshotState const&) = delete;
    SnapshotState& operator=(SnapshotState const&) = delete;
    ~SnapshotState();

    Contents contents;         ///< Its `ranks` is null, since no other rank is needed to write it.
    bool is_elsewhere = false; ///< The root has this rank's points.
    std::vector<std::shared_ptr<Allocation>> staging;
    Event arrived;
};

} // namespace suri::detail
