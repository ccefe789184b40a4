#include "pool.hpp"

#include <suri/core/process_wide.hpp>

#include <bit>
#include <list>
#include <map>
#include <tuple>

namespace suri::detail {

struct SURI_PROCESS_WIDE Pool {
    struct Entry {
        Chunk chunk;
        PendingWork work;
    };

    /// Holds the free chunks for one `Place` of one device. The newest comes first, because it may still be in a cache.
    struct FreeList {
        std::list<Entry> entries;
        PoolStatistics statistics;
    };

    FreeList& free_list(Heap const& heap) { return free_lists[{std::string(heap.memory), heap.device, heap.place}]; }

    std::mutex mutex;
    std::map<std::tuple<std::string, int, Place>, FreeList> free_lists;
};

namespace {

/// Rounds up to one of eight sizes for each power of two, so that similar requests share chunks and waste at most an
/// eighth.
Index size_class(Index bytes) {
    auto const power = static_cast<Index>(std::bit_floor(static_cast<std::uint64_t>(bytes)));
    return round_up(bytes, greater(power / 8, allocation_alignment));
}

/// Releases the oldest entries until at most `count` entries and `bytes` bytes are left.
void shrink(Heap const& heap, Index bytes, std::size_t count) {
    auto& pool = process_wide<Pool>();
    std::list<Pool::Entry> dropped;
    {
        std::lock_guard const lock(pool.mutex);
        auto& [entries, statistics] = pool.free_list(heap);
        while (statistics.cached_bytes > bytes || entries.size() > count) {
            statistics.cached_bytes -= entries.back().chunk.bytes;
            dropped.splice(dropped.end(), entries, std::prev(entries.end()));
        }
    }
    for (auto& [chunk, work] : dropped)
        release_after(std::move(work), std::move(chunk.data));
}

} // namespace

Chunk new_chunk(Heap const& heap, Index bytes, std::string_view label) {
    release_finished();
    backend::MemoryRequest request{heap.device, bytes, heap.place, label};
    void* data = heap.allocate(request);
    if (data == nullptr) {
        trim_pool(heap);
        if (heap.place != Place::device || bytes <= heap.properties.memory_bytes)
            release_all();
        data = heap.allocate(request);
    }
    if (data == nullptr)
        return {};
    request.label = {};
    return {{data, [request, deallocate = heap.deallocate](void* owned) { deallocate(owned, request); }}, bytes};
}

Chunk pooled_chunk(Heap const& heap, Index bytes, std::string_view label, Shared<WeakQueue> const& queue) {
    Index const size = bytes > heap.properties.memory_bytes ? bytes : size_class(bytes);
    // A queue may reuse device memory that its own earlier work still uses, because its work runs in order. That does
    // not hold for pinned and managed memory, which the host may write at once.
    auto const in_order = heap.place == Place::device ? queue : Shared<WeakQueue>();
    auto& pool = process_wide<Pool>();
    {
        std::lock_guard const lock(pool.mutex);
        auto& [entries, statistics] = pool.free_list(heap);
        for (auto entry = entries.begin(); entry != entries.end(); ++entry) {
            if (entry->chunk.bytes == size && entry->work.done(in_order)) {
                auto chunk = std::move(entry->chunk);
                entries.erase(entry);
                statistics.cached_bytes -= size;
                ++statistics.hits;
                return chunk;
            }
        }
        ++statistics.misses;
    }
    auto const chunk = new_chunk(heap, size, label);
    return chunk.data || size == bytes ? chunk : new_chunk(heap, bytes, label);
}

void return_to_pool(Heap const& heap, Chunk chunk, PendingWork work) {
    constexpr std::size_t most_entries = 1024; // This bounds the time of a search.
    work.seal();
    auto& pool = process_wide<Pool>();
    {
        std::lock_guard const lock(pool.mutex);
        auto& [entries, statistics] = pool.free_list(heap);
        statistics.cached_bytes += chunk.bytes;
        entries.push_front({std::move(chunk), std::move(work)});
    }
    shrink(heap, heap.properties.memory_bytes / 4, most_entries);
}

PoolStatistics pool_statistics(Heap const& heap) {
    auto& pool = process_wide<Pool>();
    std::lock_guard const lock(pool.mutex);
    return pool.free_list(heap).statistics;
}

void trim_pool(Heap const& heap) {
    shrink(heap, 0, 0);
    release_finished();
}

} // namespace suri::detail
