#pragma once

#include <suri/algorithm/merge_sort.hpp>
#include <suri/algorithm/operations.hpp>
#include <suri/memory/copy.hpp>

namespace suri {
namespace detail {

/// A backend specialises this with its vendor's stable sort of numbers. If its `run` is given no scratch memory, it
/// only reports how many bytes it needs.
template <class Acc>
struct RadixSort {
    static constexpr bool exists = false;
};

template <class Acc, class K, class V, class Before>
void sort_sides(Queue<Acc> const& queue, SortSides<K, V>& sides, Before const& before) {
    constexpr bool descending = std::same_as<Before, Greater>;
    constexpr bool plain = descending || std::same_as<Before, Less>;
    if constexpr (RadixSort<Acc>::exists && plain && (Integer<K> || Real<K>)) {
        std::size_t bytes = 0;
        auto unchanged = sides;
        RadixSort<Acc>::template run<descending>(queue, unchanged, nullptr, bytes);
        auto const workspace = scratch<std::byte>(queue, static_cast<Index>(bytes) + 1);
        RadixSort<Acc>::template run<descending>(queue, sides, workspace.data(), bytes);
    } else {
        merge_sort(queue, sides, total_order<K>(before));
    }
}

/// The sort's kernels take raw pointers. Launching this empty kernel makes `launch` check the arrays, and record that
/// the queue uses them.
struct UseArrays {
    template <class... Arrays>
    SURI_FN void operator()(Accelerator auto const&, Arrays...) const {}
};

template <class Acc, class Keys, class Values, class Before>
void sort_arrays(Queue<Acc> const& queue, Keys const& keys, Values const& values, Before const& before) {
    using K = typename Keys::Element;
    using V = typename Values::Element;
    Index const count = keys.extents();
    check_extents("sort", keys.extents());
    if (count < 2)
        return;
    launch(queue, 1, UseArrays{}, keys, values);
    auto const other_keys = scratch<K>(queue, count);
    auto const other_values = scratch<V>(queue, values.extents());
    SortSides<K, V> sides{{view_for_kernels<Acc>(keys).data(), other_keys.data()},
                          {view_for_kernels<Acc>(values).data(), other_values.data()},
                          count};
    sort_sides(queue, sides, before);
    if (sides.sorted == 1) {
        copy(queue, keys, other_keys);
        copy(queue, values, other_values);
    }
}

} // namespace detail

/// Queues a stable sort, by a strict weak order.
template <Backend Acc, ArrayOn<Acc> Keys, class Before = Less>
    requires detail::Writable<Keys> && detail::Flat<Keys> && detail::Compares<Before, Keys>
void sort(Queue<Acc> const& queue, Keys&& keys, Before const& before = {}) {
    detail::sort_arrays(queue, detail::operand(keys), View<detail::KeysOnly>(), before);
}

/// Queues a stable sort of the keys, which moves each value with its key.
template <Backend Acc, ArrayOn<Acc> Keys, ArrayOn<Acc> Values, class Before = Less>
    requires detail::Writable<Keys> && detail::Flat<Keys> && detail::Writable<Values> && detail::Flat<Values> &&
             detail::Compares<Before, Keys>
void sort_by_key(Queue<Acc> const& queue, Keys&& keys, Values&& values, Before const& before = {}) {
    detail::common_extents("sort_by_key", keys, values);
    detail::sort_arrays(queue, detail::operand(keys), detail::operand(values), before);
}

} // namespace suri
