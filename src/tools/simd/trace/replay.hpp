// Builds a sample's graph of dependences from the blocks that ran, and the addresses that they used.
#pragma once

#include "nest.hpp"

namespace suri_simd {

class Replay {
public:
    /// With the shadow memory and the analysis, this many nodes stay within the cap on memory.
    static constexpr std::size_t most_nodes = 3 << 20;

    explicit Replay(Program const& program);

    /// A sample may begin at any block.
    void run(Id id, std::uint64_t const* words);

    Graph const& graph() const { return graph_; }

    /// Measures the sample so far, in the time that a node takes to build and analyse.
    std::uint64_t effort() const { return graph_.dependences.size() + small_steps_ / 16; }

    bool is_full() const {
        return graph_.dependences.size() >= most_nodes || graph_.executions.size() >= most_nodes ||
               values_.size() >= most_nodes || shadow_.is_full();
    }

    void clear();

private:
    struct Value {
        Address address; ///< that it was loaded from
        Node node = 0;
    };

    struct Frame {
        Id function;
        Id last_block;
        std::size_t first_value;
        std::size_t depth; ///< of the loops around the call
    };

    Frame& frame_of(Block const& block);
    void pop_frame();
    void merge(Block const& block, Id predecessor, Value* values);
    void take(Step const& step, std::uint64_t const* words, Value* values);
    Node add(Dependence dependence, Address a, Address b);
    Node join(Node a, Node b);
    Value load(Address address, Node index);
    void store(Address address, Value value);
    void copy(std::uint64_t target, std::optional<std::uint64_t> source, std::uint64_t bytes);

    Program const& program_;
    Graph graph_;
    Shadow shadow_;
    Nest nest_;
    std::vector<Frame> frames_;
    std::vector<Value> values_;
    std::vector<Value> sent_;
    std::vector<Value> merging_;
    std::uint64_t small_steps_ = 0;
    bool has_returned_ = false;
};

} // namespace suri_simd
