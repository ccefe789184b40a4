#pragma once

#include <suri/kernel/hierarchy.hpp>

namespace suri {

/// Waits until every thread of the block has arrived, and makes their writes visible to each other.
/// All threads of a block must reach the same call.
template <Accelerator A>
SURI_FN void sync_block(A const& acc, Where where = Where()) {
    acc.sync_block(where);
}

/// Works like `sync_block`, and returns how many of the block's threads passed true.
template <Accelerator A>
SURI_FN int sync_block_count(A const& acc, bool predicate, Where where = Where()) {
    return acc.sync_block_count(predicate, where);
}

template <Accelerator A>
SURI_FN bool sync_block_any(A const& acc, bool predicate, Where where = Where()) {
    return acc.sync_block_count(predicate, where) != 0;
}

template <Accelerator A>
SURI_FN bool sync_block_all(A const& acc, bool predicate, Where where = Where()) {
    return acc.sync_block_count(!predicate, where) == 0;
}

/// Makes the threads within `S` see this thread's earlier accesses happen before its later ones. It waits for no
/// thread.
template <Scope S = Scope::device, Accelerator A>
SURI_FN void fence(A const& acc) {
    acc.template fence<S>();
}

} // namespace suri
