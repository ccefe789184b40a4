// Logical threads let a block algorithm run at full speed on a CPU. The code between two barriers is written as a loop
// over the block's logical threads. With `make_block_div`, a GPU has a real thread for each of them, and a CPU has one
// thread that runs the loop and needs no fibers.
#pragma once

#include <suri/kernel/debug.hpp>
#include <suri/kernel/hierarchy.hpp>

namespace suri {

/// The threads of a block together call `visit(thread)` once for each `thread` from 0 to below `logical`.
template <Accelerator A, std::convertible_to<int> Count, std::invocable<int> Visit>
SURI_FN void logical_threads(A const& acc, Count logical, Visit&& visit) {
    auto const count = static_cast<int>(logical);
    int const threads = block_size(acc);
    if constexpr (A::shape == Shape::cpu) {
        // With a constant stride, the compiler can vectorise the loop.
        if (threads == 1) {
            for (int thread = 0; thread < count; ++thread)
                visit(thread);
            return;
        }
    }
    for (int thread = thread_number(acc); thread < count; thread += threads)
        visit(thread);
}

namespace detail {

template <int Axis, int N, class J, class Visit>
SURI_FN void nest_threads(Vec<N, J> const& counts, Vec<N, J> thread, Visit& visit) {
    if constexpr (Axis < 0) {
        visit(thread);
    } else {
        for (J i = 0; i < counts[Axis]; ++i) {
            thread[Axis] = i;
            nest_threads<Axis - 1>(counts, thread, visit);
        }
    }
}

} // namespace detail

/// The threads of a block together call `visit(thread)` once for each position within `counts`. A CPU nests a loop for
/// each axis, with x innermost.
template <Accelerator A, int N, Integer J, class Visit>
    requires(N > 1) && std::invocable<Visit, Vec<N, J>>
SURI_FN void logical_threads(A const& acc, Vec<N, J> const& counts, Visit&& visit) {
    int const threads = block_size(acc);
    if constexpr (A::shape == Shape::cpu) {
        if (threads == 1)
            return detail::nest_threads<N - 1>(counts, Vec<N, J>(), visit);
    }
    Vec<N, int> const extents(counts);
    int const count = detail::holds_nothing(extents) ? 0 : product(extents);
    for (int thread = thread_number(acc); thread < count; thread += threads)
        visit(Vec<N, J>(detail::unflatten(thread, extents)));
}

namespace detail {

template <class T, bool InRegister, int... Counts>
struct PerThread {
    SURI_FN T& operator[](int thread) { return copies[InRegister ? 0 : thread]; }

    template <Integer J>
    SURI_FN T& operator[](Vec<sizeof...(Counts), J> const& thread) {
        J number = 0;
        J pitch = 1;
        int axis = 0;
        ((number += thread[axis++] * pitch, pitch *= Counts), ...);
        return copies[InRegister ? 0 : number];
    }

    T copies[static_cast<std::size_t>(InRegister ? 1 : (Counts * ...))];
};

} // namespace detail

/// Returns a value-initialised `T` for each logical thread, with one count for each axis. A thread reaches its value as
/// `[thread]`, and keeps it from one loop to the next. On a GPU the value is a register, so the block needs as many
/// threads. On a CPU the values are an array on the stack.
template <Bitwise T, int First, int... Rest, Accelerator A>
    requires(First >= 1 && ((Rest >= 1) && ...))
SURI_FN auto per_thread(A const& acc) {
    // NOLINTNEXTLINE(readability-identifier-naming): the assertion's message shows this name
    [[maybe_unused]] constexpr int Count = (First * ... * Rest);
    if constexpr (A::shape == Shape::gpu)
        SURI_ASSERT(acc, block_size(acc) >= Count);
    return detail::PerThread<T, A::shape == Shape::gpu, First, Rest...>{};
}

} // namespace suri
