// The pool behind `AllocOptions::pooled`. A process has one, however many of its libraries use Suri.
#pragma once

#include <suri/memory/allocation.hpp>

namespace suri {

struct PoolStatistics {
    /// What buffers have given back, and the pool holds for the next.
    Index cached_bytes = 0;
    /// Allocations that it served from those bytes, and those for which it asked the backend.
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

/// Gives the cached memory back to the backend, each block as soon as no queue uses it.
template <Backend Acc>
void trim_pool(Device<Acc> const& device, Place place = Place::device) {
    detail::trim_pool(detail::Heap(device, place));
}

} // namespace suri
