// The kernel that runs an `OverlappedProgram`. It stores no ghosts: a point near a wall works them out as it reads.
#pragma once

#include <suri/boundary/ghosts.hpp>
#include <suri/kernel/memory.hpp>
#include <suri/kernel/sync.hpp>
#include <suri/sweep/gpu/column_sweep.hpp>
#include <suri/sweep/gpu/overlapped_program.hpp>

namespace suri::detail {

/// Finds a point in a block's rings.
template <int N>
struct Rings {
    using Place = OverlappedProgram::Place;
    static constexpr int column_axis = N - 1;

    template <class E>
    SURI_FN E& at(OverlappedProgram::Ring const& ring, Place const& point) const {
        auto const [start, planes] = ring;
        int const across = point[0] - corner[0] + (N == 3 ? (point[1] - corner[1]) * program.section[0] : 0);
        return reinterpret_cast<E*>(memory + start)[(point[column_axis] & (planes - 1)) * program.plane + across];
    }

    OverlappedProgram const& program;
    std::byte* memory;
    Place corner;
};

/// Holds a call's rings and outputs, which are looked up before its loops. Only constants index it, so the compiler
/// keeps it in registers.
struct RingSlots {
    template <int... Slot>
    SURI_FN RingSlots(OverlappedProgram const& program, OverlappedProgram::Call const& call,
                      std::integer_sequence<int, Slot...>)
        : reads{program.rings[call.by_slot[Slot].reads]...}, writes{program.rings[call.by_slot[Slot].writes]...},
          is_last{call.by_slot[Slot].is_last...} {}

    OverlappedProgram::Ring reads[OverlappedProgram::max_slots];
    OverlappedProgram::Ring writes[OverlappedProgram::max_slots];
    bool is_last[OverlappedProgram::max_slots];
};

/// Reads the inputs of one point of a call.
template <int N, bool NearWall>
struct RingReader {
    template <class E>
    SURI_FN E read(int slot, int x, int y, int z) const {
        auto point = centre + OverlappedProgram::Place(x, y, z);
        if constexpr (NearWall) {
            Reflection reflection;
            auto const follow = [&](int axis) SURI_ALWAYS_INLINE {
                auto const& along = rings.program.fields[call.by_slot[slot].field].axes[axis];
                int const ghost = point[axis];
                if (ghost >= along.first && ghost < along.last)
                    return;
                auto const& rule = along.sides[ghost >= along.last ? 1 : 0];
                point[axis] = rule.anchor(ghost);
                reflection = reflection.then(rule.reflection(ghost));
                if (axis < N - 1) // The anchor lies outside the plane only if no output needs it.
                    point[axis] = greater(rings.corner[axis],
                                          lesser(point[axis], rings.corner[axis] + rings.program.section[axis] - 1));
            };
            follow(0);
            follow(1);
            if constexpr (N == 3)
                follow(2);
            return reflection(rings.template at<E>(by_slot.reads[slot], point));
        } else {
            return rings.template at<E>(by_slot.reads[slot], point);
        }
    }

    Rings<N> const& rings;
    OverlappedProgram::Call const& call;
    RingSlots const& by_slot;
    OverlappedProgram::Place centre;
};

template <int N, class... S>
struct OverlappedSweep {
    using Place = OverlappedProgram::Place;
    static constexpr int column_axis = N - 1;
    static constexpr LaunchBounds launch_bounds{OverlappedProgram::max_threads};

    /// Holds a block's tile, and a thread's first point and stride in a plane.
    struct Share {
        Place lo;
        Place hi;
        Place thread;
        Place threads;
    };

    template <Accelerator A>
    SURI_FN void operator()(A const& acc, OverlappedProgram const& program, Place const& lo, Place const& hi,
                            Binding<S> const&... bindings) const {
        auto const first = lo + Place(index<Grid, Blocks>(acc)) * program.tile;
        Share const share{first, min(first + program.tile, hi), Place(index<Block, Threads>(acc)),
                          Place(extent<Block, Threads>(acc))};
        Rings<N> const rings{program, acc.dynamic_shared().data(), first - program.below};
        for (int front = first[column_axis] - program.below[column_axis]; front < share.hi[column_axis] + program.lag;
             ++front) {
            for (int field = 0; field < program.field_count; ++field)
                load(rings, share, program.fields[field], front);
            for (int number = 0; number < program.call_count; ++number) {
                auto const& call = program.calls[number];
                int stage = 0;
                ((stage++ == call.stage ? compute(rings, share, call, bindings, front - call.lag) : void()), ...);
            }
            sync_block(acc); // One barrier is enough, since no call reads a plane in the round that writes it.
        }
    }

private:
    /// Visits the calling thread's points in one plane of a box.
    SURI_FN static void for_points(Share const& share, Place const& lo, Place const& hi, int plane, auto const& use) {
        if (plane < lo[column_axis] || plane >= hi[column_axis])
            return;
        for (int x = lo[0] + share.thread[0]; x < hi[0]; x += share.threads[0]) {
            if constexpr (N == 2) {
                use(Place(x, plane, 0));
            } else {
                for (int y = lo[1] + share.thread[1]; y < hi[1]; y += share.threads[1])
                    use(Place(x, y, plane));
            }
        }
    }

    SURI_FN static Place wrapped(Place point, Place const& periods) {
        for (int axis = 0; axis < N; ++axis)
            point[axis] += point[axis] < 0 ? periods[axis] : point[axis] >= periods[axis] ? -periods[axis] : 0;
        return point;
    }

    SURI_FN static bool lies_in(Place const& point, auto const& lo, auto const& hi) {
        bool inside = true;
        for (int axis = 0; axis < N; ++axis)
            inside &= point[axis] >= lo[axis] && point[axis] < hi[axis];
        return inside;
    }

    SURI_FN static Index offset(OverlappedProgram::Field const& field, Place const& point) {
        return point[0] + point[1] * field.pitches[0] + (N == 3 ? point[2] * field.pitches[1] : 0);
    }

    SURI_FN static void load(Rings<N> const& rings, Share const& share, OverlappedProgram::Field const& field,
                             int plane) {
        auto const& program = rings.program;
        if (program.rings[field.ring].planes == 0)
            return;
        with_element(field.type, [&]<class E>(E) SURI_ALWAYS_INLINE {
            for_points(share, max(share.lo - program.below, program.lo), min(share.hi + program.above, program.hi),
                       plane, [&](Place const& point) SURI_ALWAYS_INLINE {
                           E const* const from =
                               static_cast<E const*>(field.from) + offset(field, wrapped(point, program.wraps));
                           prefetch(from, 2 * field.pitches[column_axis - 1] * Index{sizeof(E)});
                           rings.template at<E>(program.rings[field.ring], point) = *from;
                       });
        });
    }

    /// The points that read no ghost and lie in every region come first, in a loop that needs no tests.
    template <class Signature>
    SURI_FN static void compute(Rings<N> const& rings, Share const& share, OverlappedProgram::Call const& call,
                                Binding<Signature> const& given, int plane) {
        auto const& program = rings.program;
        auto binding = given;
        binding.fetch_scalars();
        binding.step_number += call.step;
        RingSlots const by_slot(program, call, typename Signature::Slots{});
        auto const lo = max(share.lo - call.below, program.lo);
        auto const hi = min(share.hi + call.above, program.hi);
        auto const inner_lo = max(lo, program.inner_lo);
        auto const inner_hi = min(hi, program.inner_hi);
        for_points(share, inner_lo, inner_hi, plane, [&](Place const& point) SURI_ALWAYS_INLINE {
            evaluate<false>(rings, share, call, by_slot, binding, point);
        });
        if (lies_in(Place(lo[0], N == 2 ? plane : lo[1], plane), inner_lo, inner_hi) && inner_hi[0] == hi[0] &&
            inner_hi[column_axis - 1] == hi[column_axis - 1])
            return;
        for_points(share, lo, hi, plane, [&](Place const& point) SURI_ALWAYS_INLINE {
            if (!lies_in(point, inner_lo, inner_hi))
                evaluate<true>(rings, share, call, by_slot, binding, point);
        });
    }

    template <bool NearWall, class Signature>
    SURI_FN static void evaluate(Rings<N> const& rings, Share const& share, OverlappedProgram::Call const& call,
                                 RingSlots const& by_slot, Binding<Signature> const& binding, Place const& point) {
        auto const& program = rings.program;
        auto const image = wrapped(point, program.periods);
        auto const keep = [&]<class E>(int slot, Box<3> const& region, E result) SURI_ALWAYS_INLINE {
            auto const& output = call.by_slot[slot];
            if (NearWall && output.is_partial && !lies_in(image, region.lo, region.hi))
                result = rings.template at<E>(by_slot.reads[slot], point);
            if (by_slot.writes[slot].planes > 0)
                rings.template at<E>(by_slot.writes[slot], point) = result;
            if (auto const& field = program.fields[output.field];
                by_slot.is_last[slot] && lies_in(point, share.lo, share.hi))
                static_cast<E*>(field.to)[offset(field, point)] = result;
        };
        using Reader = RingReader<N, NearWall>;
        Reader const reader{rings, call, by_slot, point};
        Point<Signature, 1, Caching::none, Reader>(binding, reader, image[0], image[1], image[2])
            .evaluate()
            .give_results(keep, typename Signature::Slots{});
    }
};

template <Backend Acc, class... S>
struct OverlappedLauncher {
    using Kernel = OverlappedSweep<mp::mp_front<mp::mp_list<S...>>::rank, S...>;
    using Place = OverlappedProgram::Place;

    static void queue(StageState const* const* stages, OverlappedProgram const& program, WorkDiv<3> const& work,
                      Box<3> const& box) {
        [&]<std::size_t... Number>(std::index_sequence<Number...>) {
            launch(queue_of<Acc>(*stages[0]->grid), work, Kernel{}, program, Place(box.lo), Place(box.hi),
                   Binding<S>(*stages[Number], SweepOptions{})...);
        }(std::index_sequence_for<S...>{});
    }

    static KernelProperties properties(StageState const& first) {
        return Acc::template kernel_properties<3, Index, Kernel, OverlappedProgram, Place, Place, Binding<S>...>(
            queue_of<Acc>(*first.grid).device().index());
    }
};

template <class S>
constexpr int reads_if_overlapped() {
    if constexpr (!std::is_void_v<S>)
        if (S::rank > 1 && S::count <= OverlappedProgram::max_slots && S::template having<Role::reduction> == 0 &&
            footprint_of<S>.evolved == 0)
            return footprint_of<S>.count;
    return 1000;
}

template <class Acc>
concept HasGpuBlocks = Acc::shape == Shape::gpu && !requires { Acc::template Accelerator<3, Index>::lacks_barriers; };

/// Returns null unless the stages are so light that temporal blocking can pay. For other stages, the kernel is not even
/// compiled.
template <Backend Acc, class First, class... Rest>
OverlappedCode overlapped_code() {
    if constexpr (HasGpuBlocks<Acc> && sizeof...(Rest) < OverlappedProgram::max_stages) {
        if constexpr ((reads_if_overlapped<First>() + ... + reads_if_overlapped<Rest>()) <= 20)
            if constexpr (((Rest::rank == First::rank) && ...) && // A kernel's arguments take at most 4 KiB.
                          (sizeof(Binding<First>) + ... + sizeof(Binding<Rest>)) + sizeof(OverlappedProgram) <= 3900)
                return {&OverlappedLauncher<Acc, First, Rest...>::queue,
                        &OverlappedLauncher<Acc, First, Rest...>::properties};
    }
    return {};
}

} // namespace suri::detail
