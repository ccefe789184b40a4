#pragma once

#include <suri/backends/cpu/atomic.hpp>
#include <suri/backends/cpu/block.hpp>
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

/// Records what a thread has done so far. It is a local variable of the loop over the threads, so the compiler knows
/// most of it at compile time, and removes what the kernel does not need.
struct ThreadState {
    struct Span {
        std::uintptr_t start = 0;
        std::uintptr_t bytes = 0;
    };

    SURI_FN void add_shared(void const* start, std::size_t bytes) {
        uses_shared = true;
        shared[3] = shared[2];
        shared[2] = shared[1];
        shared[1] = shared[0];
        shared[0] = {reinterpret_cast<std::uintptr_t>(start), bytes};
    }

    SURI_FN bool is_shared(void const* address) const {
        auto const at = reinterpret_cast<std::uintptr_t>(address);
        return at - shared[0].start < shared[0].bytes || at - shared[1].start < shared[1].bytes ||
               at - shared[2].start < shared[2].bytes || at - shared[3].start < shared[3].bytes;
    }

    /// After this many more atomic operations, the thread lets others run, and looks whether it is waiting. The count
    /// is prime, so that successive looks meet all operations of a short loop.
    int patience;
    bool has_waited = false;
    bool has_fenced = false;
    bool uses_shared = false;
    bool asked_position = false;
    bool asked_share = false;
    Span shared[4]{}; ///< These are the last four pieces of shared memory that the thread has asked for.
};

/// A backend that checks stands in for a GPU, so it has a GPU's shape.
template <int N, class Idx, bool Checked>
struct Accelerator {
    using Index = Idx;
    static constexpr int rank = N;
    static constexpr Shape shape = Checked ? Shape::gpu : Shape::cpu;
    static constexpr bool checked = Checked;
    static constexpr int min_warp_size = 32;
    static constexpr int max_warp_size = Checked ? 64 : 32;
    static constexpr int patience = Checked ? 61 : 4093;

    SURI_FN Vec<N, Idx> block_index() const { return noting(state->asked_position, block); }
    SURI_FN Vec<N, Idx> grid_thread_index() const { return noting(state->asked_position, grid_thread); }
    SURI_FN Vec<N, Idx> thread_index() const { return thread; }
    SURI_FN Vec<N, Idx> blocks() const { return noting(state->asked_share, Vec<N, Idx>(division.blocks)); }
    SURI_FN Vec<N, Idx> threads() const { return Vec<N, Idx>(division.threads); }
    SURI_FN Vec<N, Idx> elements() const { return noting(state->asked_share, Vec<N, Idx>(division.elements)); }

    template <class T, class Tag>
    SURI_FN T& shared() const {
        if constexpr (Checked) {
            SURI_ON_HOST(return *static_cast<T*>(context->checked_shared(&shared_key<T, Tag>, sizeof(T), alignof(T))));
        } else {
            SURI_ON_HOST(state->add_shared(&shared_variable<T, Tag>, sizeof(T)));
            SURI_ON_HOST(return shared_variable<T, Tag>.value());
        }
    }

    SURI_FN View<std::byte> dynamic_shared() const {
        View<std::byte> const bytes = context->dynamic_shared;
        state->add_shared(bytes.data(), static_cast<std::size_t>(bytes.extents()[0]));
        return bytes;
    }

    template <class Name>
    SURI_FN typename Name::Type const& constant() const {
        SURI_ON_HOST(return constants<Name, Checked>[Checked ? context->call.checker->device : 0].value());
    }

    SURI_FN void sync_block([[maybe_unused]] Where where) const {
        if (product(division.threads) == 1)
            return;
        state->has_waited = true;
        SURI_ON_HOST(if (Checked || !context->pass_in_ring())
                         context->sync_block(caller.block, caller.thread, BlockContext::no_vote, where));
        if (context->must_unwind) [[unlikely]]
            SURI_ON_HOST(context->unwind());
    }

    SURI_FN int sync_block_count(bool predicate, [[maybe_unused]] Where where) const {
        if (product(division.threads) == 1)
            return predicate;
        state->has_waited = true;
        SURI_ON_HOST(context->sync_block(caller.block, caller.thread, predicate ? 1 : 0, where));
        if (context->must_unwind) [[unlikely]]
            SURI_ON_HOST(context->unwind());
        return context->votes;
    }

    template <Scope S>
    SURI_FN void fence() const {
        state->has_fenced = true;
        if constexpr (Checked)
            SURI_ON_HOST(context->check_fence(S));
        else if constexpr (S != Scope::block)
            SURI_ON_HOST(__atomic_thread_fence(__ATOMIC_SEQ_CST));
    }

    template <backend::Atomic Op, Scope S, MemoryOrder Order, class T>
    SURI_FN T any_atomic(T* address, T value, T expected, Where where) const {
        constexpr bool writes = Op != backend::Atomic::load;
        bool counts = Op != backend::Atomic::store;
        T old{};
        if constexpr (Checked) {
            if constexpr (Order != MemoryOrder::relaxed)
                SURI_ON_HOST(context->check_fence(S));
            SURI_ON_HOST(context->check_atomic(caller, AtomicAccess{address, sizeof(T), S, writes, where}));
            // TSan ignores fences. So an atomic releases if its thread has fenced before, and always acquires.
            if (releases(Order) || state->has_fenced)
                SURI_ON_HOST(old = hardware_atomic<Op, true, true>(address, value, expected));
            else
                SURI_ON_HOST(old = hardware_atomic<Op, true, false>(address, value, expected));
        } else if (S == Scope::block || __builtin_expect(state->is_shared(address), 1)) {
            // Within its block, nothing can interrupt a thread.
            old = uncontended_atomic<Op>(address, value, expected);
            counts = counts && may_poll<Op>(value);
        } else {
            SURI_ON_HOST(old = hardware_atomic<Op, acquires(Order), releases(Order)>(address, value, expected));
        }
        if (counts && __builtin_expect(--state->patience == 0, 0)) {
            state->has_waited = true;
            [[maybe_unused]] Poll const poll{AtomicAccess{address, sizeof(T), S, writes, where},
                                             bit_cast<BitsOf<T>>(left_by<Op>(old, value, expected)),
                                             bit_cast<BitsOf<T>>(value)};
            SURI_ON_HOST(state->patience = context->poll(caller, poll));
        }
        return old;
    }

    SURI_FN int warp_size() const { return Checked ? context->call.checker->warp_size : 32; }
    SURI_FN void sync_warp(LaneMask mask, Where where) const {
        warp_operation({WarpCall::Kind::sync, mask, 0, 0, where});
    }

    SURI_FN LaneMask ballot(bool predicate, LaneMask mask, Where where) const {
        return warp_operation({WarpCall::Kind::ballot, mask, predicate, 0, where});
    }

    SURI_FN LaneMask match_any(std::uint64_t word, LaneMask mask, Where where) const {
        return warp_operation({WarpCall::Kind::match, mask, word, 0, where});
    }

    SURI_FN LaneMask active_mask(Where where) const {
        return warp_operation({WarpCall::Kind::active_mask, all_lanes, 1, 0, where});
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
            return warp_call.kind == WarpCall::Kind::match ? 1 : warp_call.value;
        state->has_waited = true;
        SURI_ON_HOST(return context->sync_warp(caller, warp_call));
    }

    SURI_FN static Vec<N, Idx> noting(bool& asked, Vec<N, Idx> const& answer) {
        asked = true;
        return answer;
    }

    WorkDiv<N> division;
    Vec<N, Idx> block;
    Vec<N, Idx> thread;
    Vec<N, Idx> grid_thread;
    Caller caller;
    BlockContext* context;
    ThreadState* state;
};

} // namespace suri::detail::cpu
