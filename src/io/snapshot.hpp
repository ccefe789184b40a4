#pragma once

#include "contents.hpp"

#include <suri/io/snapshot.hpp>
#include <suri/runtime/event.hpp>

namespace suri::detail {

/// It refers to no grid, so it may end on any thread.
struct SnapshotState {
    SnapshotState() = default;
    SnapshotState(SnapshotState const&) = delete;
    SnapshotState& operator=(SnapshotState const&) = delete;
    ~SnapshotState();

    Contents contents;         ///< of no ranks
    bool is_elsewhere = false; ///< whether the root has this rank's points
    std::vector<std::shared_ptr<Allocation>> staging;
    Event arrived;
};

} // namespace suri::detail
