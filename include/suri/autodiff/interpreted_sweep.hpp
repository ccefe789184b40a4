// The last step for a derived stage that has no generated code. It binds the interpreter's leaves and stores to the
// stage's fields or sites, and launches the interpreter on a GPU.
#pragma once

#include <suri/ir/interpreter.hpp>
#include <suri/sweep/sites.hpp>

namespace suri::detail::autodiff {

using ir::as_kind;
using ir::Bytecode;
using ir::Instruction;
using ir::Kind;
using ir::Store;

/// So many slots fit among a kernel's arguments.
inline constexpr int max_derived_slots = 112;

SURI_FN void store_real(ElementType type, void* to, Index at, double value) {
    if (type == ElementType::float32)
        static_cast<float*>(to)[at] = static_cast<float>(value);
    else
        static_cast<double*>(to)[at] = value;
}

/// Binds the interpreter to the points of a stencil.
struct StencilBinding {
    struct Slot {
        void const* from;
        void* to;
        Index pitches[2]; ///< These are along y and z, and are zero along an axis that a profile lacks.
    };

    SURI_FN Index offset(int slot, Vec<3> const& at) const {
        return (spans_x[slot] ? at[0] : 0) + at[1] * by_slot[slot].pitches[0] + at[2] * by_slot[slot].pitches[1];
    }

    SURI_FN double leaf(Instruction const& it, Vec<3> const& at) const {
        if (it.opcode == Opcode::read)
            return as_kind(it.kind,
                           load_element(it.type, by_slot[it.slot].from, offset(it.slot, at + Vec<3>(it.offset))));
        if (it.opcode == Opcode::number)
            return *static_cast<double const*>(by_slot[it.slot].from);
        if (it.opcode == Opcode::position)
            return ir::coordinate_at(it, at[it.slot]);
        return bit_cast<double>(it.opcode == Opcode::index ? at[it.slot] : step_number);
    }

    SURI_FN void store(Store const& it, Vec<3> const& at, double value) const {
        if (it.region.contains(at))
            store_real(it.type, by_slot[it.slot].to, offset(it.slot, at), value);
    }

    Slot by_slot[max_derived_slots];
    bool spans_x[max_derived_slots];
    Index step_number;
};

/// Binds the interpreter to the sites of a formula for a wall, a source or scalars.
struct FormulaBinding {
    SURI_FN double leaf(Instruction const& it, Vec<3> const& at) const {
        if (it.opcode == Opcode::read)
            return as_kind(it.kind, SitePlace(sites, at, 3).load(by_slot[it.slot], Vec<3>(it.offset)));
        if (it.opcode == Opcode::number)
            return SitePlace::number(by_slot[it.slot]);
        // nvcc keeps this place in memory. If it pointed into the binding, each thread would copy all of that there
        // too.
        Sites const copy = sites;
        SitePlace const place(copy, at, 3);
        if (it.opcode == Opcode::position)
            return place.position(it.slot, it.offset[0])[0];
        return bit_cast<double>(it.opcode == Opcode::index ? place.index(it.slot) : sites.step_number);
    }

    SURI_FN void store(Store const& it, Vec<3> const& at, double value) const {
        static_cast<double*>(by_slot[it.slot].data)[dot(at, by_slot[it.slot].pitches)] = value;
    }

    Sites sites;
    SiteArgument by_slot[max_formula_slots]{};
};

/// On a GPU, each thread takes every `threads`-th point. Its registers lie in global memory, interleaved with those of
/// the other threads.
struct Interpret {
    template <Accelerator A, class Binding>
    SURI_FN void operator()(A const& acc, Bytecode const& bytecode, Binding const& binding, Box<3> const& box,
                            double* registers, Index threads) const {
        for (Index const thread : elements(acc, threads))
            for (Index point = thread; point < product(box.extents()); point += threads)
                bytecode.run(binding, box.lo + unflatten(point, box.extents()), registers + thread, threads);
    }
};

} // namespace suri::detail::autodiff
