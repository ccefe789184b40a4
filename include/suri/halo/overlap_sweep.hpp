// The kernel that runs an `OverlapProgram`. No ghost is stored: a point near a wall works them out as it reads.
#pragma once

#include <suri/halo/ghosts.hpp>
#include <suri/kernel/memory.hpp>
#include <suri/kernel/sync.hpp>
#include <suri/stencil/march_sweep.hpp>
#include <suri/stencil/overlap_program.hpp>

namespace suri::detail {

/// A block's rings.
template <int Rank>
struct Rings {
    using Place = OverlapProgram::Place;
    static constexpr int march = Rank - 1;

    template <class E>
    SURI_FN E& at(int ring, Place const& point) const {
        auto const& [start, planes] = program.rings[ring];
        int const across = point[0] - corner[0] + (Rank == 3 ? (point[1] - corner[1]) * program.row : 0);
        return reinterpret_cast<E*>(memory + start)[(point[march] & (planes - 1)) * program.plane + across];
    }

    OverlapProgram const& program;
    std::byte* memory;
    Place corner;
};

/// What one point of a call reads.
template <int Rank, bool NearWall>
struct RingReader {
    template <class E>
    SURI_FN E read(int slot, int x, int y, int z) const {
        auto const& from = call.slots[slot];
        auto point = centre + OverlapProgram::Place(x, y, z);
        if constexpr (NearWall) {
            Reflection reflection;
            auto const follow = [&](int axis) SURI_ALWAYS_INLINE {
                auto const& along = rings.program.axes[3 * from.field + axis];
                if (rings.program.periods[axis] > 0 || (point[axis] >= along.first && point[axis] < along.last))
                    return;
                reflection = reflection.then(along.reflection(point[axis]));
                point[axis] = static_cast<int>(along.anchor(point[axis]));
                if (int const last = rings.corner[axis] +
                                     (axis == 0 ? rings.program.row : rings.program.plane / rings.program.row) - 1;
                    axis < Rank - 1)
                    point[axis] = greater(rings.corner[axis], lesser(point[axis], last)); // only if no output needs it
            };
            follow(0);
            follow(1);
            if constexpr (Rank == 3)
                follow(2);
            return reflection(rings.template at<E>(from.reads, point));
        } else {
            return rings.template at<E>(from.reads, point);
        }
    }

    Rings<Rank> const& rings;
    OverlapProgram::Call const& call;
    OverlapProgram::Place centre;
};

template <int Rank, class... S>
struct Overlap {
    using Place = OverlapProgram::Place;
    static constexpr int march = Rank - 1;
    static constexpr LaunchBounds launch_bounds{OverlapProgram::max_threads};

    /// A block's tile, and a thread's first point and stride in a plane.
    struct Share {
        Place lo;
        Place hi;
        Place thread;
        Place threads;
    };

    template <Accelerator A>
    SURI_FN void operator()(A const& acc, OverlapProgram const& program, Place const& lo, Place const& hi,
                            Binding<S> const&... bindings) const {
        auto const first = lo + Place(index<Grid, Blocks>(acc)) * program.tile;
        Share const share{first, min(first + program.tile, hi), Place(index<Block, Threads>(acc)),
                          Place(extent<Block, Threads>(acc))};
        Rings<Rank> const rings{program, acc.dynamic_shared().data(), first - program.below};
        for (int front = first[march] - program.below[march]; front < share.hi[march] + program.lag; ++front) {
            for (int field = 0; field < program.field_count; ++field)
                load(rings, share, program.fields[field], front);
            for (int number = 0; number < program.call_count; ++number) {
                auto const& call = program.calls[number];
                int stage = 0;
                ((stage++ == call.stage ? compute(rings, share, call, bindings, front - call.lag) : void()), ...);
            }
            sync_block(acc); // no call reads a plane in the round that writes it
        }
    }

private:
    /// The calling thread's points of one plane of the tile, grown so.
    SURI_FN static void for_points(OverlapProgram const& program, Share const& share, Place const& below,
                                   Place const& above, int plane, auto const& use) {
        auto const lo = max(share.lo - below, program.lo);
        auto const hi = min(share.hi + above, program.hi);
        if (plane < lo[march] || plane >= hi[march])
            return;
        for (int x = lo[0] + share.thread[0]; x < hi[0]; x += share.threads[0]) {
            if constexpr (Rank == 2)
                use(Place(x, plane, 0));
            else
                for (int y = lo[1] + share.thread[1]; y < hi[1]; y += share.threads[1])
                    use(Place(x, y, plane));
        }
    }

    SURI_FN static Place wrapped(Place point, Place const& periods) {
        for (int axis = 0; axis < Rank; ++axis)
            point[axis] += point[axis] < 0 ? periods[axis] : point[axis] >= periods[axis] ? -periods[axis] : 0;
        return point;
    }

    SURI_FN static bool lies_in(Place const& point, auto const& lo, auto const& hi) {
        bool inside = true;
        for (int axis = 0; axis < Rank; ++axis)
            inside &= point[axis] >= lo[axis] && point[axis] < hi[axis];
        return inside;
    }

    SURI_FN static Index offset(OverlapProgram::Field const& field, Place const& point) {
        return point[0] + point[1] * field.pitches[0] + (Rank == 3 ? point[2] * field.pitches[1] : 0);
    }

    SURI_FN static void load(Rings<Rank> const& rings, Share const& share, OverlapProgram::Field const& field,
                             int plane) {
        auto const& program = rings.program;
        if (program.rings[field.ring].planes == 0)
            return;
        with_element(field.type, [&]<class E>(E) SURI_ALWAYS_INLINE {
            for_points(program, share, program.below, program.above, plane, [&](Place const& point) SURI_ALWAYS_INLINE {
                E const* const from = static_cast<E const*>(field.from) + offset(field, wrapped(point, program.wraps));
                prefetch(from, 2 * field.pitches[march - 1] * Index{sizeof(E)});
                rings.template at<E>(field.ring, point) = *from;
            });
        });
    }

    template <class Signature>
    SURI_FN static void compute(Rings<Rank> const& rings, Share const& share, OverlapProgram::Call const& call,
                                Binding<Signature> const& given, int plane) {
        auto const& program = rings.program;
        auto binding = given;
        binding.fetch_scalars();
        binding.step_number += call.step;
        for_points(program, share, call.below, call.above, plane, [&](Place const& point) SURI_ALWAYS_INLINE {
            auto const image = wrapped(point, program.periods);
            auto const evaluate = [&]<class Reader>(Reader const& reader) SURI_ALWAYS_INLINE {
                Point<Signature, 1, true, Caching::none, Reader>(binding, reader, image[0], image[1], image[2])
                    .give_results(
                        [&]<class E>(int slot, Box<3> const& region, E result) SURI_ALWAYS_INLINE {
                            auto const& output = call.slots[slot];
                            if (output.is_partial && !lies_in(image, region.lo, region.hi))
                                result = rings.template at<E>(output.reads, point);
                            if (program.rings[output.writes].planes > 0)
                                rings.template at<E>(output.writes, point) = result;
                            if (auto const& field = program.fields[output.field];
                                output.is_last && lies_in(point, share.lo, share.hi))
                                static_cast<E*>(field.to)[offset(field, point)] = result;
                        },
                        typename Signature::Slots{});
            };
            if (lies_in(point, program.inner_lo, program.inner_hi)) [[likely]]
                evaluate(RingReader<Rank, false>{rings, call, point});
            else
                evaluate(RingReader<Rank, true>{rings, call, point});
        });
    }
};

template <Backend Acc, class... S>
struct OverlapLauncher {
    using Kernel = Overlap<mp::mp_front<mp::mp_list<S...>>::rank, S...>;
    using Place = OverlapProgram::Place;

    static void queue(StageState const* const* stages, OverlapProgram const& program, WorkDiv<3> const& work,
                      Box<3> const& box) {
        [&]<std::size_t... Number>(std::index_sequence<Number...>) {
            launch(queue_of<Acc>(*stages[0]->grid), work, Kernel{}, program, Place(box.lo), Place(box.hi),
                   Binding<S>(*stages[Number], SweepOptions{})...);
        }(std::index_sequence_for<S...>{});
    }

    static KernelProperties properties(StageState const& first) {
        return Acc::template kernel_properties<3, Index, Kernel, OverlapProgram, Place, Place, Binding<S>...>(
            queue_of<Acc>(*first.grid).device().index());
    }
};

template <class S>
constexpr int reads_if_overlapped() {
    if constexpr (!std::is_void_v<S>)
        if (S::rank > 1 && S::count <= OverlapProgram::max_slots && S::template having<Role::reduction> == 0 &&
            footprint_of<S>.evolved == 0)
            return footprint_of<S>.count;
    return 1000;
}

template <class Acc>
concept HasGpuBlocks = Acc::shape == Shape::gpu && !requires { Acc::template Accelerator<3, Index>::lacks_barriers; };

/// Null unless the stages are so light that fusing them can pay; the others' kernel is not even compiled.
template <Backend Acc, class First, class... Rest>
OverlapCode overlap_code() {
    if constexpr (HasGpuBlocks<Acc> && sizeof...(Rest) < OverlapProgram::max_stages) {
        if constexpr ((reads_if_overlapped<First>() + ... + reads_if_overlapped<Rest>()) <= 20)
            if constexpr (((Rest::rank == First::rank) && ...))
                return {&OverlapLauncher<Acc, First, Rest...>::queue,
                        &OverlapLauncher<Acc, First, Rest...>::properties};
    }
    return {};
}

} // namespace suri::detail
