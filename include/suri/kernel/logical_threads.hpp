// Block algorithms at full speed on a CPU: the code between two barriers is a loop over the block's logical threads.
// With `make_block_div`, a GPU has a thread for each of them, and a CPU has one that loops and needs no fibers.
#pragma once

#include <suri/kernel/debug.hpp>
#include <suri/kernel/hierarchy.hpp>

namespace suri {

/// The threads of a block together call `visit(thread)` once for each `thread` from 0 to below `count`.
template <Accelerator A, std::invocable<int> Visit>
SURI_FN void logical_threads(A const& acc, int count, Visit&& visit) {
    int const threads = block_size(acc);
    if constexpr (A::shape == Shape::cpu) {
        if (threads == 1) { // a step that the compiler knows lets it vectorise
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

/// A value-initialised `T` for each of `Count` logical threads, which they keep from one loop to the next and reach as
/// `[thread]`. On a GPU it is a register, so the block needs `Count` threads; on a CPU it is an array on the stack.
template <Bitwise T, int Count, Accelerator A>
    requires(Count >= 1)
SURI_FN auto per_thread(A const& acc) {
    if constexpr (A::shape == Shape::gpu)
        SURI_ASSERT(acc, block_size(acc) >= Count);
    constexpr int copies = A::shape == Shape::gpu ? 1 : Count;
    return detail::PerThread<T, copies>{};
}

} // namespace suri
