// Binds the interpreter to a derived stage's fields or sites, one point at a time, and launches it on a GPU.
#pragma once

#include <suri/ir/interpreter.hpp>
#include <suri/sweep/sites.hpp>

namespace suri::detail::autodiff {

using ir::as_kind;
using ir::Bytecode;
using ir::Instruction;
using ir::Kind;
using ir::Store;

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
        if (leaf.code == Opcode::read)
            return as_kind(leaf.kind, load_element(leaf.type, bound.by_slot[leaf.slot].from,
                                                   bound.offset(leaf.slot, at + Vec<3>(leaf.offset))));
        if (leaf.code == Opcode::number)
            return *static_cast<double const*>(bound.by_slot[leaf.slot].from);
        if (leaf.code == Opcode::position)
            return ir::coordinate_at(leaf, at[leaf.slot]);
        return bit_cast<double>(leaf.code == Opcode::index ? at[leaf.slot] : bound.step_number);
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
        if (leaf.code == Opcode::read)
            return as_kind(leaf.kind, place.load(by_slot[leaf.slot], Vec<3>(leaf.offset)));
        if (leaf.code == Opcode::number)
            return SitePlace::number(by_slot[leaf.slot]);
        if (leaf.code == Opcode::position)
            return place.position(leaf.slot, leaf.offset[0])[0];
        return bit_cast<double>(leaf.code == Opcode::index ? place.index(leaf.slot) : sites.step_number);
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
