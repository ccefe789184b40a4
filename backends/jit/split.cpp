#include "split.hpp"

#include <algorithm>
#include <numeric>
#include <random>
#include <sstream>

namespace suri::detail::jit {

Pieces complete(Problem const& problem, Pieces pieces) {
    for (auto& piece : std::span(pieces).first(pieces.size() - 1))
        std::erase_if(piece.outputs, [&](int output) {
            if (problem.in_place[output] != 0)
                pieces.back().outputs.push_back(output);
            return problem.in_place[output] != 0;
        });

    Table<char> is_stored(problem.graph.size());
    for (auto& piece : pieces)
        std::erase_if(piece.stores, [&](int node) { return std::exchange(is_stored[node], 1) != 0; });
    Table<char> is_loaded(problem.graph.size());
    for (std::size_t left = pieces.size(); left > 0; --left) {
        auto& piece = pieces[left - 1];
        for (int const node : piece.stores)
            is_stored[node] = 0;
        std::erase_if(piece.stores, [&](int node) { return is_loaded[node] == 0; });
        order(problem, is_stored, piece);
        for (int const node : piece.loads)
            is_loaded[node] = 1;
    }
    std::erase_if(pieces, [](Piece const& piece) { return piece.outputs.empty() && piece.stores.empty(); });
    return pieces;
}

Piece unsplit(Problem const& problem) {
    Piece piece{std::vector<int>(problem.graph.outputs.size())};
    std::iota(piece.outputs.begin(), piece.outputs.end(), 0);
    order(problem, Table<char>(problem.graph.size()), piece);
    return piece;
}

Pieces cut(Problem const& problem, Piece const& piece, std::vector<std::size_t> const& ends) {
    Pieces parts(ends.size() + 1);
    Table<int> part_of(problem.graph.size(), -1);
    auto const part = [&](int node) -> Piece& { return parts[static_cast<std::size_t>(greater(part_of[node], 0))]; };
    for (std::size_t step = 0; step < piece.steps.size(); ++step)
        part_of[piece.steps[step]] = static_cast<int>(std::ranges::upper_bound(ends, step) - ends.begin());

    Table<char> is_kept(problem.graph.size());
    for (int const node : piece.stores)
        is_kept[node] = 1;
    for (int const output : piece.outputs) {
        int const node = problem.graph.outputs[output].node;
        part(node).outputs.push_back(output);
        if (problem.in_place[output] != 0)
            is_kept[node] = 1;
    }
    for (int const node : piece.steps)
        if (problem.is_storable(node) && std::ranges::count(piece.loads, node) == 0 &&
            (is_kept[node] != 0 ||
             std::ranges::any_of(problem.users[node], [&](int user) { return part_of[user] > part_of[node]; })))
            part(node).stores.push_back(node);
    return parts;
}

Pieces random_pieces(Problem const& problem, std::uint64_t seed) {
    std::mt19937_64 random(seed);
    Pieces pieces(2 + random() % 4);
    auto const sparseness = 2 + random() % 12;
    for (int node = 0; node < problem.graph.size(); ++node)
        if (problem.is_storable(node) && random() % sparseness == 0)
            pieces[random() % pieces.size()].stores.push_back(node);
    for (int output = 0; output < problem.graph.outputs.count(); ++output)
        pieces[random() % pieces.size()].outputs.push_back(output);
    return complete(problem, pieces);
}

std::string to_text(Pieces const& pieces) {
    std::string text;
    for (auto const& piece : pieces) {
        for (auto const& numbers : {piece.outputs, piece.stores}) {
            for (int const number : numbers)
                text += join({number, " "});
            text += "-1\n";
        }
    }
    return text;
}

Pieces from_text(std::string const& text) {
    Pieces pieces;
    std::istringstream numbers(text);
    for (Piece piece; numbers >> std::ws, !numbers.eof(); pieces.push_back(std::exchange(piece, {})))
        for (auto* const list : {&piece.outputs, &piece.stores})
            for (int number = 0; numbers >> number && number >= 0;)
                list->push_back(number);
    return pieces;
}

Scratch::Scratch(Problem const& problem, Pieces const& pieces) : place(problem.graph.size(), -1) {
    Table<int> loads_left(problem.graph.size());
    for (auto const& piece : pieces)
        for (int const node : piece.loads)
            ++loads_left[node];
    std::vector<int> vacant;
    for (auto const& piece : pieces) {
        for (int const node : piece.stores) {
            if (vacant.empty())
                vacant.push_back(size++);
            place[node] = vacant.back();
            vacant.pop_back();
        }
        for (int const node : piece.loads)
            if (--loads_left[node] == 0)
                vacant.push_back(place[node]);
    }
}

} // namespace suri::detail::jit
