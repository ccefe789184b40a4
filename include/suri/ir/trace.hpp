// The point whose numbers are symbols. A stencil that is called with it records its graph.
#pragma once

#include <suri/analysis/signature.hpp>

namespace suri::detail::symbolic {

enum class Kind : std::uint8_t { real, uniform, condition, whole };

/// The operations come first, in the order of `Operations`.
// clang-format off
enum class Code : std::uint8_t {
    negate, add, subtract, multiply, divide, mul_add, add_mul, mul_subtract, subtract_mul, min, max, abs,
    sqrt, exp, log, sin, cos, tanh, pow, whole_pow, remainder, bit_and, bit_or,
    less, less_equal, greater, greater_equal, equal, not_equal, logical_not, logical_and, logical_or, select,
    convert, literal, number, inverse_spacing, read, position, index, step_number
};

using Operations = mp::mp_list<
    op::Negate, op::Add, op::Subtract, op::Multiply, op::Divide, op::MulAdd, op::AddMul, op::MulSubtract,
    op::SubtractMul, op::Min, op::Max, op::Abs,
    op::Sqrt, op::Exp, op::Log, op::Sin, op::Cos, op::Tanh, op::Pow, op::WholePow, op::Remainder, op::BitAnd, op::BitOr,
    op::Less, op::LessEqual, op::Greater, op::GreaterEqual, op::Equal, op::NotEqual, op::Not, op::And, op::Or,
    op::Select>;
// clang-format on

static_assert(mp::mp_size<Operations>::value == std::size_t{static_cast<int>(Code::convert)});

// These add to the graph that the calling thread is tracing, and return the node's number.
int trace_operation(Code code, Kind kind, int a, int b = -1, int c = -1) noexcept;
int trace_literal(Kind kind, double value) noexcept;
int trace_integer(Index value) noexcept;
int trace_leaf(Code code, Kind kind, int slot, int x = 0, int y = 0, int z = 0) noexcept;
int traced_slot(int literal) noexcept;
void trace_write(int slot, bool is_rate, int value) noexcept;

template <Kind K>
struct Symbol {
    constexpr Symbol() = default;
    SURI_FN constexpr Symbol(std::in_place_t, int its_node) : node(its_node) {}

    template <Number X>
    SURI_FN explicit Symbol([[maybe_unused]] X value) {
        if constexpr (K == Kind::whole && Integer<X>)
            SURI_ON_HOST(node = trace_integer(static_cast<Index>(value)));
        else
            SURI_ON_HOST(node = trace_literal(K, static_cast<double>(value)));
    }

    template <Kind Other>
        requires(Other != K)
    SURI_FN explicit Symbol([[maybe_unused]] Symbol<Other> other) {
        SURI_ON_HOST(node = trace_operation(Code::convert, K, other.node));
    }

    int node = static_cast<int>(K); ///< a graph begins with the zero of each kind
};

template <int Rank>
struct TracePoint {
    static constexpr int rank = Rank;
    using Uniform = Symbol<Kind::uniform>;
    using Lanes = Symbol<Kind::real>;
    using Condition = Symbol<Kind::condition>;
    using Integers = Symbol<Kind::whole>;

    /// Inlining all of a large stencil would take the compiler most of its time, and this runs only once.
    static constexpr bool keeps_calls = true;

    template <class Part, class... Args>
    __attribute__((noinline)) SURI_HOST_DEVICE static auto out_of_line(Args&&... args) {
        return Part::at(args...);
    }

    template <class Op>
    SURI_FN static auto compute(auto... operands) {
        return apply<Op, (Op::yields_condition ? Kind::condition : Kind::real)>(operands.node...);
    }

    template <class Op>
    SURI_FN static Uniform compute_uniform(auto... operands) {
        return apply<Op, Kind::uniform>(operands.node...);
    }

    template <class Op>
    SURI_FN static auto compute_whole(auto... operands) {
        return apply<Op, (Op::yields_condition ? Kind::condition : Kind::whole)>(operands.node...);
    }

    SURI_FN static Lanes to_lanes(Integers integers) { return Lanes(integers); }
    SURI_FN static Integers to_integers(auto x) { return Integers(x); }
    SURI_FN static int to_slot([[maybe_unused]] Uniform number) { SURI_ON_HOST(return traced_slot(number.node)); }

    template <class Leaf>
    SURI_FN Lanes read(int slot, int x, int y, int z) const {
        constexpr auto place = place_of_reads<Leaf>;
        return leaf<Kind::real>(Code::read, slot, spans(place, 0) ? x : 0, spans(place, 1) ? y : 0,
                                spans(place, 2) ? z : 0);
    }

    template <class Leaf>
    SURI_FN Integers read_whole(int slot) const {
        return leaf<Kind::whole>(Code::read, slot);
    }

    template <bool Rate>
    SURI_FN void write([[maybe_unused]] int slot, [[maybe_unused]] Lanes value) const {
        SURI_ON_HOST(trace_write(slot, Rate, value.node));
    }

    template <class Node>
    SURI_FN int cache(Uniform const* /*numbers*/) const {
        return 0;
    }

    template <class Node>
    SURI_FN Lanes cached(int /*place*/, Uniform const* numbers, int x, int y, int z) {
        return Node::at(*this, numbers, x, y, z);
    }

    SURI_FN Uniform number(int slot) const { return leaf<Kind::uniform>(Code::number, slot); }

    template <int Axis, int Power>
    SURI_FN Uniform inverse_spacing() const {
        return leaf<Kind::uniform>(Code::inverse_spacing, Axis, Power);
    }

    template <int Axis, bool Staggered>
    SURI_FN Lanes position(int offset) const {
        return leaf<Kind::real>(Code::position, Axis, offset, Staggered);
    }

    template <int Axis>
    SURI_FN Integers index() const {
        return leaf<Kind::whole>(Code::index, Axis);
    }

    SURI_FN Integers step_number() const { return leaf<Kind::whole>(Code::step_number, 0); }

private:
    template <class Op, Kind K, class... Nodes>
    SURI_FN static Symbol<K> apply([[maybe_unused]] Nodes... nodes) {
        [[maybe_unused]] constexpr auto code = static_cast<Code>(mp::mp_find<Operations, Op>::value);
        SURI_ON_HOST(return Symbol<K>(std::in_place, trace_operation(code, K, nodes...)));
    }

    template <Kind K, class... Numbers>
    SURI_FN static Symbol<K> leaf([[maybe_unused]] Code code, [[maybe_unused]] Numbers... numbers) {
        SURI_ON_HOST(return Symbol<K>(std::in_place, trace_leaf(code, K, numbers...)));
    }
};

/// Its address stands for the signature.
template <class S>
inline char signature_tag = 0;

template <class S>
void call_with_symbols() {
    TracePoint<S::rank> point;
    S::call(point);
}

} // namespace suri::detail::symbolic
