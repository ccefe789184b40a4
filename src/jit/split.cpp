// Cuts, completes and serialises sections, for the splitters of both CPUs and GPUs.
#include "split.hpp"

#include <algorithm>
#include <numeric>
#include <random>
#include <sstream>

namespace suri::detail::jit {

Sections complete(GraphAnalysis const& analysis, Sections sections) {
    for (auto& section : std::span(sections).first(sections.size() - 1))
        std::erase_if(section.outputs, [&](int output) {
            if (analysis.in_place[output] != 0)
                sections.back().outputs.push_back(output);
            return analysis.in_place[output] != 0;
        });

    NodeTable<char> is_stored(analysis.graph.size());
    for (auto& section : sections)
        std::erase_if(section.stores, [&](NodeId node) { return std::exchange(is_stored[node], 1) != 0; });
    NodeTable<char> is_loaded(analysis.graph.size());
    for (std::size_t left = sections.size(); left > 0; --left) {
        auto& section = sections[left - 1];
        for (NodeId const node : section.stores)
            is_stored[node] = 0;
        std::erase_if(section.stores, [&](NodeId node) { return is_loaded[node] == 0; });
        order(analysis, is_stored, section);
        for (NodeId const node : section.loads)
            is_loaded[node] = 1;
    }
    std::erase_if(sections, [](Section const& section) { return section.outputs.empty() && section.stores.empty(); });
    return sections;
}

Section unsplit(GraphAnalysis const& analysis) {
    Section section{std::vector<int>(analysis.graph.outputs.size())};
    std::iota(section.outputs.begin(), section.outputs.end(), 0);
    order(analysis, NodeTable<char>(analysis.graph.size()), section);
    return section;
}

Sections cut(GraphAnalysis const& analysis, Section const& section, std::vector<std::size_t> const& ends) {
    Sections parts(ends.size() + 1);
    NodeTable<int> part_of(analysis.graph.size(), -1);
    auto const part = [&](NodeId node) -> Section& {
        return parts[static_cast<std::size_t>(greater(part_of[node], 0))];
    };
    for (std::size_t position = 0; position < section.nodes.size(); ++position)
        part_of[section.nodes[position]] = static_cast<int>(std::ranges::upper_bound(ends, position) - ends.begin());

    NodeTable<char> is_kept(analysis.graph.size());
    for (NodeId const node : section.stores)
        is_kept[node] = 1;
    for (int const output : section.outputs) {
        NodeId const node = analysis.graph.outputs[output].node;
        part(node).outputs.push_back(output);
        if (analysis.in_place[output] != 0)
            is_kept[node] = 1;
    }
    for (NodeId const node : section.nodes)
        if (analysis.is_storable(node) && std::ranges::count(section.loads, node) == 0 &&
            (is_kept[node] != 0 ||
             std::ranges::any_of(analysis.users[node], [&](NodeId user) { return part_of[user] > part_of[node]; })))
            part(node).stores.push_back(node);
    return parts;
}

Sections random_sections(GraphAnalysis const& analysis, std::uint64_t seed) {
    std::mt19937_64 random(seed);
    Sections sections(2 + random() % 4);
    auto const sparseness = 2 + random() % 12;
    for (NodeId const node : analysis.graph.nodes())
        if (analysis.is_storable(node) && random() % sparseness == 0)
            sections[random() % sections.size()].stores.push_back(node);
    for (int output = 0; output < analysis.graph.outputs.count(); ++output)
        sections[random() % sections.size()].outputs.push_back(output);
    return complete(analysis, sections);
}

std::string to_text(Sections const& sections) {
    std::string text;
    auto const write = [&](auto const& ids) {
        for (auto const id : ids)
            text += join({static_cast<int>(id), " "});
        text += "-1\n";
    };
    for (auto const& section : sections) {
        write(section.outputs);
        write(section.stores);
    }
    return text;
}

Sections from_text(std::string const& text) {
    Sections sections;
    std::istringstream numbers(text);
    auto const read = [&]<class Id>(std::vector<Id>& ids) {
        for (int number = 0; numbers >> number && number >= 0;)
            ids.push_back(Id{number}); // NOLINT(clang-analyzer-optin.core.EnumCastOutOfRange): ids have no names.
    };
    while (!(numbers >> std::ws).eof()) {
        read(sections.emplace_back().outputs);
        read(sections.back().stores);
    }
    return sections;
}

Scratch::Scratch(GraphAnalysis const& analysis, Sections const& sections) : place(analysis.graph.size(), -1) {
    NodeTable<int> loads_left(analysis.graph.size());
    for (auto const& section : sections)
        for (NodeId const node : section.loads)
            ++loads_left[node];
    std::vector<int> vacant;
    for (auto const& section : sections) {
        for (NodeId const node : section.stores) {
            if (vacant.empty())
                vacant.push_back(size++);
            place[node] = vacant.back();
            vacant.pop_back();
        }
        for (NodeId const node : section.loads)
            if (--loads_left[node] == 0)
                vacant.push_back(place[node]);
    }
}

} // namespace suri::detail::jit
