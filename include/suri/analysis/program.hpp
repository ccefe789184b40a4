// Records a stencil, in a constant expression, as a straight-line program. The functor's loops, arrays and calls have
// then all been resolved, and each distinct value is computed once, whatever the compiler would have made of them.
#pragma once

#include <suri/analysis/footprint.hpp>

namespace suri::detail {

/// These are the four kinds of number that a `StencilPoint` computes with.
enum class ValueKind : std::uint8_t { invariant, real, condition, integer };

struct Instruction {
    Opcode opcode = Opcode::literal;
    ValueKind kind = ValueKind::invariant;       ///< This is the kind of the result.
    ValueKind arithmetic = ValueKind::invariant; ///< The operands that are not conditions are converted to this kind.
    bool varies = false;                         ///< This says whether the result changes along a row.
    bool from_cache = false;                     ///< The `slot` of such a read is an index into the cache.
    int operands[3] = {-1, -1, -1};
    int slot = 0; ///< For a position, an index or a spacing, this is the axis.
    /// These are a read's offsets. A position keeps its offset in `x` and its staggering in `y`, and a spacing keeps
    /// its power in `x`.
    int x = 0;
    int y = 0;
    int z = 0;
    /// These are a literal's bits, as an `Index` if it is an integer and otherwise as a double.
    std::uint64_t bits = 0;

    SURI_FN constexpr std::uint64_t hash() const {
        constexpr std::uint64_t odd = 0x9e37'79b9'7f4a'7c15;
        Index const uses = (Index{operands[0]} * 8'191 + operands[1]) * 8'191 + operands[2];
        Index const place = (((Index{x} * 1'021 + y) * 1'021 + z) * 257 + slot) * 257 + static_cast<Index>(opcode);
        return (((bits ^ bits >> 32U) * odd + static_cast<std::uint64_t>(uses)) * odd +
                static_cast<std::uint64_t>(place)) *
               odd;
    }

    constexpr bool operator==(Instruction const&) const = default;
};

/// Keeps a recording from being a constant expression. The stencil is then called as it is written.
SURI_HOST_DEVICE void cannot_record() {}

/// Collects distinct instructions. `buckets` is a hash table with twice as many entries as `instructions`.
struct Recording {
    SURI_FN constexpr int add(Instruction const& next) {
        auto bucket = static_cast<int>((next.hash() >> 33U) % (2 * static_cast<std::uint64_t>(capacity)));
        for (; buckets[bucket] != 0; bucket = (bucket + 1) % (2 * capacity))
            if (instructions[buckets[bucket] - 1] == next)
                return buckets[bucket] - 1;
        if (size == capacity)
            return cannot_record(), 0;
        instructions[size] = next;
        buckets[bucket] = ++size;
        return size - 1;
    }

    Instruction* instructions;
    int* buckets;
    int capacity;
    int* results; ///< This has an instruction's number for each slot, or for each cached term.
    int size = 0;
};

/// Stands for the result of an instruction, or for a literal that no instruction has used yet.
struct Recorded {
    constexpr Recorded() = default;
    SURI_FN constexpr explicit Recorded(Number auto value) : literal(static_cast<double>(value)) {}
    SURI_FN constexpr Recorded(Recording* in, Instruction const& instruction)
        : recording(in), id(in->add(instruction)) {}

    SURI_FN constexpr bool is(double value) const { return recording == nullptr && !is_integer && literal == value; }

    SURI_FN constexpr int id_in(Recording& in) const {
        if (recording != nullptr)
            return id;
        return is_integer ? in.add(Instruction{.kind = ValueKind::integer, .bits = static_cast<std::uint64_t>(integer)})
                          : in.add(Instruction{.bits = __builtin_bit_cast(std::uint64_t, literal)});
    }

    Recording* recording = nullptr;
    int id = -1;
    bool is_integer = false;
    double literal = 0;
    Index integer = 0;
};

/// An invariant becomes a `Recorded` when it meets a field, and then has the stage's precision.
struct RecordedInvariant : Recorded {
    constexpr RecordedInvariant() = default;
    SURI_FN constexpr explicit RecordedInvariant(Number auto value) : Recorded(value) {}
    SURI_FN constexpr explicit RecordedInvariant(Recorded const& value) : Recorded(value) {}
};

/// This `StencilPoint` records either a stencil's results, or the terms that the stencil caches.
template <int Rank, int Stretched>
struct RecordingPoint {
    static constexpr int rank = Rank;
    static constexpr int stretched_axes = Stretched;
    using Invariant = RecordedInvariant;
    using Simd = Recorded;
    using Condition = Recorded;
    using Integers = Recorded;

    template <Opcode Op>
    SURI_FN static constexpr Recorded compute(Recorded a, Recorded b = {}, Recorded c = {}) {
        // Loops over a lattice's directions are full of these factors.
        if constexpr (Op == Opcode::multiply) {
            if (a.is(1) || b.is(1))
                return a.is(1) ? b : a;
            if (a.is(-1) || b.is(-1))
                return compute<Opcode::negate>(a.is(-1) ? b : a);
        }
        return operation(Op, arity_of<Op>, yields_condition<Op> ? ValueKind::condition : ValueKind::real,
                         ValueKind::real, a, b, c);
    }

    template <Opcode Op>
    SURI_FN static constexpr Invariant compute_invariant(Recorded a, Recorded b = {}, Recorded c = {}) {
        return Invariant(operation(Op, arity_of<Op>, ValueKind::invariant, ValueKind::invariant, a, b, c));
    }

    template <Opcode Op>
    SURI_FN static constexpr Recorded compute_integer(Recorded a, Recorded b = {}) {
        return operation(Op, arity_of<Op>, yields_condition<Op> ? ValueKind::condition : ValueKind::integer,
                         ValueKind::integer, a, b, {});
    }

    SURI_FN static constexpr Recorded to_simd(Recorded integers) {
        return operation(Opcode::convert, 1, ValueKind::real, ValueKind::integer, integers, {}, {});
    }

    SURI_FN static constexpr Recorded to_integers(Recorded x) {
        return operation(Opcode::convert, 1, ValueKind::integer, ValueKind::real, x, {}, {});
    }

    SURI_FN static constexpr Recorded to_integers(Invariant x) {
        return operation(Opcode::convert, 1, ValueKind::integer, ValueKind::invariant, x, {}, {});
    }

    SURI_FN static constexpr Recorded to_integers(Integer auto x) {
        Recorded made;
        made.is_integer = true;
        made.integer = static_cast<Index>(x);
        return made;
    }

    SURI_FN static constexpr int to_slot(Recorded number) { return static_cast<int>(number.literal); }

    template <class Leaf>
    SURI_FN constexpr Recorded read(int slot, int x, int y, int z, ValueKind kind = ValueKind::real) {
        return {recording, Instruction{.opcode = Opcode::read,
                                       .kind = kind,
                                       .varies = spans(Leaf::location, 0),
                                       .slot = slot,
                                       .x = spans(Leaf::location, 0) ? x : 0,
                                       .y = spans(Leaf::location, 1) ? y : 0,
                                       .z = spans(Leaf::location, 2) ? z : 0}};
    }

    template <int Key>
    SURI_FN constexpr Recorded metric(int x, int y, int z) {
        return read<MetricParameter<Key>>(metrics.slot_of(Key), x, y, z);
    }

    template <class Leaf>
    SURI_FN constexpr Recorded read_integer(int slot) {
        return read<Leaf>(slot, 0, 0, 0, ValueKind::integer);
    }

    template <bool Rate>
    SURI_FN constexpr void write(int slot, Recorded value) {
        if (!fills_cache)
            recording->results[slot] = value.id_in(*recording);
    }

    template <class Node>
    SURI_FN constexpr int cache(Invariant const* numbers) {
        if (fills_cache)
            recording->results[cached_count] = Node::at(*this, numbers, 0, 0, 0).id_in(*recording);
        return cached_count++;
    }

    template <class Node>
    SURI_FN constexpr Recorded cached(int cache_index, Invariant const* numbers, int x, int y, int z) {
        if (fills_cache)
            return Node::at(*this, numbers, x, y, z);
        return {recording, Instruction{.opcode = Opcode::read,
                                       .kind = ValueKind::real,
                                       .varies = true,
                                       .from_cache = true,
                                       .slot = cache_index,
                                       .x = x,
                                       .y = y,
                                       .z = z}};
    }

    SURI_FN constexpr Invariant number(int slot) const {
        return Invariant(Recorded(recording, Instruction{.opcode = Opcode::number, .slot = slot}));
    }

    template <int Axis, int Power>
    SURI_FN constexpr Invariant inverse_spacing() const {
        return Invariant(Recorded(recording, Instruction{.opcode = Opcode::inverse_spacing, .slot = Axis, .x = Power}));
    }

    template <int Axis, bool Staggered>
    SURI_FN constexpr Recorded position(int offset) const {
        return {recording, Instruction{.opcode = Opcode::position,
                                       .kind = ValueKind::real,
                                       .varies = Axis == 0,
                                       .slot = Axis,
                                       .x = offset,
                                       .y = Staggered ? 1 : 0}};
    }

    template <int Axis>
    SURI_FN constexpr Recorded index() const {
        return {recording,
                Instruction{.opcode = Opcode::index, .kind = ValueKind::integer, .varies = Axis == 0, .slot = Axis}};
    }

    SURI_FN constexpr Recorded step_number() const {
        return {recording, Instruction{.opcode = Opcode::step_number, .kind = ValueKind::integer}};
    }

    Recording* recording;
    bool fills_cache;
    MetricSlots<Stretched> metrics;
    int cached_count = 0;

private:
    SURI_FN static constexpr Recorded operation(Opcode opcode, int arity, ValueKind kind, ValueKind arithmetic,
                                                Recorded const& a, Recorded const& b, Recorded const& c) {
        Recording* const in = a.recording != nullptr ? a.recording : b.recording != nullptr ? b.recording : c.recording;
        if (in == nullptr)
            return fold(opcode, a.literal, b.literal);
        auto const varies = [](Recorded const& x) {
            return x.recording != nullptr && x.recording->instructions[x.id].varies;
        };
        int const first = a.id_in(*in);
        int const second = arity > 1 ? b.id_in(*in) : -1;
        bool const swaps = (opcode == Opcode::add || opcode == Opcode::multiply) && second < first;
        return {in, Instruction{
                        .opcode = opcode,
                        .kind = kind,
                        .arithmetic = arithmetic,
                        .varies = varies(a) || varies(b) || varies(c),
                        .operands = {swaps ? second : first, swaps ? first : second, arity > 2 ? c.id_in(*in) : -1}}};
    }

    /// Literals belong to no recording, so an operation on them alone must be done here. That is possible where floats
    /// and doubles give the same result, as with a sum that is still zero.
    SURI_FN static constexpr Recorded fold(Opcode opcode, double a, double b) {
        if (opcode == Opcode::negate)
            return Recorded(-a);
        auto const is_float = [](double x) { return static_cast<double>(static_cast<float>(x)) == x; };
        double const result = opcode == Opcode::add ? a + b : opcode == Opcode::subtract ? a - b : a * b;
        if ((opcode != Opcode::add && opcode != Opcode::subtract && opcode != Opcode::multiply) || !is_float(a) ||
            !is_float(b) || !is_float(result))
            cannot_record();
        return Recorded(result);
    }
};

/// A longer program would take a compiler minutes.
inline constexpr int most_instructions = 4096;

/// Holds the instructions that the results depend on. Those that do not vary along a row come first.
template <int Capacity, int Results>
struct RecordedProgram {
    Instruction instructions[static_cast<std::size_t>(Capacity)];
    int first_varying = 0;
    int size = 0;
    std::uint64_t digest = 0;
    int last_read_in_place = -1; ///< After this instruction, no read can see a result of the same point.
    int results[static_cast<std::size_t>(Results)]{}; ///< A slot that is not written has −1.
};

template <class S, bool FillsCache, int Capacity>
constexpr auto record_program() {
    RecordedProgram<Capacity, FillsCache ? footprint_of<S>.cached : S::count> program;
    for (int& result : program.results)
        result = -1;
    Instruction all[std::size_t{Capacity}];
    int buckets[2 * std::size_t{Capacity}]{};
    Recording recording{all, buckets, Capacity, program.results};
    RecordingPoint<S::rank, S::stretched_axes> point{&recording, FillsCache, S::metrics()};
    S::call(point);

    bool needed[std::size_t{Capacity}]{};
    for (int const result : program.results)
        if (result >= 0)
            needed[result] = true;
    for (int id = recording.size - 1; id >= 0; --id)
        for (int nth = 0; nth < 3 && needed[id] && all[id].operands[nth] >= 0; ++nth)
            needed[all[id].operands[nth]] = true;

    int renumbered[std::size_t{Capacity}]{};
    for (bool const varying : {false, true}) {
        program.first_varying = program.size;
        for (int id = 0; id < recording.size; ++id) {
            if (!needed[id] || all[id].varies != varying)
                continue;
            renumbered[id] = program.size;
            if (auto const& in = all[id]; in.opcode == Opcode::read && in.x == 0 && in.y == 0 && in.z == 0)
                program.last_read_in_place = program.size;
            for (int& operand : (program.instructions[program.size++] = all[id]).operands)
                operand = operand < 0 ? -1 : renumbered[operand];
        }
    }
    for (int& result : program.results)
        result = result < 0 ? -1 : renumbered[result];
    for (int id = 0; id < program.size; ++id)
        program.digest = program.digest * 31 + program.instructions[id].hash();
    for (int const result : program.results)
        program.digest = program.digest * 31 + static_cast<std::uint64_t>(result);
    return program;
}

template <class S, bool FillsCache, int Capacity>
concept RecordsWithin = requires { typename mp::mp_int<record_program<S, FillsCache, Capacity>().size>; };

/// A tight capacity saves compile time. The probes count neither literals nor loop invariants, so it may be too tight.
template <class S, bool FillsCache>
inline constexpr int capacity_for = [] {
    constexpr int tight = static_cast<int>(lesser(3 * record<S>(nullptr).size + 4 * S::count + 64, most_instructions));
    return RecordsWithin<S, FillsCache, tight> ? tight : most_instructions;
}();

/// A stencil cannot be recorded if it is too long for the compiler's limits, or computes with literals in a way that
/// depends on the precision.
template <class S, bool FillsCache>
concept CanBeRecorded = footprint_of<S>.count + footprint_of<S>.operations <= 2 * most_instructions &&
                        RecordsWithin<S, FillsCache, capacity_for<S, FillsCache>>;

template <class S, bool FillsCache>
inline constexpr auto program_of = record_program<S, FillsCache, capacity_for<S, FillsCache>>();

/// Says whether a call at run time does what was recorded. A functor that asks `std::is_constant_evaluated` may not.
template <class S, bool FillsCache>
constexpr bool records_alike() {
    constexpr std::uint64_t recorded = program_of<S, FillsCache>.digest;
    return record_program<S, FillsCache, capacity_for<S, FillsCache>>().digest == recorded;
}

} // namespace suri::detail
