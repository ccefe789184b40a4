// A scan takes three launches. The first finds the total of each part, the second scans those totals, and the third
// scans each part, starting from the total before it. The vendors' scans read the input only once, but their
// floating-point results change from run to run.
#pragma once

#include <suri/algorithm/collectives.hpp>
#include <suri/algorithm/operand.hpp>

namespace suri {
namespace detail {

enum class ScanMode : std::uint8_t { totals, inclusive, exclusive };

/// Each block scans `part_size` elements. It starts from the total of all earlier parts, `starts[part - 1]`, and an
/// exclusive scan adds `init` to that. In the mode `totals`, a block writes only its total, to `out[part]`.
template <class T, ScanMode Mode>
struct ScanParts {
    static constexpr int gpu_threads = 256;
    /// A GPU thread takes this many neighbouring elements at a time, because they share a sector of the cache.
    static constexpr int gpu_items = 8;
    static constexpr LaunchBounds launch_bounds{.max_threads = gpu_threads};

    template <Accelerator A, class Out, class In, class Starts, class Op>
    SURI_FN void operator()(A const& acc, Out out, In in, Starts starts, Index part_size, T init, Op const& op) const {
        Index const part = index<Grid, Blocks>(acc);
        Index const first = part * part_size;
        Index const last = lesser(first + part_size, in.extents()[0]);
        Prefix carry{init, Mode == ScanMode::exclusive};
        if (Mode != ScanMode::totals && part > 0)
            carry.add(starts[part - 1], op);

        if constexpr (A::shape == Shape::cpu) {
            scan<Mode>(carry, out, in, first, last, op);
        } else {
            for (Index tile = first; tile < last; tile += Index{gpu_threads} * gpu_items) {
                Index const from = tile + thread_number(acc) * gpu_items;
                Index const to = lesser(from + gpu_items, last);
                Prefix own{init, false};
                scan<ScanMode::totals>(own, out, in, from, to, op);
                auto const busy = static_cast<int>(lesser(ceil_div(last - tile, gpu_items), gpu_threads));
                auto const scanned = scan_first_threads(acc, own.value, op, busy);
                if constexpr (Mode != ScanMode::totals) {
                    own = carry;
                    if (thread_number(acc) > 0 && from < to)
                        own.add(scanned.before, op);
                    scan<Mode>(own, out, in, from, to, op);
                }
                carry.add(scanned.total, op);
            }
        }
        if (Mode == ScanMode::totals && thread_number(acc) == 0)
            out[part] = carry.value;
    }

private:
    /// This running total can be empty, because the operation need not have a neutral value.
    struct Prefix {
        template <class Op>
        SURI_FN void add(T const& next, Op const& op) {
            value = exists ? T(op(value, next)) : next;
            exists = true;
        }

        T value;
        bool exists;
    };

    template <ScanMode Writes, class Out, class In, class Op>
    SURI_FN static void scan(Prefix& prefix, Out const& out, In const& in, Index first, Index last, Op const& op) {
        for (Index i = first; i < last; ++i) {
            auto const next = static_cast<T>(in[i]);
            if constexpr (Writes == ScanMode::exclusive)
                out[i] = prefix.value;
            prefix.add(next, op);
            if constexpr (Writes == ScanMode::inclusive)
                out[i] = prefix.value;
        }
    }
};

template <ScanMode Mode, class Acc, class Out, class In, class T, class Op>
void scan(Queue<Acc> const& queue, Out const& out, In const& in, T const& init, Op const& op) {
    using Totals = ScanParts<T, ScanMode::totals>;
    constexpr Index least = Acc::shape == Shape::gpu ? Totals::gpu_threads * Totals::gpu_items : 32768;
    Index const count = common_extents("scan", out, in);
    check_extents("scan", Vec<1>(count));
    if (count == 0)
        return;
    Index const part_size = round_up(ceil_div(count, 2048), least);
    Index const parts = ceil_div(count, part_size);
    auto const blocks = [&](Index many) { return make_block_div(queue.device(), many, Totals::gpu_threads); };

    auto const starts = scratch<T>(queue, parts - 1);
    if (parts > 1) {
        launch(queue, blocks(parts - 1), Totals{}, starts, in, starts, part_size, init, op);
        launch(queue, blocks(1), ScanParts<T, ScanMode::inclusive>{}, starts, starts, starts, parts, init, op);
    }
    launch(queue, blocks(parts), ScanParts<T, Mode>{}, out, in, starts, part_size, init, op);
}

} // namespace detail

/// Queues work that sets `out[i]` to the total of `in[0]` to `in[i]`, in the element type of `out`. The two arrays may
/// be the same.
template <Backend Acc, ArrayOn<Acc> Out, ArrayOn<Acc> In, Combines<detail::ElementOf<Out>> Op = Plus>
    requires detail::Writable<Out> && detail::Flat<Out> && detail::Flat<In>
void inclusive_scan(Queue<Acc> const& queue, Out&& out, In&& in, Op const& op = {}) {
    detail::scan<detail::ScanMode::inclusive>(queue, detail::operand(out), detail::operand(in),
                                              detail::ElementOf<Out>{}, op);
}

/// Queues work that sets `out[i]` to the total of `init` and the elements before `in[i]`.
template <Backend Acc, ArrayOn<Acc> Out, ArrayOn<Acc> In, Combines<detail::ElementOf<Out>> Op = Plus>
    requires detail::Writable<Out> && detail::Flat<Out> && detail::Flat<In>
void exclusive_scan(Queue<Acc> const& queue, Out&& out, In&& in, detail::ElementOf<Out> init = {}, Op const& op = {}) {
    detail::scan<detail::ScanMode::exclusive>(queue, detail::operand(out), detail::operand(in), init, op);
}

} // namespace suri
