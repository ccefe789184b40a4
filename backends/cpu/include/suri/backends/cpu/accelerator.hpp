#pragma once

#include <suri/backends/cpu/block.hpp>
#include <suri/kernel/bits.hpp>
#include <suri/kernel/memory.hpp>

namespace suri::detail::cpu {

/// A constant has one value for each device. The backend that checks has two devices, and the others have one.
template <class Name, bool Checked>
inline backend::Storage<typename Name::Type> constants[Checked ? 2 : 1];

/// A thread-local variable can serve as shared memory, because a worker runs one block at a time, and the block's
/// fibers stay on that worker.
template <class T, class Tag>
inline thread_local backend::Storage<T> shared_variable;

template <class T, class Tag>
inline char shared_key;

/// A backend that checks stands in for a GPU, so it has a GPU's shape.
template <int N, class Idx, bool Checked>
struct Accelerator {
    using Index = Idx;
    static constexpr int rank = N;
    static constexpr Shape shape = Checked ? Shape::gpu : Shape::cpu;
    static constexpr bool checked = Checked;

    SURI_FN Vec<N, Idx> block_index() const { return block; }
    SURI_FN Vec<N, Idx> thread_index() const { return thread; }
    SURI_FN Vec<N, Idx> blocks() const { return Vec<N, Idx>(division.blocks); }
    SURI_FN Vec<N, Idx> threads() const { return Vec<N, Idx>(division.threads); }
    SURI_FN Vec<N, Idx> elements() const { return Vec<N, Idx>(division.elements); }

    template <class T, class Tag>
    SURI_FN T& shared() const {
        if constexpr (Checked)
            SURI_ON_HOST(return *static_cast<T*>(context->checked_shared(&shared_key<T, Tag>, sizeof(T), alignof(T))));
        else
            SURI_ON_HOST(return shared_variable<T, Tag>.value());
    }

    SURI_FN View<std::byte> dynamic_shared() const { return context->dynamic_shared; }

    template <class Name>
    SURI_FN typename Name::Type const& constant() const {
        SURI_ON_HOST(return constants<Name, Checked>[Checked ? context->call.checks->device : 0].value());
    }

    SURI_FN void sync_block(Where where) const { sync_block_count(false, where); }

    SURI_FN int sync_block_count(bool predicate, [[maybe_unused]] Where where) const {
        if (product(division.threads) == 1)
            return predicate;
        *waited = true;
        SURI_ON_HOST(return context->sync_block(caller.block, caller.thread, predicate, where));
    }

    template <Scope S>
    SURI_FN void fence() const {
        if constexpr (S != Scope::block)
            SURI_ON_HOST(__atomic_thread_fence(__ATOMIC_SEQ_CST));
    }

    /// Within its block, nothing can interrupt a thread, so plain accesses are atomic at that scope. A backend that
    /// checks still uses real atomics, so that TSan sees them.
    template <Scope S>
    static constexpr bool is_uncontended = S == Scope::block && !Checked;

    template <backend::Atomic Op, Scope S, class T>
    static constexpr bool has_atomic =
        !is_uncontended<S> && Integer<T> && (Op == backend::Atomic::add || Op == backend::Atomic::exchange);

    template <backend::Atomic Op, Scope S, class T>
    SURI_FN T atomic([[maybe_unused]] T* address, [[maybe_unused]] T value) const {
        if constexpr (Op == backend::Atomic::add)
            SURI_ON_HOST(return __atomic_fetch_add(address, value, __ATOMIC_RELAXED));
        else
            SURI_ON_HOST(return __atomic_exchange_n(address, value, __ATOMIC_RELAXED));
    }

    template <Scope S, class T>
    SURI_FN T atomic_load(T const* address) const {
        T value{};
        if constexpr (is_uncontended<S>)
            value = *address;
        else
            SURI_ON_HOST(__atomic_load(address, &value, __ATOMIC_RELAXED));
        return value;
    }

    template <Scope S, class T>
    SURI_FN T compare_swap(T* address, T expected, [[maybe_unused]] T desired) const {
        if constexpr (is_uncontended<S>) {
            T const old = *address;
            if (same_bits(old, expected))
                *address = desired;
            return old;
        } else {
            SURI_ON_HOST(
                __atomic_compare_exchange(address, &expected, &desired, false, __ATOMIC_RELAXED, __ATOMIC_RELAXED));
            return expected;
        }
    }

    SURI_FN int warp_size() const { return Checked ? context->call.checks->warp_size : 32; }
    SURI_FN void sync_warp(LaneMask mask, Where where) const {
        warp_operation({WarpCall::Kind::sync, mask, 0, 0, where});
    }

    SURI_FN LaneMask ballot(bool predicate, LaneMask mask, Where where) const {
        return warp_operation({WarpCall::Kind::ballot, mask, predicate, 0, where});
    }

    template <backend::Shuffle Kind, class Word>
    SURI_FN Word shuffle(Word word, [[maybe_unused]] int operand, [[maybe_unused]] int width, LaneMask mask,
                         Where where) const {
        int source = 0;
        SURI_ON_HOST(source = shuffle_source(Kind, caller.thread % warp_size(), operand, width, warp_size()));
        return static_cast<Word>(warp_operation({WarpCall::Kind::shuffle, mask, word, source, where}));
    }

    [[noreturn]] SURI_FN void fail([[maybe_unused]] char const* condition, [[maybe_unused]] Where where) const {
        SURI_ON_HOST(context->fail(caller, condition, where));
    }

    SURI_FN std::uint64_t warp_operation(WarpCall const& warp_call) const {
        if (!Checked && product(division.threads) == 1)
            return warp_call.value;
        *waited = true;
        SURI_ON_HOST(return context->sync_warp(caller, warp_call));
    }

    WorkDiv<N> division;
    Vec<N, Idx> block;
    Vec<N, Idx> thread;
    Caller caller;
    BlockContext* context;
    /// This points to a local variable of `run_threads`, so that the compiler can remove it if the kernel never waits.
    bool* waited;
};

} // namespace suri::detail::cpu
