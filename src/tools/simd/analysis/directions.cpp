#include "directions.hpp"

#include <algorithm>
#include <cstdlib>
#include <utility>

namespace suri_simd {
namespace {

constexpr std::size_t pairs_per_iteration = 32;

void compare_pair(Stamped const& from, Stamped const& to, Strides& previous, Direction& direction) {
    Strides const strides = strides_between(from, to);
    direction.pairs += 1;
    direction.overwriting += from.addresses[2] && strides[2] == 0;
    if (is_unit(strides, from, 1) || is_unit(strides, from, -1)) {
        direction.contiguous += 1;
        return;
    }
    double largest = 1;
    bool is_in_struct = false;
    bool is_regular = true;
    for (std::size_t which = 0; which < strides.size(); ++which) {
        Address const address = from.addresses[which];
        if (address && std::exchange(previous[which], strides[which]) != strides[which])
            is_regular = false;
        if (address && address.bytes() == to.addresses[which].bytes() && std::abs(strides[which]) > address.bytes()) {
            largest =
                std::max(largest, static_cast<double>(std::abs(strides[which])) / static_cast<double>(address.bytes()));
            is_in_struct = is_in_struct || address.is_member();
        }
    }
    direction.regular += is_regular;
    direction.stride += largest;
    direction.in_structs += is_in_struct;
}

/// Pairs the nth instance of each iteration with the nth of the next.
Direction compare_level(Graph const& graph, std::span<Stamped const> instances, std::span<Iteration const> iterations) {
    std::size_t execution_began = 0;
    Direction direction;
    Strides strides{};
    for (std::size_t before = 0, first = 0, end = 0; first < instances.size(); before = first, first = end) {
        Iteration const iteration = iterations[first];
        while (end < instances.size() && iterations[end] == iteration)
            ++end;
        if (iteration.execution == none)
            continue;
        direction.loop = graph.executions[iteration.execution].loop;
        direction.iterations += 1;
        if (first == 0 || iterations[before].execution != iteration.execution) {
            direction.executions += 1;
            execution_began = first;
            continue;
        }
        // After the first iterations, a few in a row out of many stand for them all.
        if (iteration.index > 256 && iteration.index % 61 >= 16)
            continue;
        std::size_t const common = std::min(first - before, end - first);
        // An iteration that starts from what came before the loop may be later than its neighbour, and yet independent.
        bool const starts_afresh = instances[first].ancestor <= execution_began;
        std::uint32_t const delay = starts_afresh ? instances[first].timestamp - instances[before].timestamp : 0;
        for (std::size_t nth = 0; nth < common; nth += common / pairs_per_iteration + 1) {
            direction.independent += instances[before + nth].timestamp + delay == instances[first + nth].timestamp;
            compare_pair(instances[before + nth], instances[first + nth], strides, direction);
        }
    }
    return direction;
}

} // namespace

void compare_iterations(Graph const& graph, std::span<Stamped const> instances, std::span<Iteration> iterations,
                        Evidence& evidence) {
    for (Direction& direction : evidence.directions) {
        direction.add(compare_level(graph, instances, iterations), 1);
        if (iterations.front() == iterations.back())
            return;
        for (Iteration& iteration : iterations)
            if (iteration.execution != none)
                iteration = graph.executions[iteration.execution].parent;
    }
}

} // namespace suri_simd
