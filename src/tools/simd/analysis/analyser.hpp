// The analysis of Holewinski and others (PLDI 2012), for one sample.
#pragma once

#include "runs.hpp"
#include "timestamps.hpp"

#include <map>

namespace suri_simd {

class Analyser {
public:
    explicit Analyser(Program const& program);

    /// Returns the evidence on each of the wanted instructions that the sample has.
    std::map<Id, Evidence> analyse(Graph const& graph, std::vector<bool> const& is_wanted);

private:
    struct Seen {
        std::vector<Node> nodes;
        Id last_source = 0; ///< one more than the largest instruction whose result it uses
        double feeds_later = 0;
    };

    void collect(Graph const& graph, Part part);
    void analyse(Graph const& graph, Part part, std::vector<bool> const& is_wanted, std::map<Id, Evidence>& found);
    void shorten(std::span<Id const> cyclic, Part part);
    void stamp(Graph const& graph, Id instruction);
    void stamp_chains(Graph const& graph, Part part, Id instruction, std::size_t which, Evidence& evidence);
    void count(Graph const& graph, Id instruction, Evidence& evidence);

    Program const& program_;
    std::vector<Seen> seen_;
    std::vector<Id> instructions_; ///< of the part
    Large<Node> reductions_;
    Timestamps timestamps_;
    Large<Stamped> stamped_;
    Large<Iteration> iterations_;
};

} // namespace suri_simd
