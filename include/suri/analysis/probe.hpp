// The probe is a number type that records only where a value came from. Calling a stencil with probes, in a constant
// expression, yields a tape of its reads and operations.
#pragma once

#include <suri/analysis/parameter.hpp>
#include <suri/core/box.hpp>

namespace suri::detail {

/// Holds a set of a stage's slots, with one bit for each.
using SlotSet = __uint128_t;
inline constexpr int max_slots = 128;

SURI_FN constexpr bool contains(SlotSet set, int slot) {
    return (set >> slot & 1U) != 0;
}

SURI_FN constexpr int size_of(SlotSet set) {
    int size = 0;
    for (; set != 0; set &= set - 1)
        ++size;
    return size;
}

struct Read {
    int slot = -1;
    int x = 0;
    int y = 0;
    int z = 0;
    SlotSet outputs = 0; ///< These outputs depend on the read.
};

/// An entry is either a read or an operation on earlier entries of the tape.
struct TapeEntry {
    Read read;
    std::uint64_t key = 0;
    int cost = 0;
    int operands[3] = {-1, -1, -1};
};

/// Holds what a stencil writes, and the other facts that are known without a list of its reads.
struct Effects {
    SlotSet written = 0;
    SlotSet written_twice = 0;
    SlotSet evolved = 0;          ///< These written slots are given a rate.
    unsigned derivative_axes = 0; ///< It has a bit for each axis whose spacing the stencil divides by.
    unsigned position_axes = 0;   ///< It has a bit for each axis whose coordinate the stencil computes.
    SlotSet metrics = 0;
    bool has_non_finite_literal = false;
    int cached = 0;          ///< This is the number of cached terms.
    Box<3> cached_offsets{}; ///< This box holds all offsets at which cached terms are used.
};

/// If `entries` is null, the tape only counts what it would record.
struct Tape : Effects {
    TapeEntry* entries = nullptr;
    int size = 0;
    int reads = 0;
};

struct Probe {
    constexpr Probe() = default;
    SURI_FN constexpr explicit Probe(Number auto value)
        : key(__builtin_bit_cast(std::uint64_t, static_cast<double>(value))) {}
    SURI_FN constexpr Probe(std::uint64_t its_key, Tape* on, int its_entry)
        : key(its_key), tape(on), entry(its_entry) {}

    /// Says whether this is an infinity or the quiet NaN, of either sign.
    SURI_FN constexpr bool is_non_finite_literal() const {
        return (key | 0x8008'0000'0000'0000) == 0xfff8'0000'0000'0000;
    }

    /// This is a literal's bits, or else a hash of the formula, so that a value that is computed twice counts once.
    std::uint64_t key = 0;
    Tape* tape = nullptr; ///< It is null for a loop invariant.
    int entry = -1;
};

template <int Rank, int Stretched = 0>
struct ProbePoint {
    static constexpr int rank = Rank;
    static constexpr int stretched_axes = Stretched;
    using Invariant = Probe;
    using Simd = Probe;
    using Condition = Probe;
    using Integers = Probe;

    template <Opcode Op>
    SURI_FN static constexpr Probe compute(Probe a, Probe b = {}, Probe c = {}) {
        Tape* const on = a.tape != nullptr ? a.tape : b.tape != nullptr ? b.tape : c.tape;
        if (on == nullptr)
            return {hash(static_cast<int>(Op), a.key, b.key, c.key), nullptr, -1};
        on->has_non_finite_literal |=
            a.is_non_finite_literal() || b.is_non_finite_literal() || c.is_non_finite_literal();
        int const entry = on->size++;
        if (on->entries == nullptr)
            return {0, on, entry};
        on->entries[entry] = {
            {}, hash(static_cast<int>(Op), a.key, b.key, c.key), flops_of<Op>, {a.entry, b.entry, c.entry}};
        return {on->entries[entry].key, on, entry};
    }

    template <Opcode Op, class... Operands>
    SURI_FN static constexpr Probe compute_invariant(Operands... operands) {
        return compute<Op>(operands...);
    }

    template <Opcode Op, class... Operands>
    SURI_FN static constexpr Probe compute_integer(Operands... operands) {
        return compute<Op>(operands...);
    }

    SURI_FN static constexpr Probe to_simd(Probe probe) { return probe; }
    SURI_FN static constexpr Probe to_integers(auto x) { return Probe(x); }
    SURI_FN static constexpr int to_slot(Probe probe) {
        return static_cast<int>(__builtin_bit_cast(double, probe.key));
    }

    template <class Leaf>
    SURI_FN constexpr Probe read(int slot, int x, int y, int z) {
        static_assert(Leaf::role != Role::reduction, "a reduction cannot be read in its own stage; give it a Scalar, "
                                                     "and pass that to a later stage");
        ++tape.reads;
        constexpr auto location = location_of_reads<Leaf>;
        return record({slot, spans(location, 0) ? x : 0, spans(location, 1) ? y : 0, spans(location, 2) ? z : 0}, slot);
    }

    template <int Key>
    SURI_FN constexpr Probe metric(int x, int y, int z) {
        int const slot = metrics.slot_of(Key);
        tape.metrics |= slot < max_slots ? SlotSet{1} << slot : 0;
        return read<MetricParameter<Key>>(slot, x, y, z);
    }

    template <class Leaf>
    SURI_FN constexpr Probe read_integer(int slot) {
        return read<Leaf>(slot, 0, 0, 0);
    }

    template <bool Rate>
    SURI_FN constexpr void write(int slot, Probe value) {
        SlotSet const self = SlotSet{1} << slot;
        tape.written_twice |= tape.written & self;
        tape.written |= self;
        tape.evolved |= Rate ? self : 0;
        if (tape.entries != nullptr && value.tape != nullptr)
            tape.entries[value.entry].read.outputs |= self;
    }

    /// The sweep computes a cached term whether or not it is used, so the term's reads need storage in any case.
    template <class Node>
    SURI_FN constexpr int cache(Probe const* numbers) {
        Node::at(*this, numbers, 0, 0, 0);
        return tape.cached++;
    }

    template <class Node>
    SURI_FN constexpr Probe cached(int /*cache_index*/, Probe const* numbers, int x, int y, int z) {
        tape.cached_offsets = hull(tape.cached_offsets, {{x, y, z}, {x + 1, y + 1, z + 1}});
        return Node::at(*this, numbers, x, y, z);
    }

    SURI_FN constexpr Probe number(int slot) const { return {hash(-1, slot, 0, 0), nullptr, -1}; }

    template <int Axis, int Power>
    SURI_FN constexpr Probe inverse_spacing() {
        tape.derivative_axes |= 1U << Axis;
        return {hash(-2, Axis, Power, 0), nullptr, -1};
    }

    template <int Axis, bool Staggered>
    SURI_FN constexpr Probe position(int offset) {
        tape.position_axes |= 1U << Axis;
        return record({-1, Axis, Staggered, offset}, max_slots);
    }

    template <int Axis>
    SURI_FN constexpr Probe index() {
        return record({-1, Axis}, max_slots + 1);
    }

    SURI_FN constexpr Probe step_number() const { return number(max_slots); }

    Tape tape;
    MetricSlots<Stretched> metrics;

private:
    SURI_FN constexpr Probe record(Read const& read, int source) {
        int const entry = tape.size++;
        if (tape.entries == nullptr)
            return {0, &tape, entry};
        tape.entries[entry] = {read, hash(-3 - source, read.x, read.y, read.z)};
        return {tape.entries[entry].key, &tape, entry};
    }

    SURI_FN static constexpr std::uint64_t hash(int kind, Integer auto a, Integer auto b, Integer auto c) {
        constexpr std::uint64_t odd = 0x9e37'79b9'7f4a'7c15;
        std::uint64_t key = (static_cast<std::uint64_t>(kind) * odd + static_cast<std::uint64_t>(a)) * odd;
        key = ((key ^ key >> 32U) + static_cast<std::uint64_t>(b)) * odd;
        key = ((key ^ key >> 32U) + static_cast<std::uint64_t>(c)) * odd;
        return key ^ key >> 32U;
    }
};

} // namespace suri::detail
