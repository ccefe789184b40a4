#include "coordinates.hpp"

#include "decoder.hpp"

#include <algorithm>

namespace suri::detail::input {
namespace {

/// Calls `use` with each decoded coordinate in turn.
void scan_coordinates(Variable& coordinate, Index size, auto const& use) {
    constexpr Index most = 1 << 16;
    Warnings ignored;
    Decoder decode(coordinate, ignored);
    decode.ignore_valid_range();
    coordinate.prepare(coordinate.all(), 1, ignored);
    std::vector<double> values;
    for (Index start = 0; start < size; start += most) {
        values.resize(static_cast<std::size_t>(lesser(size - start, most)));
        coordinate.read({{start}, {std::ssize(values)}}, values.data());
        decode(values);
        std::ranges::for_each(values, use);
    }
}

} // namespace

CoordinateSummary summarise(Variable& coordinate, Index size) {
    bool rises = false;
    bool falls = false;
    bool has_gaps = false;
    double last = NAN;
    double least = HUGE_VAL;
    double most = -HUGE_VAL;
    scan_coordinates(coordinate, size, [&](double value) {
        rises = rises || std::isgreater(value, last);
        falls = falls || std::isless(value, last);
        last = std::isnan(value) ? last : value;
        has_gaps = has_gaps || !std::isfinite(value);
        least = std::isless(value, least) && std::isfinite(value) ? value : least;
        most = std::isgreater(value, most) && std::isfinite(value) ? value : most;
    });
    return {!falls ? Trend::rising : !rises ? Trend::falling : Trend::mixed, has_gaps, least, most};
}

std::vector<Node> nodes_of(Variable& coordinate, Index size) {
    constexpr Index most = 1 << 22;
    if (size > most)
        coordinate.refuse({"has ", size, " coordinates, but each rank would have to hold them, and at most ", most,
                           " are allowed; cut the file to the part that is needed"});
    std::vector<Node> nodes;
    scan_coordinates(coordinate, size, [&](double value) {
        // The limit keeps the difference of two coordinates from overflowing.
        if (!std::isless(std::abs(value), 1e300))
            coordinate.refuse({"has no coordinate at index ", std::ssize(nodes), ", so the points cannot be placed; ",
                               "give it one"});
        nodes.push_back({value, std::ssize(nodes)});
    });
    return nodes;
}

bool unwrap_longitudes(std::vector<Node>& nodes) {
    auto unwrapped = nodes;
    for (std::size_t i = 1; i < nodes.size(); ++i)
        unwrapped[i].position -=
            full_circle * std::round((nodes[i].position - unwrapped[i - 1].position) / full_circle);
    if (unwrapped.back().position < unwrapped.front().position)
        std::ranges::reverse(unwrapped);
    // Some files repeat a column or two beyond the full circle. Much more than that means that they are out of order.
    if (!std::ranges::is_sorted(unwrapped, {}, &Node::position) ||
        unwrapped.back().position - unwrapped.front().position > 1.25 * full_circle)
        return false;
    nodes = unwrapped;
    return true;
}

void sort_nodes(std::vector<Node>& nodes) {
    std::ranges::sort(nodes, {}, [](Node const& node) { return std::pair(node.position, node.index); });
}

bool closes_circle(std::vector<Node> const& nodes) {
    double widest = 0;
    for (std::size_t i = 1; i < nodes.size(); ++i)
        widest = greater(widest, nodes[i].position - nodes[i - 1].position);
    return nodes.front().position + full_circle - nodes.back().position <= 1.5 * widest;
}

} // namespace suri::detail::input
