// The code that CUDA runs, in backends/gpu and in the GPU sweeps, on a runtime table made of host code.
//
// Like a GPU, it defers work until something waits, and its fresh memory is not zero. Threads run last to first.
// Device 0 has CUDA's limits; device 1 allows so few blocks, and so short a pitch, that every fallback is taken.
#pragma once

#include <suri/backends/gpu/backend.hpp>

#include <functional>

namespace test {

struct MockApi {
    using Index = suri::Index;
    using Counts = suri::Vec<3, int>;
    struct Work;

    static constexpr std::string_view name = "mock";
    enum class Status : std::uint8_t { ok, no_memory, invalid, kernel_failed };
    using Stream = Work*;
    static constexpr Status success = Status::ok;
    static constexpr bool compiles_kernels = true;

    /// What a test may set or inspect.
    struct State {
        int current = 0;
        Index bytes_in_use = 0;
        Index capacity = Index{1} << 30;
        Status next_launch = Status::ok;
        Status next_wait = Status::ok;
        Counts block, thread, blocks, threads;
    };
    static State state;

    static char const* describe(Status status);
    static bool means_no_device(Status) { return false; }
    static bool means_no_memory(Status status) { return status == Status::no_memory; }
    static void clear_error() {}

    static Status device_count(int* count);
    static Status describe_device(int device, suri::detail::gpu::DeviceDescription* description);
    static Status current_device(int* device);
    static Status set_device(int device);
    static Status wait_for_device();
    static Status allocate(void** data, Index bytes);
    static Status deallocate(void* data);
    static Status create_stream(Stream* stream);
    static Status destroy_stream(Stream stream);
    static Status wait_for_stream(Stream stream);
    static Status copy(Stream stream, void* to, void const* from, Index bytes);
    static Status copy_rows(Stream stream, void* to, Index to_pitch, void const* from, Index from_pitch,
                            Index row_bytes, Index rows);

    template <class Body, class... Args>
    static Status launch(Stream stream, Counts blocks, Counts threads, Body body, Args... args) {
        return enqueue_kernel(stream, blocks, threads, [=] { body(args...); });
    }

    static Counts block_index() { return state.block; }
    static Counts thread_index() { return state.thread; }
    static Counts blocks() { return state.blocks; }
    static Counts threads() { return state.threads; }

private:
    static Status enqueue_kernel(Stream stream, Counts blocks, Counts threads, std::function<void()> const& thread);
};

struct AccMockGpu : suri::detail::gpu::Backend<MockApi> {};

} // namespace test
