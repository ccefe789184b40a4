// An instance's timestamp is the largest number of instances of its instruction on any chain of dependences up to it.
// Instances with equal timestamps are therefore independent.
#pragma once

#include "parts.hpp"

#include <array>
#include <span>

namespace suri_simd {

/// Finds the timestamps of several instructions in one pass over a part.
class Timestamps {
public:
    static constexpr std::size_t batch = 4;

    /// `nodes` must hold all instances of the `instructions`, of which there are at most `batch`.
    void propagate(Graph const& graph, Part nodes, std::span<Id const> instructions);

    /// Here `which` is a position in those instructions, and `node` is an instance of it.
    std::uint32_t timestamp(Node node, std::size_t which) const { return at(node, which); }

    /// Returns the latest instance that `node` depends on, counting the instruction's instances from 1, or else 0.
    std::uint32_t latest_ancestor(Graph const& graph, Node node, std::size_t which) const;

private:
    /// A timestamp for each instruction, and then its latest instance. Every processor has a SIMD maximum of floats,
    /// and they count exactly to beyond the size of a sample.
    using Stamps = std::array<float, 2 * batch>;

    std::size_t position(Node node) const { return node < begin_ ? 0 : node - begin_ + 1; }
    std::uint32_t at(Node node, std::size_t lane) const {
        return static_cast<std::uint32_t>(stamps_[position(node)][lane]);
    }

    Node begin_ = 0;
    Large<Stamps> stamps_;
};

} // namespace suri_simd
