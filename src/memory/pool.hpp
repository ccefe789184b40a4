// Allocations get their memory through these functions, and give it back through them.
#pragma once

#include <suri/runtime/pending.hpp>

#include <suri/memory/pool.hpp>

namespace suri::detail {

/// A chunk's memory goes back to its backend when the last copy of the pointer is destroyed.
struct Chunk {
    std::shared_ptr<void> data; ///< It is null if the allocation has failed.
    Index bytes = 0;
};

/// Allocates from the backend. If that fails, it empties the pool, waits for the work on released buffers, and tries
/// again.
Chunk new_chunk(Heap const& heap, Index bytes, std::string_view label);

/// Returns a chunk from the pool that the queue's next work can use, or else a new chunk.
Chunk pooled_chunk(Heap const& heap, Index bytes, std::string_view label, Shared<WeakQueue> const& queue);

void return_to_pool(Heap const& heap, Chunk chunk, PendingWork work);

} // namespace suri::detail
