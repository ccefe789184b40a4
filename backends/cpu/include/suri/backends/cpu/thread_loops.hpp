// A kernel is inlined into these loops over the threads of a launch. `KernelCall` says what each of them runs.
#pragma once

#include <suri/backends/cpu/accelerator.hpp>
#include <suri/backends/cpu/likely_bounds.hpp>

namespace suri::detail::cpu {

#ifdef __clang__
inline constexpr bool is_clang = true;
#else
inline constexpr bool is_clang = false;
#endif

template <class A, class Body>
void run_threads(void const* data, BlockContext& context) {
    using Position = Vec<A::rank, typename A::Index>;
    // A fiber runs all its threads within this one call. After a switch of fibers, the processor would mispredict the
    // return.
    do {
        // These are local copies, so that the compiler knows that no store of the kernel changes them.
        auto body = *static_cast<Body const*>(data);
        WorkDiv<A::rank> division = with_rank<A::rank>(context.call.division);
        auto [first, last, first_thread] = context.range;
        int const last_thread = context.last_thread;
        Position const start(unflatten(first_thread, Vec<A::rank, int>(division.threads)));
        ThreadState state{A::patience};
        A acc{division, Position(with_rank<A::rank>(context.block)), start, start, {first, 0}, &context, &state};
        do {
            acc.thread = start;
            acc.caller.thread = first_thread;
            do {
                state = ThreadState{A::patience};
                acc.grid_thread = acc.block * acc.threads() + acc.thread;
                body([&](auto const& kernel, auto const&... args)
                         SURI_ALWAYS_INLINE { kernel(std::as_const(acc), args...); });
            } while (!state.has_waited && ++acc.caller.thread < last_thread && advance(acc.thread, acc.threads()));
        } while (!state.has_waited && ++acc.caller.block < last && advance(acc.block, Position(division.blocks)));
        if (A::checked || (state.asked_position && !state.asked_share && context.call.on_extents))
            context.note_questions(state.asked_position, state.asked_share);
    } while (!A::checked && context.end_range());
}

/// The loop along x has the form of a plain loop over an array, so that the compiler can vectorise it. It counts in
/// `int`, because g++ cannot follow a wider counter through a kernel's `int i = index<Grid, Threads>(acc)`.
template <class A, class Body, bool HasBounds>
void run_rows(void const* data, BlockContext& context) {
    using Idx = typename A::Index;
    using Position = Vec<A::rank, Idx>;
    auto body = *static_cast<Body const*>(data);
    WorkDiv<A::rank> division = with_rank<A::rank>(context.call.division);
    Position first_block(with_rank<A::rank>(context.block));
    Index const first = context.range.first;
    Idx const width = static_cast<Idx>(division.threads[0]);
    // The mask changes nothing, but tells g++ that the counter is not negative, which an unsigned index needs.
    int const begin = static_cast<int>(first_block[0] * width) & (is_clang ? -1 : INT32_MAX);
    int const end = begin + static_cast<int>((context.range.last - first) * width);
    // Up to `longest_row`, multiplying by this and shifting divides exactly.
    std::uint64_t const reciprocal = ceil_div(std::uint64_t{1} << 32U, static_cast<std::uint64_t>(width));
    Position rows(division.threads);
    rows[0] = 1;

    ThreadState state{A::patience};
    A acc{division, first_block, Position(), Position(), {first, 0}, &context, &state};
    int threads_before = 0;
    // This returns whether the loops may go on.
    auto const run = [&](auto x) SURI_ALWAYS_INLINE {
        auto const blocks_before =
            static_cast<Idx>(static_cast<unsigned>(static_cast<int>(x) - begin) * reciprocal >> 32U);
        acc.block[0] = first_block[0] + blocks_before;
        // A kernel may compute `blockIdx * blockDim + threadIdx` by itself. These forms let the compiler see that the
        // result is `x`: g++ if that is an `int`, and clang for any type.
        acc.thread[0] = static_cast<int>(static_cast<unsigned>(x) -
                                         static_cast<unsigned>(acc.block[0]) * static_cast<unsigned>(width));
        if (is_clang && acc.block[0] * width + acc.thread[0] != static_cast<Idx>(x))
            __builtin_unreachable();
        acc.grid_thread[0] = static_cast<Idx>(x);
        acc.caller = {first + blocks_before, threads_before + static_cast<int>(acc.thread[0])};
        state = ThreadState{A::patience};
        body([&](auto const& kernel, auto const&... args) SURI_ALWAYS_INLINE { kernel(std::as_const(acc), args...); });
        if (state.uses_shared && !state.has_waited)
            context.leave_rows(acc.caller);
        return !state.uses_shared && !state.has_waited;
    };

    Position row;
    do {
        acc.thread = row;
        acc.grid_thread = first_block * acc.threads() + row;
        for (int from = begin; from < end;) {
            // This keeps g++ from rearranging the loops into a shape that it cannot vectorise.
            asm("" : "+r"(from));
            from &= is_clang ? -1 : INT32_MAX;
            if constexpr (HasBounds) {
                auto const size = body([](auto const&, auto const&... args)
                                           SURI_ALWAYS_INLINE { return likely_size<A::rank>(args...); });
                using Size = std::remove_const_t<decltype(size)>;
                auto const is_inner_row = [&](auto const&, auto const&... args) SURI_ALWAYS_INLINE {
                    return is_in_likely_bounds(acc.grid_thread, size, args...);
                };
                // With several axes, the loop ends at the size itself, because g++ would not see through a minimum.
                if (from > 0 && size > static_cast<Size>(from) + 1 &&
                    (A::rank == 1 || size <= static_cast<Size>(end)) && body(is_inner_row)) {
                    Size const limit = A::rank == 1 ? lesser(size - 1, static_cast<Size>(end)) : size - 1;
                    // g++ then drops tests of 64 bits because of this form, and tests of 32 bits by splitting the loop.
                    for (auto x = static_cast<Size>(from);
                         is_clang || A::rank == 1 ? x < limit : Index(x) < Index(size) - 1; ++x)
                        if (!run(x))
                            return;
                    from = static_cast<int>(limit);
                    continue;
                }
            }
            int const to = HasBounds && from == 0 ? 1 : end;
            for (int x = from; x < to; ++x)
                if (!run(x))
                    return;
            from = to;
        }
        threads_before += static_cast<int>(width);
    } while (advance(row, rows));
}

/// Calls `queue.submit(call, bytes, alignment)`. The last two describe the call's body, which must be copied byte by
/// byte if it is needed after `submit` has returned.
template <class A, bool OnExtents, class Queue, class Kernel, class... Args>
void submit_call(Queue& queue, std::string_view label, WorkDiv<4> const& division, Kernel const& kernel,
                 Args const&... args) {
    auto const body = [=](auto const& use) SURI_ALWAYS_INLINE { return use(kernel, args...); };
    using Body = decltype(body);
    KernelCall call{&run_threads<A, Body>,
                    nullptr,
                    &body,
                    static_cast<int>(product(division.threads)),
                    A::rank,
                    OnExtents,
                    division,
                    label};
    // A division that `launch` chooses for a CPU has one thread in a block, so the kernel need not be compiled twice.
    if constexpr (!A::checked && !OnExtents)
        if (call.threads > 1 && division.blocks[0] <= INT32_MAX / division.threads[0])
            call.run_rows = &run_rows<A, Body, has_likely_bounds<A::rank, Args...>>;
    queue.submit(call, sizeof body, alignof(Body));
}

} // namespace suri::detail::cpu
