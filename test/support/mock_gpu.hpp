// The host's side of CUDA and HIP, backends/gpu, on a runtime made of host code. A kernel's threads run one after
// another, each as a warp of its own, so they have atomics but no barriers.
//
// A stream starts nothing until something waits for it or polls it, so a missing wait always shows.
// Device 0 has CUDA's limits; device 1 allows so few blocks, and so short a pitch, that every fallback is taken.
#pragma once

#include <suri/backends/gpu/backend.hpp>
#include <suri/kernel/atomic.hpp>

#include <atomic>
#include <functional>
#include <utility>

namespace test {

struct MockApi {
    using Counts = suri::Vec<3, unsigned>;
    enum StatusCode : std::uint8_t { ok, no_memory, invalid, kernel_failed, not_ready, already_enabled };

    /// What a test may set or inspect.
    struct State {
        std::atomic<suri::Index> bytes_in_use = 0;
        suri::Index capacity = suri::Index{1} << 30;
        std::atomic<StatusCode> next_launch = ok;
        std::atomic<StatusCode> next_wait = ok;
        std::atomic<int> calls_from_callbacks = 0;
        std::atomic<int> registrations = 0;
        suri::Index registered_offset = 0;          ///< Kernels find registered memory this many bytes further on.
        std::atomic<suri::Index> loaded_blocks = 0; ///< of generated kernels, which are counted but not run
        std::atomic<int> launches = 0;              ///< These three count the runtime's calls. A graph is one launch.
        std::atomic<int> copies = 0;
        std::atomic<int> waits = 0;
        bool has_graphs = true;
    };
    static State state;
    static thread_local int current_device;

    static constexpr std::string_view name = "mock";
    using Stream = struct MockStream*;
    static suri::detail::gpu::Driver& driver();
    static constexpr bool compiles_kernels = true;

    struct Intrinsics : suri::detail::gpu::NoIntrinsics {
        static constexpr bool lacks_barriers = true;
        static Counts block_id();
        static Counts thread_id();
        static Counts grid_size();
        static Counts block_size();
        static int warp_size() { return 1; }

        template <suri::backend::Shuffle, class Word>
        static Word shuffle(Word word, auto... /*lanes*/) {
            return word;
        }

        template <suri::backend::Atomic, suri::Scope, class>
        static constexpr bool has_atomic = true;

        template <suri::backend::Atomic Op, suri::Scope, class T>
        static T atomic(T* address, T value) {
            return std::exchange(*address, suri::detail::updated<Op>(*address, value));
        }
    };

    struct Entry {
        std::function<void()> (*bind)(void** arguments);
        int registers;
    };

    /// A kernel says how many registers it would take with a member `mock_registers`.
    template <class Kernel, class... Args>
    static void const* entry() {
        static constexpr Entry entry{
            [](void** arguments) { return bind<Kernel, Args...>(arguments, std::index_sequence_for<Args...>{}); },
            registers<Kernel>()};
        return &entry;
    }

private:
    template <class Kernel, class... Args, std::size_t... At>
    static std::function<void()> bind(void** arguments, std::index_sequence<At...>) {
        return [kernel = *static_cast<Kernel*>(arguments[0]), ... args = *static_cast<Args*>(arguments[At + 1])] {
            kernel(args...);
        };
    }

    template <class Kernel>
    static constexpr int registers() {
        if constexpr (requires { Kernel::mock_registers; })
            return Kernel::mock_registers;
        return 32;
    }
};

struct AccMockGpu : suri::detail::gpu::Backend<MockApi> {};

} // namespace test
