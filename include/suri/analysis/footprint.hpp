// Finds a stencil's footprint, which is what it reads and writes, by calling it with probes.
#pragma once

#include <suri/analysis/probe.hpp>
#include <suri/analysis/signature.hpp>

namespace suri::detail {

struct Summary : Effects {
    int count = 0;       ///< This is the number of distinct reads.
    int field_reads = 0; ///< This leaves out the reads of metrics, which stay in cache.
    /// This counts the distinct operations that vary from point to point and that an output depends on.
    int operations = 0;
    SlotSet read_at_centre = 0;
    SlotSet read_beside = 0;

    constexpr int fields_read() const { return size_of((read_at_centre | read_beside) & ~metrics); }

    /// Says whether arithmetic and registers limit the stencil's speed.
    constexpr bool large(int most_operations = 400) const { return count > 128 || operations > most_operations; }

    /// Returns the slots that are read at the present point and nowhere else.
    constexpr SlotSet read_in_place() const { return read_at_centre & ~read_beside; }
};

template <int Capacity>
struct Footprint : Summary {
    Read reads[static_cast<std::size_t>(Capacity) + 1];
};

template <class S>
constexpr Tape record(TapeEntry* entries) {
    ProbePoint<S::rank, S::stretched_axes> point{{{}, entries}, S::metrics()};
    S::call(point);
    return point.tape;
}

/// Walks the tape backwards, which hands each output's bit down to the reads that the output depends on. `table` is a
/// hash table that finds equal entries. It has `2 * tape.size + 1` buckets.
constexpr Summary summarise(Tape const& tape, int* table, Read* reads) {
    Summary summary{tape};
    auto const buckets = 2 * static_cast<std::uint64_t>(tape.size) + 1;
    for (int i = tape.size - 1; i >= 0; --i) {
        auto& entry = tape.entries[i];
        auto const& read = entry.read;
        if (read.slot < 0 && read.outputs == 0)
            continue;
        for (int const operand : entry.operands)
            if (operand >= 0)
                tape.entries[operand].read.outputs |= read.outputs;

        auto bucket = entry.key % buckets;
        while (table[bucket] != 0 && tape.entries[table[bucket] - 1].key != entry.key)
            bucket = (bucket + 1) % buckets;
        if (table[bucket] != 0) {
            if (read.slot >= 0)
                reads[tape.entries[table[bucket] - 1].operands[0]].outputs |= read.outputs;
            continue;
        }
        table[bucket] = i + 1;
        summary.operations += entry.cost;
        if (read.slot >= 0) {
            bool const centre = read.x == 0 && read.y == 0 && read.z == 0;
            (centre ? summary.read_at_centre : summary.read_beside) |= SlotSet{1} << read.slot;
            entry.operands[0] = summary.count; // A read has no operands, so this can hold its index in `reads`.
            reads[summary.count++] = read;
            summary.field_reads += contains(tape.metrics, read.slot) ? 0 : 1;
        }
    }
    return summary;
}

template <class S>
concept CanBeProbed = requires { typename mp::mp_int<record<S>(nullptr).size>; };

/// Lets the compiler say, once, which line keeps a stencil from being probed.
template <class S>
void explain_failed_probe() {
    // If the compiler objects here, the stencil's operator() or something that it calls is not constexpr.
    [[maybe_unused]] constexpr Tape the_stencil_must_be_constexpr = record<S>(nullptr);
}

template <class S>
constexpr auto find_footprint() {
    constexpr Tape counted = record<S>(nullptr);
    constexpr auto size = static_cast<std::size_t>(counted.size);
    TapeEntry entries[size + 1];
    int table[2 * size + 1]{};
    Footprint<counted.reads> footprint{};
    static_cast<Summary&>(footprint) = summarise(record<S>(entries), table, footprint.reads);
    return footprint;
}

template <class S>
inline constexpr auto footprint_of = find_footprint<S>();

template <class S>
inline constexpr auto footprint_of<InDouble<S>> = footprint_of<S>;

template <class S>
constexpr auto find_metrics() {
    ProbePoint<S::rank, S::stretched_axes> point{{}, S::metrics()};
    S::call(point);
    return point.metrics;
}

template <class S>
inline constexpr auto metrics_of = find_metrics<S>();

template <class S, class Indices = std::make_integer_sequence<int, metrics_of<S>.count>>
struct WithMetrics;

/// Gives the signature of a stage on a stretched grid a slot for each metric that it reads.
template <class S, int... Nth>
struct WithMetrics<S, std::integer_sequence<int, Nth...>> : S {
    using Leaves =
        mp::mp_push_back<typename S::Leaves, MetricParameter<metrics_of<S>.keys[Nth], typename S::Precision>...>;
    static constexpr int count = mp::mp_size<Leaves>::value;
    using Slots = std::make_integer_sequence<int, count>;
    static constexpr bool has_own_pitches = true;

    template <int Slot>
    using Leaf = mp::mp_at_c<Leaves, std::size_t{Slot}>;

    template <int Key>
    static constexpr int metric_slot = ((metrics_of<S>.keys[Nth] == Key ? S::count + Nth : 0) + ... + 0);

    static constexpr auto metrics() { return metrics_of<S>; }
};

template <class S, class Indices>
inline constexpr auto footprint_of<WithMetrics<S, Indices>> = footprint_of<S>;

} // namespace suri::detail
