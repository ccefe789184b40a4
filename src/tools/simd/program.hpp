// The analysed program as plain data: its loops, its floating-point instructions, and how values flow in each block.
#pragma once

#include <compare>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace suri_simd {

using Id = std::uint32_t;
inline constexpr Id none = ~Id{0};

/// A call's scalar values are numbered, and a vector or a struct takes a slot for each of its elements.
using Slot = std::uint32_t;

/// This slot stands for every value that cannot depend on floating-point arithmetic.
inline constexpr Slot constant = 0;

struct Place {
    std::string file;
    unsigned line = 0;
    unsigned column = 0;
    bool is_in_library = false; ///< whose headers the program includes from a system folder

    auto operator<=>(Place const&) const = default;
};

enum class Vectorised : std::uint8_t { no, partly, yes };

struct Loop {
    Place place;          ///< in the user's code, which for a library's loop is the call that leads to it
    std::string function; ///< that holds `place`
    Place written;        ///< where the loop itself stands, which is what a compiler's remarks name
    unsigned last_line = 0;
    Id parent = none; ///< in the same function
    unsigned depth = 1;
    std::optional<Place> index_test; ///< a branch on indices and on values that the loop does not change
    std::optional<Place> data_test;
    std::string callee;     ///< a function that the loop calls, and that was not inlined
    bool is_forced = false; ///< by a pragma that asks for SIMD
    bool leaves_early = false;
    bool has_inner_loops = false; ///< that the user has written
    Vectorised vectorised = Vectorised::no;
};

/// A chain of operations of one kind is a reduction, unless that kind is `function`.
enum class Arithmetic : std::uint8_t { sum, product, extremum, function };

/// These are times, in additions.
inline constexpr double cost_of_power = 4;
inline constexpr double cost_of_division = 8;
inline constexpr double cost_of_root = 12;
inline constexpr double cost_of_function = 40;

/// A floating-point instruction. Each time that it is executed for one number is an *instance*.
struct Instruction {
    Place place;
    std::string function;
    Arithmetic arithmetic = Arithmetic::function;
    bool commutes = true;
    bool may_reorder = false; ///< as under -ffast-math
    bool is_search = false;   ///< a comparison that keeps a loop's running minimum or maximum
    double cost = 1;          ///< in additions
    unsigned bytes = 8;
    unsigned lanes = 1;
    Id block = none;
};

/// One thing that a block does with values that can depend on floating-point arithmetic.
struct Step {
    enum class Kind : std::uint8_t {
        load,           ///< `result` comes from the address in word `index`, which depends on `a`
        store,          ///< `a` goes to the address in word `index`
        copy_memory,    ///< the words from `index` on are the target, the source and the length
        clear_memory,   ///< the words from `index` on are the target and the length
        compute,        ///< `result` is an instance of instruction `index` on `a` and `b`
        join,           ///< `result` depends on `a` and `b`, through something that is not counted as an operation
        begin_transfer, ///< a call or a return is about to send values
        send,           ///< `a` is the next of those values
        send_address,   ///< a struct that is passed by value lies at the address in word `index`
        receive,        ///< `result` is value `a` of those that were sent
        receive_memory, ///< the struct whose address is value `a` was copied to word `index`, and has `offset` bytes
    };

    Kind kind;
    std::uint8_t bytes = 0;
    bool is_member = false; ///< whether the memory is a member of a struct
    Slot result = constant;
    Slot a = constant;
    Slot b = constant;
    Id index = 0;
    std::uint32_t offset = 0; ///< from the address
};

/// The values that a block takes over from one of its predecessors, in the order of `Block::merged`.
struct Incoming {
    Id predecessor;
    std::vector<Slot> values;
};

/// A basic block. The trace has a record for each time that it runs: its number, and then `words` addresses and
/// lengths.
struct Block {
    Id function = none;
    Id loop = none;
    Id region = none; ///< unless it has nothing to do with floating-point arithmetic
    unsigned words = 0;
    bool is_entry = false;
    bool is_header = false;
    bool is_return = false;
    std::vector<Slot> merged;
    std::vector<Incoming> incoming;
    std::vector<Step> steps;
};

/// What is sampled as one: a loop's own blocks, a nest of short loops, or a function's code outside its loops.
struct Region {
    std::vector<Id> triggers; ///< the blocks whose counts can start a sample
    std::vector<Id> instructions;
};

struct Program {
    std::vector<Slot> slots_of_function;
    std::vector<Block> blocks;
    std::vector<Loop> loops;
    std::vector<Instruction> instructions;
    std::vector<Region> regions;
};

} // namespace suri_simd
