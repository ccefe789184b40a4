#include "runs.hpp"

#include <algorithm>
#include <numeric>

namespace suri_simd {
namespace {

using Partition = std::span<Stamped>;

template <std::size_t First>
void sort_by_operand(Partition partition) {
    auto const precedes = [](Stamped const& x, Stamped const& y) {
        for (std::size_t const which : {First, 1 - First, std::size_t{2}})
            if (x.addresses[which] != y.addresses[which])
                return x.addresses[which] < y.addresses[which];
        return x.order < y.order;
    };
    if (!std::is_sorted(partition.begin(), partition.end(), precedes))
        std::sort(partition.begin(), partition.end(), precedes);
}

/// Repeats of one instance would otherwise pair up at stride 0, and hide the stride between its neighbours.
Partition merge_repeats(Partition partition) {
    std::size_t last = 0;
    for (Stamped const& next : partition.subspan(1)) {
        Stamped& kept = partition[last];
        if (next.addresses != kept.addresses) {
            partition[++last] = next;
        } else {
            kept.is_broadcast = kept.is_broadcast || next.order == kept.order + 1;
            kept.order = next.order;
            ++kept.copies;
        }
    }
    return partition.first(last + 1);
}

/// These count some instances as `runs`, and return the rest in their order.
Partition take_runs(Partition partition, bool only_unit, Runs& runs) {
    std::size_t left = 0;
    for (std::size_t first = 0, end = 1; first < partition.size(); first = end++) {
        Strides const strides = end < partition.size() ? strides_between(partition[first], partition[end]) : Strides{};
        if (end == partition.size() || (only_unit && !is_unit(strides, partition[first]))) {
            partition[left++] = partition[first];
            continue;
        }
        double instances = partition[first].copies;
        for (; end < partition.size() && strides_between(partition[end - 1], partition[end]) == strides; ++end)
            instances += partition[end].copies;
        runs.add({instances, instances / static_cast<double>(end - first)}, 1);
    }
    return partition.first(left);
}

Partition take_repeats(Partition partition, bool only_broadcasts, Runs& runs) {
    auto const end = std::remove_if(partition.begin(), partition.end(), [&](Stamped const& instance) {
        bool const is_run = only_broadcasts ? instance.is_broadcast != 0 : instance.copies > 1;
        runs.add({static_cast<double>(instance.copies), 1}, is_run ? 1 : 0);
        return is_run;
    });
    return {partition.begin(), end};
}

void count_partition(Partition rest, Shares& shares) {
    if (rest.size() > 1) {
        sort_by_operand<0>(rest);
        rest = take_runs(merge_repeats(rest), true, shares.unit_stride);
        // The first operand may be the one that moves, through addresses that it visits for several of the second.
        auto const share_first = [](Stamped const& x, Stamped const& y) { return x.addresses[0] == y.addresses[0]; };
        if (std::adjacent_find(rest.begin(), rest.end(), share_first) != rest.end()) {
            sort_by_operand<1>(rest);
            rest = take_runs(rest, true, shares.unit_stride);
            sort_by_operand<0>(rest);
        }
        rest = take_repeats(rest, true, shares.unit_stride);
        rest = take_repeats(take_runs(rest, false, shares.other_stride), false, shares.unit_stride);
    }
    for (Stamped const& alone : rest)
        shares.reduction += alone.is_accumulating;
}

/// A counting sort, since timestamps are consecutive numbers.
void sort_by_timestamp(Large<Stamped>& instances) {
    auto const is_earlier = [](Stamped const& x, Stamped const& y) { return x.timestamp < y.timestamp; };
    if (std::is_sorted(instances.begin(), instances.end(), is_earlier))
        return;
    std::vector<std::uint32_t> starts(std::max_element(instances.begin(), instances.end(), is_earlier)->timestamp + 2);
    for (Stamped const& instance : instances)
        ++starts[instance.timestamp + 1];
    std::partial_sum(starts.begin(), starts.end(), starts.begin());
    Large<Stamped> sorted(instances.size());
    for (Stamped const& instance : instances)
        sorted[starts[instance.timestamp]++] = instance;
    instances.swap(sorted);
}

} // namespace

void count_runs(Large<Stamped>& instances, Shares& shares) {
    sort_by_timestamp(instances);
    for (auto first = instances.begin(); first != instances.end();) {
        auto const end = std::find_if(first, instances.end(),
                                      [&](Stamped const& next) { return next.timestamp != first->timestamp; });
        count_partition({first, end}, shares);
        first = end;
    }
}

} // namespace suri_simd
