// Tracing, the first step towards generated code and gradients. A stencil that is called with a `TracePoint` computes
// with symbols, and so records its graph. Users' GPU compilers see this file, so it stays small.
#pragma once

#include <suri/analysis/signature.hpp>

namespace suri::detail::ir {

enum class Kind : std::uint8_t { real, invariant, condition, integer };

/// Identifies a node within its graph.
enum class NodeId : int { none = -1, first = 0 };

/// Every graph begins with the zero of each kind.
template <Kind K>
inline constexpr NodeId zero_node = static_cast<NodeId>(K);

// These work on the graph that the calling thread is tracing.
NodeId trace_operation(Opcode opcode, Kind kind, NodeId a, NodeId b = NodeId::none, NodeId c = NodeId::none) noexcept;
NodeId trace_literal(Kind kind, double value) noexcept;
NodeId trace_integer(Index value) noexcept;
NodeId trace_leaf(Opcode opcode, Kind kind, int slot, int x = 0, int y = 0, int z = 0) noexcept;
int traced_slot(NodeId literal) noexcept;
void trace_write(int slot, bool is_rate, NodeId value) noexcept;
void trace_metrics(int const* keys, int count) noexcept;

template <Kind K>
struct Symbol {
    constexpr Symbol() = default;
    SURI_FN constexpr Symbol(std::in_place_t, NodeId its_node) : node(its_node) {}

    template <Number X>
    SURI_FN explicit Symbol([[maybe_unused]] X value) {
        if constexpr (K == Kind::integer && Integer<X>)
            SURI_ON_HOST(node = trace_integer(static_cast<Index>(value)));
        else
            SURI_ON_HOST(node = trace_literal(K, static_cast<double>(value)));
    }

    template <Kind Other>
        requires(Other != K)
    SURI_FN explicit Symbol([[maybe_unused]] Symbol<Other> other) {
        SURI_ON_HOST(node = trace_operation(Opcode::convert, K, other.node));
    }

    NodeId node = zero_node<K>;
};

template <int Rank, int Stretched = 0>
struct TracePoint {
    static constexpr int rank = Rank;
    static constexpr int stretched_axes = Stretched;
    using Invariant = Symbol<Kind::invariant>;
    using Simd = Symbol<Kind::real>;
    using Condition = Symbol<Kind::condition>;
    using Integers = Symbol<Kind::integer>;

    /// Inlining all of a large stencil would take the compiler most of its time, and this runs only once.
    static constexpr bool keeps_calls = true;

    template <class Part, class... Args>
    __attribute__((noinline)) SURI_HOST_DEVICE static auto out_of_line(Args&&... args) {
        return Part::at(args...);
    }

    template <Opcode Op>
    SURI_FN static auto compute(auto... operands) {
        return apply<Op, (yields_condition<Op> ? Kind::condition : Kind::real)>(operands.node...);
    }

    template <Opcode Op>
    SURI_FN static Invariant compute_invariant(auto... operands) {
        return apply<Op, Kind::invariant>(operands.node...);
    }

    template <Opcode Op>
    SURI_FN static auto compute_integer(auto... operands) {
        return apply<Op, (yields_condition<Op> ? Kind::condition : Kind::integer)>(operands.node...);
    }

    SURI_FN static Simd to_simd(Integers integers) { return Simd(integers); }
    SURI_FN static Integers to_integers(auto x) { return Integers(x); }
    SURI_FN static int to_slot([[maybe_unused]] Invariant number) { SURI_ON_HOST(return traced_slot(number.node)); }

    template <class Leaf>
    SURI_FN Simd read(int slot, int x, int y, int z) const {
        constexpr auto place = location_of_reads<Leaf>;
        return leaf<Kind::real>(Opcode::read, slot, spans(place, 0) ? x : 0, spans(place, 1) ? y : 0,
                                spans(place, 2) ? z : 0);
    }

    template <int Key>
    SURI_FN Simd metric(int x, int y, int z) {
        return read<MetricParameter<Key>>(metrics.slot_of(Key), x, y, z);
    }

    template <class Leaf>
    SURI_FN Integers read_integer(int slot) const {
        return leaf<Kind::integer>(Opcode::read, slot);
    }

    template <bool Rate>
    SURI_FN void write([[maybe_unused]] int slot, [[maybe_unused]] Simd value) const {
        SURI_ON_HOST(trace_write(slot, Rate, value.node));
    }

    template <class Node>
    SURI_FN int cache(Invariant const* /*numbers*/) const {
        return 0;
    }

    template <class Node>
    SURI_FN Simd cached(int /*place*/, Invariant const* numbers, int x, int y, int z) {
        return Node::at(*this, numbers, x, y, z);
    }

    SURI_FN Invariant number(int slot) const { return leaf<Kind::invariant>(Opcode::number, slot); }

    template <int Axis, int Power>
    SURI_FN Invariant inverse_spacing() const {
        return leaf<Kind::invariant>(Opcode::inverse_spacing, Axis, Power);
    }

    template <int Axis, bool Staggered>
    SURI_FN Simd position(int offset) const {
        return leaf<Kind::real>(Opcode::position, Axis, offset, Staggered);
    }

    template <int Axis>
    SURI_FN Integers index() const {
        return leaf<Kind::integer>(Opcode::index, Axis);
    }

    SURI_FN Integers step_number() const { return leaf<Kind::integer>(Opcode::step_number, 0); }

    MetricSlots<Stretched> metrics;

private:
    template <Opcode Op, Kind K, class... Nodes>
    SURI_FN static Symbol<K> apply([[maybe_unused]] Nodes... nodes) {
        SURI_ON_HOST(return Symbol<K>(std::in_place, trace_operation(Op, K, nodes...)));
    }

    template <Kind K, class... Numbers>
    SURI_FN static Symbol<K> leaf([[maybe_unused]] Opcode opcode, [[maybe_unused]] Numbers... numbers) {
        SURI_ON_HOST(return Symbol<K>(std::in_place, trace_leaf(opcode, K, numbers...)));
    }
};

/// The address of this variable identifies the signature.
template <class S>
inline char signature_tag = 0;

template <class S>
void call_with_symbols() {
    TracePoint<S::rank, S::stretched_axes> point{S::metrics()};
    S::call(point);
    if constexpr (S::stretched_axes != 0)
        trace_metrics(point.metrics.keys, point.metrics.count);
}

} // namespace suri::detail::ir
