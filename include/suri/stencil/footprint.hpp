// What a stencil reads and writes, found by calling it with a probe in a constant expression.
#pragma once

#include <suri/core/vec.hpp>
#include <suri/stencil/signature.hpp>

namespace suri::detail {

/// A set of a stage's arguments, one bit each.
using ArgumentSet = std::uint64_t;
inline constexpr int max_arguments = 64;

SURI_FN constexpr bool contains(ArgumentSet set, int argument) {
    return (set >> argument & 1U) != 0;
}

struct Read {
    int argument = -1;
    Vec<3, int> offset;
    ArgumentSet outputs = 0; ///< the written fields that depend on it
};

template <int Reads>
struct Footprint {
    ArgumentSet written = 0;
    ArgumentSet written_twice = 0;
    unsigned derivative_axes = 0; ///< a bit for each axis whose spacing it divides by
    int count = 0;
    Read reads[static_cast<std::size_t>(Reads) + 1];

    constexpr int fields_read() const {
        ArgumentSet read = 0;
        for (int i = 0; i < count; ++i)
            read |= ArgumentSet{1} << reads[i].argument;
        return __builtin_popcountll(read);
    }

    /// The arguments that are read at the present point and nowhere else.
    constexpr ArgumentSet read_in_place() const {
        ArgumentSet centre = 0;
        ArgumentSet beside = 0;
        for (int i = 0; i < count; ++i)
            (reads[i].offset == Vec<3, int>{} ? centre : beside) |= ArgumentSet{1} << reads[i].argument;
        return centre & ~beside;
    }
};

/// A read, or an operation on earlier entries of the tape.
struct TapeEntry {
    Read read;
    int operands[3] = {-1, -1, -1};
};

/// Without `entries`, it only counts.
struct Tape {
    TapeEntry* entries = nullptr;
    int size = 0;
    int reads = 0;
    ArgumentSet written = 0;
    ArgumentSet written_twice = 0;
    unsigned derivative_axes = 0;
};

/// The number that knows only where it came from.
struct Probe {
    constexpr Probe() = default;
    SURI_FN constexpr explicit Probe(Number auto) {}

    SURI_FN constexpr Probe(Tape& on, TapeEntry const& origin) : tape(&on), entry(on.size++) {
        if (on.entries != nullptr)
            on.entries[entry] = origin;
    }

    Tape* tape = nullptr; ///< null if it depends on no field
    int entry = -1;
};

template <int Rank>
struct ProbePoint {
    static constexpr int rank = Rank;
    using Uniform = Probe;
    using Lanes = Probe;
    using Condition = Probe;

    template <class Op>
    SURI_FN static constexpr Probe compute(Probe a, Probe b = {}, Probe c = {}) {
        Tape* const on = a.tape != nullptr ? a.tape : b.tape != nullptr ? b.tape : c.tape;
        return on == nullptr ? Probe() : Probe(*on, {{}, {a.entry, b.entry, c.entry}});
    }

    template <class Op>
    SURI_FN static constexpr Probe compute_uniform(auto...) {
        return {};
    }

    template <int Argument>
    SURI_FN constexpr Probe read(int x, int y, int z) {
        ++tape.reads;
        return {tape, {.read = {Argument, {x, y, z}}}};
    }

    template <int Argument>
    SURI_FN constexpr void write(Probe value) {
        constexpr ArgumentSet self = ArgumentSet{1} << Argument;
        tape.written_twice |= tape.written & self;
        tape.written |= self;
        if (tape.entries != nullptr && value.tape != nullptr)
            tape.entries[value.entry].read.outputs |= self;
    }

    template <int Argument>
    SURI_FN constexpr Probe number() const {
        return {};
    }

    template <int Axis, int Power>
    SURI_FN constexpr Probe inverse_spacing() {
        tape.derivative_axes |= 1U << Axis;
        return {};
    }

    Tape tape;
};

template <class S>
constexpr Tape record(TapeEntry* entries) {
    ProbePoint<S::rank> point{{entries}};
    S::call(point, typename S::Arguments{});
    return point.tape;
}

template <class S>
constexpr auto find_footprint() {
    // If the compiler objects here, the stencil's operator() or something that it calls is not constexpr.
    constexpr Tape the_stencil_must_be_constexpr = record<S>(nullptr);
    constexpr int size = the_stencil_must_be_constexpr.size;
    TapeEntry entries[static_cast<std::size_t>(size) + 1];
    Tape const tape = record<S>(entries);

    // Walking backwards hands each output's bit down to the reads that it depends on.
    Footprint<the_stencil_must_be_constexpr.reads> footprint{
        tape.written, tape.written_twice, tape.derivative_axes, 0, {}};
    for (int i = size - 1; i >= 0; --i) {
        for (int const operand : entries[i].operands)
            if (operand >= 0)
                entries[operand].read.outputs |= entries[i].read.outputs;
        if (entries[i].read.argument >= 0)
            footprint.reads[footprint.count++] = entries[i].read;
    }
    return footprint;
}

template <class S>
inline constexpr auto footprint_of = find_footprint<S>();

} // namespace suri::detail
