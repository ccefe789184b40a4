#include "split.hpp"

#include <algorithm>
#include <numeric>
#include <random>
#include <sstream>

namespace suri::detail::jit {

Sections complete(Problem const& problem, Sections sections) {
    for (auto& section : std::span(sections).first(sections.size() - 1))
        std::erase_if(section.outputs, [&](int output) {
            if (problem.in_place[output] != 0)
                sections.back().outputs.push_back(output);
            return problem.in_place[output] != 0;
        });

    Table<char> is_stored(problem.graph.size());
    for (auto& section : sections)
        std::erase_if(section.stores, [&](int node) { return std::exchange(is_stored[node], 1) != 0; });
    Table<char> is_loaded(problem.graph.size());
    for (std::size_t left = sections.size(); left > 0; --left) {
        auto& section = sections[left - 1];
        for (int const node : section.stores)
            is_stored[node] = 0;
        std::erase_if(section.stores, [&](int node) { return is_loaded[node] == 0; });
        order(problem, is_stored, section);
        for (int const node : section.loads)
            is_loaded[node] = 1;
    }
    std::erase_if(sections, [](Section const& section) { return section.outputs.empty() && section.stores.empty(); });
    return sections;
}

Section unsplit(Problem const& problem) {
    Section section{std::vector<int>(problem.graph.outputs.size())};
    std::iota(section.outputs.begin(), section.outputs.end(), 0);
    order(problem, Table<char>(problem.graph.size()), section);
    return section;
}

Sections cut(Problem const& problem, Section const& section, std::vector<std::size_t> const& ends) {
    Sections parts(ends.size() + 1);
    Table<int> part_of(problem.graph.size(), -1);
    auto const part = [&](int node) -> Section& { return parts[static_cast<std::size_t>(greater(part_of[node], 0))]; };
    for (std::size_t step = 0; step < section.steps.size(); ++step)
        part_of[section.steps[step]] = static_cast<int>(std::ranges::upper_bound(ends, step) - ends.begin());

    Table<char> is_kept(problem.graph.size());
    for (int const node : section.stores)
        is_kept[node] = 1;
    for (int const output : section.outputs) {
        int const node = problem.graph.outputs[output].node;
        part(node).outputs.push_back(output);
        if (problem.in_place[output] != 0)
            is_kept[node] = 1;
    }
    for (int const node : section.steps)
        if (problem.is_storable(node) && std::ranges::count(section.loads, node) == 0 &&
            (is_kept[node] != 0 ||
             std::ranges::any_of(problem.users[node], [&](int user) { return part_of[user] > part_of[node]; })))
            part(node).stores.push_back(node);
    return parts;
}

Sections random_sections(Problem const& problem, std::uint64_t seed) {
    std::mt19937_64 random(seed);
    Sections sections(2 + random() % 4);
    auto const sparseness = 2 + random() % 12;
    for (int node = 0; node < problem.graph.size(); ++node)
        if (problem.is_storable(node) && random() % sparseness == 0)
            sections[random() % sections.size()].stores.push_back(node);
    for (int output = 0; output < problem.graph.outputs.count(); ++output)
        sections[random() % sections.size()].outputs.push_back(output);
    return complete(problem, sections);
}

std::string to_text(Sections const& sections) {
    std::string text;
    for (auto const& section : sections) {
        for (auto const& numbers : {section.outputs, section.stores}) {
            for (int const number : numbers)
                text += join({number, " "});
            text += "-1\n";
        }
    }
    return text;
}

Sections from_text(std::string const& text) {
    Sections sections;
    std::istringstream numbers(text);
    for (Section section; numbers >> std::ws, !numbers.eof(); sections.push_back(std::exchange(section, {})))
        for (auto* const list : {&section.outputs, &section.stores})
            for (int number = 0; numbers >> number && number >= 0;)
                list->push_back(number);
    return sections;
}

Scratch::Scratch(Problem const& problem, Sections const& sections) : place(problem.graph.size(), -1) {
    Table<int> loads_left(problem.graph.size());
    for (auto const& section : sections)
        for (int const node : section.loads)
            ++loads_left[node];
    std::vector<int> vacant;
    for (auto const& section : sections) {
        for (int const node : section.stores) {
            if (vacant.empty())
                vacant.push_back(size++);
            place[node] = vacant.back();
            vacant.pop_back();
        }
        for (int const node : section.loads)
            if (--loads_left[node] == 0)
                vacant.push_back(place[node]);
    }
}

} // namespace suri::detail::jit
