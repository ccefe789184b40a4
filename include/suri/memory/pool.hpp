// The pool serves allocations with `AllocOptions::pooled`. A process has one pool, however many of its libraries use
// Suri.
#pragma once

#include <suri/memory/allocation.hpp>

namespace suri {

struct PoolStatistics {
    /// The pool holds this many bytes of released buffers, for later allocations.
    Index cached_bytes = 0;
    /// A hit is an allocation that the pool served from those bytes. For a miss, it had to ask the backend.
    Index hits = 0;
    Index misses = 0;
};

namespace detail {

PoolStatistics pool_statistics(Heap const& heap);
void trim_pool(Heap const& heap);

} // namespace detail

template <Backend Acc>
PoolStatistics pool_statistics(Device<Acc> const& device, Place place = Place::device) {
    return detail::pool_statistics(detail::Heap(device, place));
}

/// Gives the pool's memory back to the backend. Memory that a queue still uses goes back when that work is done.
template <Backend Acc>
void trim_pool(Device<Acc> const& device, Place place = Place::device) {
    detail::trim_pool(detail::Heap(device, place));
}

} // namespace suri
