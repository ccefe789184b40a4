#pragma once

#include <suri/algorithm/sort.hpp>
#include <suri/backends/cuda.hpp>

#ifdef __CUDACC__
#include <cub/device/device_radix_sort.cuh>

namespace suri::detail {

template <>
struct RadixSort<AccCuda> {
    static constexpr bool exists = true;

    template <bool Descending, class K, class V>
    static void run(Queue<AccCuda> const& queue, SortSides<K, V>& sides, void* scratch, std::size_t& bytes) {
        using Cub = cub::DeviceRadixSort;
        constexpr int bits = 8 * sizeof(K);
        cub::DoubleBuffer<K> keys(sides.keys[0], sides.keys[1]);
        cub::DoubleBuffer<V> values(sides.values[0], sides.values[1]);
        queue.model().call_library("sort", [&](cudaStream_t stream) {
            if constexpr (std::same_as<V, KeysOnly> && Descending)
                return Cub::SortKeysDescending(scratch, bytes, keys, sides.count, 0, bits, stream);
            else if constexpr (std::same_as<V, KeysOnly>)
                return Cub::SortKeys(scratch, bytes, keys, sides.count, 0, bits, stream);
            else if constexpr (Descending)
                return Cub::SortPairsDescending(scratch, bytes, keys, values, sides.count, 0, bits, stream);
            else
                return Cub::SortPairs(scratch, bytes, keys, values, sides.count, 0, bits, stream);
        });
        sides.sorted = keys.selector;
    }
};

} // namespace suri::detail
#endif
