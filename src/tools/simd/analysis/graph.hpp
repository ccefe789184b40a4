// The flow dependences within one sample of the run.
#pragma once

#include "../program.hpp"
#include "large.hpp"

namespace suri_simd {

/// Nodes are numbered in the order of execution. Node 0 stands for all that came before the sample.
using Node = std::uint32_t;

/// Where an operand was loaded from, or a result stored. It is zero for a value that stays in a register.
class Address {
public:
    Address() = default;
    Address(std::uint64_t location, std::uint8_t bytes, bool is_member)
        : bits_((location & location_mask) | std::uint64_t{bytes} << 56 | std::uint64_t{is_member} << 55) {}

    explicit operator bool() const { return bits_ != 0; }
    std::uint64_t location() const { return bits_ & location_mask; }
    std::int64_t bytes() const { return static_cast<std::int64_t>(bits_ >> 56); }
    bool is_member() const { return (bits_ >> 55 & 1) != 0; }

    friend std::int64_t operator-(Address a, Address b) { return static_cast<std::int64_t>(a.bits_ - b.bits_); }
    auto operator<=>(Address const&) const = default;

private:
    static constexpr std::uint64_t location_mask = (std::uint64_t{1} << 55) - 1;
    std::uint64_t bits_ = 0;
};

/// A node is an instance of an instruction, or else joins two values into one.
struct Dependence {
    static constexpr Id most_instructions = (1 << 29) - 1;

    Node a = 0;
    Node b = 0;
    Id instruction : 29 = 0; ///< of a join, the larger of its operands'
    Id is_join : 1 = 1;
    Id uses : 2 = 0; ///< stops at 2
};

/// An iteration of one execution of a loop.
struct Iteration {
    Id execution = none;
    std::uint32_t index = 0;

    bool operator==(Iteration const&) const = default;
};

struct Instance {
    Address a;
    Address b;
    Address result;
    Iteration iteration;
};

struct Execution {
    Id loop;
    Iteration parent; ///< which may be in a calling function
};

/// How a loop's iterations, from its second whole one on, use the memory that its earlier iterations have used.
struct Reuse {
    std::uint64_t iterations = 0;
    std::uint64_t fresh = 0;
    std::uint64_t revisited = 0;
    std::uint64_t recomputed = 0; ///< revisited, and holding what the loop itself has computed
    std::uint32_t longest = 0;    ///< the last iteration that was seen
    bool has_inner_loops = false;
    bool began_unseen = false;
};

struct Graph {
    Large<Dependence> dependences;
    Large<Instance> instances;
    std::vector<Execution> executions;
    std::vector<Reuse> reuse_of_loop;
};

} // namespace suri_simd
