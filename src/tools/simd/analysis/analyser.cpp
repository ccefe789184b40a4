#include "analyser.hpp"

#include "directions.hpp"
#include "reductions.hpp"

#include <algorithm>

namespace suri_simd {

Analyser::Analyser(Program const& program) : program_(program), seen_(program.instructions.size()) {}

std::map<Id, Evidence> Analyser::analyse(Graph const& graph, std::vector<bool> const& is_wanted) {
    std::map<Id, Evidence> found;
    for (Part const part : parts_of(graph)) {
        collect(graph, part);
        analyse(graph, part, is_wanted, found);
        for (Id const instruction : instructions_)
            seen_[instruction] = {};
        instructions_.clear();
    }
    return found;
}

void Analyser::collect(Graph const& graph, Part part) {
    for (Node node = part.begin; node < part.end; ++node) {
        Dependence const dependence = graph.dependences[node];
        if (dependence.is_join)
            continue;
        Seen& seen = seen_[dependence.instruction];
        if (seen.nodes.empty())
            instructions_.push_back(dependence.instruction);
        seen.nodes.push_back(node);
        Iteration const now = graph.instances[node].iteration;
        for (Node const operand : {dependence.a, dependence.b}) {
            if (operand < part.begin)
                continue;
            Dependence const source = graph.dependences[operand];
            seen.last_source = std::max(seen.last_source, Id{source.instruction} + 1);
            Iteration const then = graph.instances[operand].iteration;
            if (!source.is_join && then.execution == now.execution && then.index != now.index)
                seen_[source.instruction].feeds_later += 1;
        }
    }
    std::sort(instructions_.begin(), instructions_.end());
}

void Analyser::analyse(Graph const& graph, Part part, std::vector<bool> const& is_wanted,
                       std::map<Id, Evidence>& found) {
    // An instruction can depend on itself only if a dependence leads from it or a later one, to it or an earlier one.
    // The instances of any other instruction all have the timestamp 1, which spares most stencils the propagation.
    std::vector<Id> cyclic;
    Id last_source = 0;
    for (Id const instruction : instructions_) {
        last_source = std::max(last_source, seen_[instruction].last_source);
        if (!is_wanted[instruction])
            continue;
        if (last_source > instruction) {
            cyclic.push_back(instruction);
        } else {
            stamp(graph, instruction);
            count(graph, instruction, found[instruction]);
        }
    }

    shorten(cyclic, part);
    if (!cyclic.empty())
        reductions_ = find_reductions(program_, graph, part);
    for (std::size_t first = 0; first < cyclic.size(); first += Timestamps::batch) {
        auto const batch = std::span(cyclic).subspan(first, std::min(Timestamps::batch, cyclic.size() - first));
        Part nodes{part.end, part.begin};
        for (Id const instruction : batch)
            nodes = {std::min(nodes.begin, seen_[instruction].nodes.front()),
                     std::max(nodes.end, seen_[instruction].nodes.back() + 1)};
        timestamps_.propagate(graph, nodes, batch);
        for (std::size_t which = 0; which < batch.size(); ++which) {
            Evidence& evidence = found[batch[which]];
            stamp(graph, batch[which]);
            stamp_chains(graph, part, batch[which], which, evidence);
            count(graph, batch[which], evidence);
        }
    }
}

/// The passes over a body with hundreds of recurrences would take a time that grows with its square.
void Analyser::shorten(std::span<Id const> cyclic, Part part) {
    // This is about a fifth of a second for a whole sample.
    constexpr double most_passes = 32;
    constexpr std::size_t fewest_instances = 32;
    double passes = 0;
    for (Id const instruction : cyclic)
        passes += ratio(seen_[instruction].nodes.back() - seen_[instruction].nodes.front(), part.end - part.begin) /
                  Timestamps::batch;
    for (Id const instruction : passes > most_passes ? cyclic : cyclic.first(0)) {
        Seen& seen = seen_[instruction];
        auto const instances = static_cast<double>(seen.nodes.size());
        auto const kept = std::max(static_cast<std::size_t>(instances * most_passes / passes), fewest_instances);
        seen.nodes.resize(std::min(kept, seen.nodes.size()));
        seen.feeds_later *= static_cast<double>(seen.nodes.size()) / instances;
    }
}

/// Lists the instruction's instances as if they were all independent.
void Analyser::stamp(Graph const& graph, Id instruction) {
    std::vector<Node> const& nodes = seen_[instruction].nodes;
    stamped_.resize(nodes.size());
    iterations_.resize(nodes.size());
    for (std::uint32_t order = 0; order < nodes.size(); ++order) {
        __builtin_prefetch(&graph.instances[nodes[std::min<std::size_t>(order + 32, nodes.size() - 1)]]);
        Instance const& instance = graph.instances[nodes[order]];
        stamped_[order] = {{instance.a, instance.b, instance.result}, 1, order};
        iterations_[order] = instance.iteration;
    }
}

/// Gives them their true timestamps, and counts how they depend on each other in their innermost loop.
void Analyser::stamp_chains(Graph const& graph, Part part, Id instruction, std::size_t which, Evidence& evidence) {
    std::vector<Node> const& nodes = seen_[instruction].nodes;
    std::size_t const lanes = program_.instructions[instruction].lanes;
    for (std::size_t order = 0; order < nodes.size(); ++order) {
        stamped_[order].timestamp = timestamps_.timestamp(nodes[order], which);
        stamped_[order].ancestor = timestamps_.latest_ancestor(graph, nodes[order], which);
        if (stamped_[order].ancestor == 0)
            continue;
        std::size_t const ancestor = stamped_[order].ancestor - 1;
        bool const is_accumulating =
            reductions_[nodes[ancestor] - part.begin] == reductions_[nodes[order] - part.begin];
        if (is_accumulating)
            stamped_[order].is_accumulating = stamped_[ancestor].is_accumulating = true;
        if (iterations_[ancestor].execution != iterations_[order].execution)
            continue;
        std::size_t const distance = order / lanes - ancestor / lanes;
        if (distance > 1) {
            evidence.distant += 1;
            evidence.distance += static_cast<double>(distance);
        } else {
            (is_accumulating ? evidence.accumulating : evidence.chained) += 1;
        }
    }
}

void Analyser::count(Graph const& graph, Id instruction, Evidence& evidence) {
    auto const instances = static_cast<double>(stamped_.size());
    evidence.shares.instances += instances;
    evidence.feeds_later += seen_[instruction].feeds_later;
    compare_iterations(graph, stamped_, iterations_, evidence);
    if (program_.instructions[instruction].is_search) {
        evidence.shares.reduction += instances;
        evidence.accumulating += instances;
    } else {
        count_runs(stamped_, evidence.shares);
    }
}

} // namespace suri_simd
