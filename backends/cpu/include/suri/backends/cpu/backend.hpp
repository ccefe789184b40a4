#pragma once

#include <suri/backends/cpu/queue.hpp>

namespace suri::backend {

/// A CPU backend describes how it spreads work over threads with a type `W` that has these members:
///
///   W::name
///   W::count()    how many threads `run` will use
///   W::run(job)   returns when every item is done, and rethrows what one of them threw; any thread may call it
///
/// `W::starts_at_once()` is optional. It returns true if `run` would start all parts of a job at once. Suri then need
/// not record which blocks have started.
template <class W>
concept Workers = requires(Job const& job) {
    { W::name } -> std::convertible_to<std::string_view>;
    { W::count() } -> std::same_as<int>;
    W::run(job);
};

/// Makes a whole CPU backend from its workers.
template <Workers W>
struct Cpu {
    static constexpr std::string_view name = W::name;
    static constexpr Shape shape = Shape::cpu;
    static constexpr QueueKind default_queue = QueueKind::blocking;
    using Memory = HostMemory;
    template <int N, class Idx>
    using Accelerator = detail::cpu::Accelerator<N, Idx, false>;

    struct Queue : detail::cpu::Queue<false> {
        Queue(int /*device*/, QueueKind kind) : detail::cpu::Queue<false>(kind, &W::run, &starts_at_once) {}

        static bool starts_at_once() {
            if constexpr (requires { W::starts_at_once(); })
                return W::starts_at_once();
            else
                return false;
        }
    };

    static int device_count() { return 1; }
    static bool enable_peer_access(int /*device*/, int /*peer*/) { return true; }

    static DeviceProperties properties(int /*device*/) {
        auto properties = detail::cpu::host_properties();
        properties.processors = W::count();
        return properties;
    }

    static Index free_memory(int /*device*/) { return detail::cpu::available_memory(); }

    template <int N, class Idx, class Kernel, class... Args>
    static KernelProperties kernel_properties(int /*device*/) {
        return {};
    }

    static void* allocate(MemoryRequest const& request) { return detail::cpu::allocate(request.bytes); }

    static void deallocate(void* data, MemoryRequest const& request) noexcept {
        detail::cpu::deallocate(data, request.bytes);
    }

    template <class Name>
    static void for_each_constant(int /*device*/, auto const& visit) {
        visit(detail::cpu::constants<Name, false>);
    }
};

} // namespace suri::backend
