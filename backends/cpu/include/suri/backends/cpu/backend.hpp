// All of a CPU backend but the way that it spreads work over threads:
//
//   Workers::name
//   Workers::count()    how many threads `run` will use
//   Workers::run(job)   returns when every item is done, and rethrows what one of them threw
#pragma once

#include <suri/backends/cpu/host.hpp>
#include <suri/runtime/work_div.hpp>

namespace suri::detail::cpu {

template <int N, class I>
struct Accelerator {
    using Index = I;
    static constexpr int rank = N;
    static constexpr Shape shape = Shape::cpu;

    SURI_FN Vec<N, I> block_index() const { return block; }
    SURI_FN Vec<N, I> thread_index() const { return thread; }
    SURI_FN Vec<N, I> blocks() const { return Vec<N, I>(division.blocks); }
    SURI_FN Vec<N, I> threads() const { return Vec<N, I>(division.threads); }
    SURI_FN Vec<N, I> elements() const { return Vec<N, I>(division.elements); }

    WorkDiv<N> division;
    Vec<N, I> block;
    Vec<N, I> thread;
};

/// Runs everything before it returns.
template <class Workers>
class Queue {
public:
    explicit Queue(int /*device*/) {}

    template <class I, int N, class Kernel, class... Args>
    void launch(WorkDiv<N> const& division, Kernel const& kernel, Args const&... args) {
        auto const run_blocks = [&](Index first, Index last) {
            Accelerator<N, I> acc{division, Vec<N, I>(unflatten(first, division.blocks)), {}};
            for (Index block = first; block < last; ++block, advance(acc.block, acc.blocks())) {
                do
                    kernel(std::as_const(acc), args...);
                while (advance(acc.thread, acc.threads()));
            }
        };
        Workers::run({[](void const* data, Index first, Index last) {
                          (*static_cast<decltype(&run_blocks)>(data))(first, last);
                      },
                      &run_blocks, product(division.blocks)});
    }

    void copy(Transfer const& transfer) { Workers::run(copy_job(transfer)); }
    void wait() {}
};

template <class Workers>
struct Backend {
    static constexpr std::string_view name = Workers::name;
    static constexpr Shape shape = Shape::cpu;
    using Memory = HostMemory;
    using Queue = cpu::Queue<Workers>;
    template <int N, class I>
    using Accelerator = cpu::Accelerator<N, I>;

    static int device_count() { return 1; }

    static DeviceProperties properties(int /*device*/) {
        auto properties = host_properties();
        properties.processors = Workers::count();
        return properties;
    }

    static void* allocate(int /*device*/, Index bytes) { return cpu::allocate(bytes); }
    static void deallocate(int /*device*/, void* data, Index bytes) noexcept { cpu::deallocate(data, bytes); }
};

} // namespace suri::detail::cpu
