// The concept that states all that the stencil language asks of a point. A stencil is generic in its numbers, and the
// point at which it is called decides whether they are probes, symbols or packs.
#pragma once

#include <suri/analysis/parameter.hpp>

namespace suri::detail {

/// The concept tests with this field and a few operations. They stand for any parameter and any operation.
using AnyLeaf = FieldParameter<double, stencil::Location::cell>;

/// A slot is an index into a stage's arguments, after structs and arrays have been flattened.
template <class P>
concept StencilPoint =
    requires(P& point, int slot, int offset,
             // This number is the same at all points.
             typename P::Invariant number,
             // These hold a real, an integer and a truth value for each SIMD lane.
             typename P::Simd value, typename P::Integers integers, typename P::Condition condition) {
        requires P::rank >= 1 && P::rank <= 3;
        // Along the axes that have a bit here, a point also has `metric<Key>(x, y, z)`, which reads a metric.
        requires P::stretched_axes >= 0;

        // A point does arithmetic.
        { P::template compute<Opcode::less>(value, value) } -> std::same_as<typename P::Condition>;
        { P::template compute<Opcode::select>(condition, value, value) } -> std::same_as<typename P::Simd>;
        { P::template compute_invariant<Opcode::add>(number, number) } -> std::same_as<typename P::Invariant>;
        { P::template compute_integer<Opcode::add>(integers, integers) } -> std::same_as<typename P::Integers>;
        { P::to_simd(integers) } -> std::same_as<typename P::Simd>;
        { P::to_integers(value) } -> std::same_as<typename P::Integers>;
        { P::to_slot(number) } -> std::same_as<int>;

        // It reads and writes the stage's arguments. The parameter of `write` says whether the value is a rate.
        { point.template read<AnyLeaf>(slot, offset, offset, offset) } -> std::same_as<typename P::Simd>;
        { point.template read_integer<AnyLeaf>(slot) } -> std::same_as<typename P::Integers>;
        { point.number(slot) } -> std::same_as<typename P::Invariant>;
        point.template write<false>(slot, value);

        // It knows its geometry and the step. The first template parameter is an axis. The second is a power of the
        // spacing, or says whether the position is on a face.
        { point.template inverse_spacing<0, 1>() } -> std::convertible_to<typename P::Invariant>;
        { point.template position<0, false>(offset) } -> std::same_as<typename P::Simd>;
        { point.template index<0>() } -> std::same_as<typename P::Integers>;
        { point.step_number() } -> std::same_as<typename P::Integers>;

        // `cache` gives a formula an index in the cache, and `cached` reads it there. A point with no cache computes
        // the formula again.
        { point.template cache<node::Invariant>(&number) } -> std::same_as<int>;
        {
            point.template cached<node::Invariant>(slot, &number, offset, offset, offset)
        } -> std::same_as<typename P::Simd>;
    };

} // namespace suri::detail
