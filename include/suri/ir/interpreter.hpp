// Runs an expression graph with no compiler, as bytecode. It serves gradients at walls and on small grids, and the
// builder folds constants with it. Every register has eight bytes: it holds a real as a double, an integer as its bits,
// and a condition as 0 or 1.
#pragma once

#include <suri/core/box.hpp>
#include <suri/grid/element.hpp>
#include <suri/grid/geometry.hpp>
#include <suri/ir/trace.hpp>
#include <suri/kernel/bits.hpp>
#include <suri/stencil/pack_arithmetic.hpp>

namespace suri::detail::ir {

struct Instruction {
    Opcode opcode;
    Kind kind;
    Kind takes; ///< This is the kind of its first operand.
    bool is_leaf;
    bool narrows; ///< This says whether its result is rounded to a float.
    ElementType type;
    int to;
    int operands[3];
    int slot; ///< For a position or an index, this is the axis.
    Vec<3, int> offset;
    double number;         ///< This is a literal's value.
    AxisGeometry geometry; ///< This is a position's axis.
};

/// Stores follow all instructions, so that every read sees the old values.
struct Store {
    int from;
    int slot;
    ElementType type;
    Box<3> region;
};

/// Points to the result and the operands of an operation on `count` lanes.
struct Registers {
    double* to;
    double const* from[3];
    int count;
};

/// Returns the register that holds `value` as a number of this kind.
SURI_FN double as_kind(Kind kind, double value) {
    return kind == Kind::integer ? bit_cast<double>(PackArithmetic<double, 1>::truncate<Index>(value)) : value;
}

template <Opcode Op, unsigned Nth, class X>
SURI_FN auto as_operand(X x) {
    if constexpr ((condition_operands<Op> >> Nth & 1U) != 0)
        return x != 0;
    else
        return x;
}

template <Opcode Op, class X>
SURI_FN auto apply_to(X a, [[maybe_unused]] X b, [[maybe_unused]] X c) {
    if constexpr (arity_of<Op> == 1)
        return PackForm<Op>::apply(as_operand<Op, 0>(a));
    else if constexpr (arity_of<Op> == 2)
        return PackForm<Op>::apply(as_operand<Op, 0>(a), as_operand<Op, 1>(b));
    else
        return PackForm<Op>::apply(as_operand<Op, 0>(a), b, c);
}

template <Opcode Op, int W>
SURI_FN void operate([[maybe_unused]] Kind takes, Registers registers) {
    using P = Pack<double, W>;
    double const* const* const from = registers.from;
    if constexpr (takes_integers<Op>) {
        if (takes == Kind::integer) {
            for (int i = 0; i < registers.count; ++i) {
                auto const result = apply_to<Op>(bit_cast<Index>(from[0][i]), bit_cast<Index>(from[1][i]), Index{});
                registers.to[i] = yields_condition<Op> ? (result != 0 ? 1 : 0) : bit_cast<double>(Index{result});
            }
            return;
        }
    }
    if constexpr (takes_reals<Op>) {
        for (int i = 0; i < registers.count; i += W) {
            auto result = apply_to<Op>(P::load(from[0] + i), P::load(from[1] + i), P::load(from[2] + i));
            if constexpr (yields_condition<Op>)
                select(result, P(1), P(0)).store(registers.to + i);
            else
                result.store(registers.to + i);
        }
    }
}

/// Computes an operation or a conversion, `W` lanes at a time. `kind` is that of the result, and `takes` is that of the
/// first operand.
template <int W>
SURI_FN void operate(Opcode opcode, Kind kind, Kind takes, Registers registers) {
    switch (opcode) {
#define SURI_OPERATION(name, ...)                                                                                      \
    case Opcode::name:                                                                                                 \
        return operate<Opcode::name, W>(takes, registers);
        SURI_OPERATIONS
#undef SURI_OPERATION
    default:
        for (int i = 0; i < registers.count; ++i) {
            double const value = registers.from[0][i];
            registers.to[i] =
                as_kind(kind, takes == Kind::integer ? static_cast<double>(bit_cast<Index>(value)) : value);
        }
    }
}

/// Returns what a `position` instruction gives at this index along its axis.
SURI_FN double coordinate_at(Instruction const& position, Index index) {
    return position.geometry.coordinate(position.geometry.wrapped(index + position.offset[0]), position.offset[1] != 0);
}

/// Points to a program in the memory of the device that runs it.
struct Bytecode {
    /// Computes the point `at`, in registers that lie `stride` apart. `binding.leaf` gives the value of each leaf that
    /// is not a literal, and `binding.store` takes each result.
    SURI_FN void run(auto const& binding, Vec<3> const& at, double* registers, Index stride) const {
        for (Instruction const* next = instructions; next != instructions + instruction_count; ++next) {
            double* const to = registers + next->to * stride;
            if (next->is_leaf)
                *to = next->opcode == Opcode::literal ? next->number : binding.leaf(*next, at);
            else
                operate<1>(next->opcode, next->kind, next->takes,
                           Registers{to,
                                     {registers + next->operands[0] * stride, registers + next->operands[1] * stride,
                                      registers + next->operands[2] * stride},
                                     1});
            if (next->narrows)
                *to = static_cast<float>(*to);
        }
        for (Store const* store = stores; store != stores + store_count; ++store)
            binding.store(*store, at, registers[store->from * stride]);
    }

    Instruction const* instructions;
    Store const* stores;
    int instruction_count;
    int store_count;
};

} // namespace suri::detail::ir
