// Runs a derived stage with no compiler: at the walls, on small grids, and wherever no code can be generated. All
// values lie in registers of eight bytes: a whole number as its bits, and a condition as 0 or 1.
#pragma once

#include <suri/ir/trace.hpp>
#include <suri/kernel/bits.hpp>
#include <suri/sweep/sites.hpp>

namespace suri::detail::autodiff {

using symbolic::Code;
using symbolic::Kind;

struct Instruction {
    Code code;
    Kind kind;
    Kind takes;   ///< that of its first operand
    bool narrows; ///< whether its result is rounded to a float
    ElementType type;
    int to;
    int operands[3];
    int slot; ///< or an axis
    Vec<3, int> offset;
    double number; ///< of a literal; or a position's spacing
    double origin;
    Index period; ///< of a position's axis, or zero
};

/// They follow all instructions, so that every read sees the old values.
struct Store {
    int from;
    int slot;
    ElementType type;
    Box<3> region;
};

/// The operands of an operation on `count` lanes.
struct Registers {
    double* to;
    double const* from[3];
    int count;
};

template <class Op, class X>
SURI_FN auto apply_to(X a, [[maybe_unused]] X b, [[maybe_unused]] X c) {
    if constexpr (std::same_as<Op, op::Select>)
        return select(a != 0, b, c);
    else if constexpr (std::same_as<Op, op::Not>)
        return a == 0;
    else if constexpr (Op::takes_conditions != 0)
        return Op::apply(a != 0, b != 0);
    else if constexpr (std::is_base_of_v<op::Fused, Op>)
        return Op::apply(a, b, c);
    else if constexpr (requires { Op::apply(a); })
        return Op::apply(a);
    else
        return Op::apply(a, b);
}

template <class Op, int W>
SURI_FN void operate([[maybe_unused]] Kind takes, Registers registers) {
    using P = Pack<double, W>;
    double const* const* const from = registers.from;
    if constexpr (Op::takes_wholes) {
        if (takes == Kind::whole) {
            for (int i = 0; i < registers.count; ++i) {
                auto const result = apply_to<Op>(bit_cast<Index>(from[0][i]), bit_cast<Index>(from[1][i]), Index{});
                registers.to[i] = Op::yields_condition ? (result != 0 ? 1 : 0) : bit_cast<double>(Index{result});
            }
            return;
        }
    }
    if constexpr (Op::takes_reals) {
        for (int i = 0; i < registers.count; i += W) {
            auto result = apply_to<Op>(P::load(from[0] + i), P::load(from[1] + i), P::load(from[2] + i));
            if constexpr (Op::yields_condition)
                select(result, P(1), P(0)).store(registers.to + i);
            else
                result.store(registers.to + i);
        }
    }
}

SURI_FN double as_kind(Kind kind, double value) {
    return kind == Kind::whole ? bit_cast<double>(PackArithmetic<double, 1>::truncate<Index>(value)) : value;
}

template <int W, class... Ops>
SURI_FN void operate(Instruction const& instruction, Registers registers, mp::mp_list<Ops...> /*operations*/) {
    auto const code = static_cast<std::size_t>(instruction.code);
    if (((code == mp::mp_find<mp::mp_list<Ops...>, Ops>::value &&
          (operate<Ops, W>(instruction.takes, registers), true)) ||
         ...))
        return;
    for (int i = 0; i < registers.count; ++i) {
        double const value = registers.from[0][i];
        registers.to[i] = as_kind(
            instruction.kind, instruction.takes == Kind::whole ? static_cast<double>(bit_cast<Index>(value)) : value);
    }
}

SURI_FN double coordinate_at(Instruction const& position, Index index) {
    index += position.offset[0];
    index += index < 0 ? position.period : index >= position.period ? -position.period : 0;
    return mul_add(Pack<double, 1>(static_cast<double>(index) + (position.offset[1] != 0 ? 0 : 0.5)), position.number,
                   position.origin)[0];
}

/// A program in the memory of whoever runs it.
struct Bytecode {
    /// Leaves the results of one point in `registers`, which lie `stride` apart. `leaf` gives what is not computed.
    SURI_FN void run(double* registers, Index stride, auto const& leaf) const {
        for (Instruction const* next = instructions; next != instructions + instruction_count; ++next) {
            double* const to = registers + next->to * stride;
            if (next->code <= Code::convert)
                operate<1>(*next,
                           Registers{to,
                                     {registers + next->operands[0] * stride, registers + next->operands[1] * stride,
                                      registers + next->operands[2] * stride},
                                     1},
                           symbolic::Operations{});
            else
                *to = next->code == Code::literal ? next->number : leaf(*next);
            if (next->narrows)
                *to = static_cast<float>(*to);
        }
    }

    Instruction const* instructions;
    Store const* stores;
    int instruction_count;
    int store_count;
};

/// As many as fit among a kernel's arguments.
inline constexpr int max_derived_slots = 112;

struct StencilSlots {
    struct Slot {
        void const* from;
        void* to;
        Index pitches[2]; ///< along y and z; a profile's that it lacks are zero
    };

    SURI_FN Index offset(int slot, Vec<3> const& at) const {
        return (spans_x[slot] ? at[0] : 0) + at[1] * by_slot[slot].pitches[0] + at[2] * by_slot[slot].pitches[1];
    }

    Slot by_slot[max_derived_slots];
    bool spans_x[max_derived_slots];
    Index step_number;
};

struct FormulaSlots {
    SiteArgument by_slot[max_formula_slots];
};

SURI_FN void store_real(ElementType type, void* to, Index at, double value) {
    if (type == ElementType::float32)
        static_cast<float*>(to)[at] = static_cast<float>(value);
    else
        static_cast<double*>(to)[at] = value;
}

SURI_FN void interpret(Bytecode const& bytecode, StencilSlots const& bound, Vec<3> const& at, double* registers,
                       Index stride) {
    bytecode.run(registers, stride, [&](Instruction const& leaf) SURI_ALWAYS_INLINE {
        if (leaf.code == Code::read)
            return as_kind(leaf.kind, load_element(leaf.type, bound.by_slot[leaf.slot].from,
                                                   bound.offset(leaf.slot, at + Vec<3>(leaf.offset))));
        if (leaf.code == Code::number)
            return *static_cast<double const*>(bound.by_slot[leaf.slot].from);
        if (leaf.code == Code::position)
            return coordinate_at(leaf, at[leaf.slot]);
        return bit_cast<double>(leaf.code == Code::index ? at[leaf.slot] : bound.step_number);
    });
    for (Store const* store = bytecode.stores; store != bytecode.stores + bytecode.store_count; ++store)
        if (store->region.contains(at))
            store_real(store->type, bound.by_slot[store->slot].to, bound.offset(store->slot, at),
                       registers[store->from * stride]);
}

SURI_FN void interpret(Bytecode const& bytecode, SiteArgument const* by_slot, Sites const& sites, Vec<3> const& at,
                       double* registers, Index stride) {
    SitePlace const place(sites, at, 3);
    bytecode.run(registers, stride, [&](Instruction const& leaf) SURI_ALWAYS_INLINE {
        if (leaf.code == Code::read)
            return as_kind(leaf.kind, place.load(by_slot[leaf.slot], Vec<3>(leaf.offset)));
        if (leaf.code == Code::number)
            return SitePlace::number(by_slot[leaf.slot]);
        if (leaf.code == Code::position)
            return place.position(leaf.slot, leaf.offset[0])[0];
        return bit_cast<double>(leaf.code == Code::index ? place.index(leaf.slot) : sites.step_number);
    });
    for (Store const* store = bytecode.stores; store != bytecode.stores + bytecode.store_count; ++store)
        static_cast<double*>(by_slot[store->slot].data)[dot(at, by_slot[store->slot].pitches)] =
            registers[store->from * stride];
}

/// On a GPU, each of `threads` has its registers in global memory, interleaved with the others', and takes every
/// `threads`-th point.
struct Interpret {
    template <Accelerator A>
    SURI_FN void operator()(A const& acc, Bytecode const& bytecode, StencilSlots const& bound, Box<3> const& box,
                            double* registers, Index threads) const {
        for (Index const thread : elements(acc, threads))
            for (Index point = thread; point < product(box.extents()); point += threads)
                interpret(bytecode, bound, box.lo + unflatten(point, box.extents()), registers + thread, threads);
    }

    template <Accelerator A>
    SURI_FN void operator()(A const& acc, Bytecode const& bytecode, FormulaSlots const& bound, Sites const& sites,
                            double* registers, Index threads) const {
        for (Index const thread : elements(acc, threads))
            for (Index site = thread; site < product(sites.box.extents()); site += threads)
                interpret(bytecode, bound.by_slot, sites, sites.box.lo + unflatten(site, sites.box.extents()),
                          registers + thread, threads);
    }
};

} // namespace suri::detail::autodiff
