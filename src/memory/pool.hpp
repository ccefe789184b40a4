// Where allocations get their memory, and where they leave it.
#pragma once

#include <suri/runtime/pending.hpp>

#include <suri/memory/pool.hpp>

namespace suri::detail {

/// Memory that goes back to its backend with the last copy of the pointer.
struct Chunk {
    std::shared_ptr<void> data; ///< null if the memory is not there
    Index bytes = 0;
};

/// From the backend. If that has too little, first empties the pool and waits for released buffers.
Chunk new_chunk(Heap const& heap, Index bytes, std::string_view label);

/// From the pool if it has a chunk that the queue's next work can use, or else a new one.
Chunk pooled_chunk(Heap const& heap, Index bytes, std::string_view label, Shared<Timeline> const& queue);

void return_to_pool(Heap const& heap, Chunk chunk, Pending work);

} // namespace suri::detail
