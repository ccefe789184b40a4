#pragma once

#include <suri/algorithm/sort.hpp>
#include <suri/backends/hip.hpp>

#if defined(__HIP__) && __has_include(<rocprim/device/device_radix_sort.hpp>)
#include <cstring> // rocPRIM 5.3 uses this header without including it.

#include <rocprim/device/device_radix_sort.hpp>

namespace suri::detail {

template <>
struct RadixSort<AccHip> {
    static constexpr bool exists = true;

    template <bool Descending, class K, class V>
    static void run(Queue<AccHip> const& queue, SortSides<K, V>& sides, void* scratch, std::size_t& bytes) {
        constexpr unsigned bits = 8 * sizeof(K);
        auto const count = static_cast<std::size_t>(sides.count);
        rocprim::double_buffer<K> keys(sides.keys[0], sides.keys[1]);
        rocprim::double_buffer<V> values(sides.values[0], sides.values[1]);
        queue.model().call_library("sort", [&](hipStream_t stream) {
            if constexpr (std::same_as<V, KeysOnly> && Descending)
                return rocprim::radix_sort_keys_desc(scratch, bytes, keys, count, 0, bits, stream);
            else if constexpr (std::same_as<V, KeysOnly>)
                return rocprim::radix_sort_keys(scratch, bytes, keys, count, 0, bits, stream);
            else if constexpr (Descending)
                return rocprim::radix_sort_pairs_desc(scratch, bytes, keys, values, count, 0, bits, stream);
            else
                return rocprim::radix_sort_pairs(scratch, bytes, keys, values, count, 0, bits, stream);
        });
        sides.sorted = keys.current() == sides.keys[0] ? 0 : 1;
    }
};

} // namespace suri::detail
#endif
