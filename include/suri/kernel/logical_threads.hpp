// Logical threads let a block algorithm run at full speed on a CPU. The code between two barriers is written as a loop
// over the block's logical threads. With `make_block_div`, a GPU has a real thread for each of them, and a CPU has one
// thread that runs the loop and needs no fibers.
#pragma once

#include <suri/kernel/debug.hpp>
#include <suri/kernel/hierarchy.hpp>

namespace suri {

/// The threads of a block together call `visit(thread)` once for each `thread` from 0 to below `count`.
template <Accelerator A, std::invocable<int> Visit>
SURI_FN void logical_threads(A const& acc, int count, Visit&& visit) {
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

template <class T, int Copies>
struct PerThread {
    SURI_FN T& operator[](int thread) { return copies[Copies == 1 ? 0 : thread]; }

    T copies[static_cast<std::size_t>(Copies)];
};

} // namespace detail

/// Returns a value-initialised `T` for each of `Count` logical threads. A thread reaches its value as `[thread]`, and
/// keeps it from one loop to the next. On a GPU the value is a register, so the block needs `Count` threads. On a CPU
/// the values are an array on the stack.
template <Bitwise T, int Count, Accelerator A>
    requires(Count >= 1)
SURI_FN auto per_thread(A const& acc) {
    if constexpr (A::shape == Shape::gpu)
        SURI_ASSERT(acc, block_size(acc) >= Count);
    constexpr int copies = A::shape == Shape::gpu ? 1 : Count;
    return detail::PerThread<T, copies>{};
}

} // namespace suri
