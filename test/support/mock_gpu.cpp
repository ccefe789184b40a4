#include "mock_gpu.hpp"

#include <cstring>
#include <list>
#include <map>
#include <new>
#include <vector>

namespace test {

using Status = MockApi::Status;
using suri::Index;

struct MockApi::Work {
    int device;
    std::vector<std::function<void()>> pending;

    void finish() {
        for (auto const& task : std::exchange(pending, {}))
            task();
    }
};

MockApi::State MockApi::state;

namespace {

constexpr auto alignment = std::align_val_t{suri::allocation_alignment};
std::list<MockApi::Work> streams;
std::map<void*, Index> allocations;

auto const& current() {
    return suri::detail::gpu::description<MockApi>(MockApi::state.current);
}

Status enqueue(MockApi::Stream stream, std::function<void()> const& task) {
    if (stream->device != MockApi::state.current)
        return Status::invalid;
    stream->pending.push_back(task);
    return Status::ok;
}

} // namespace

char const* MockApi::describe(Status status) {
    return status == Status::kernel_failed ? "the kernel failed" : "invalid argument";
}

Status MockApi::device_count(int* count) {
    *count = 2;
    return Status::ok;
}

Status MockApi::describe_device(int device, suri::detail::gpu::DeviceDescription* description) {
    description->name = "mock GPU";
    description->max_copy_pitch = device == 0 ? 0x7fffffff : 64;
    auto& properties = description->properties;
    properties.memory_bytes = state.capacity;
    properties.row_alignment = 128;
    properties.max_threads = {1024, 1024, 64};
    properties.max_blocks = device == 0 ? suri::Vec(0x7fffffff, 65535, 65535) : suri::Vec(2, 2, 2);
    return Status::ok;
}

Status MockApi::current_device(int* device) {
    *device = state.current;
    return Status::ok;
}

Status MockApi::set_device(int device) {
    state.current = device;
    return Status::ok;
}

Status MockApi::wait_for_device() {
    for (auto& stream : streams)
        if (stream.device == state.current)
            stream.finish();
    return Status::ok;
}

Status MockApi::allocate(void** data, Index bytes) {
    if (bytes > state.capacity - state.bytes_in_use)
        return Status::no_memory;
    *data = operator new(static_cast<std::size_t>(bytes), alignment);
    std::memset(*data, 0xff, static_cast<std::size_t>(bytes));
    allocations[*data] = bytes;
    state.bytes_in_use += bytes;
    return Status::ok;
}

Status MockApi::deallocate(void* data) {
    state.bytes_in_use -= allocations.extract(data).mapped();
    operator delete(data, alignment);
    return Status::ok;
}

Status MockApi::create_stream(Stream* stream) {
    *stream = &streams.emplace_back(Work{state.current, {}});
    return Status::ok;
}

Status MockApi::destroy_stream(Stream stream) {
    stream->finish();
    streams.remove_if([&](Work const& work) { return &work == stream; });
    return Status::ok;
}

Status MockApi::wait_for_stream(Stream stream) {
    stream->finish();
    return std::exchange(state.next_wait, Status::ok);
}

Status MockApi::copy(Stream stream, void* to, void const* from, Index bytes) {
    return enqueue(stream, [=] { std::memcpy(to, from, static_cast<std::size_t>(bytes)); });
}

Status MockApi::copy_rows(Stream stream, void* to, Index to_pitch, void const* from, Index from_pitch, Index row_bytes,
                          Index rows) {
    for (Index const pitch : {to_pitch, from_pitch})
        if (pitch < row_bytes || pitch > current().max_copy_pitch)
            return Status::invalid;
    return enqueue(stream, [=] {
        for (Index row = 0; row < rows; ++row)
            std::memcpy(static_cast<char*>(to) + row * to_pitch, static_cast<char const*>(from) + row * from_pitch,
                        static_cast<std::size_t>(row_bytes));
    });
}

Status MockApi::enqueue_kernel(Stream stream, Counts blocks, Counts threads, std::function<void()> const& thread) {
    if (state.next_launch != Status::ok)
        return std::exchange(state.next_launch, Status::ok);
    auto const& limits = current().properties;
    for (int axis = 0; axis < 3; ++axis)
        if (blocks[axis] < 1 || blocks[axis] > limits.max_blocks[axis] || threads[axis] > limits.max_threads[axis])
            return Status::invalid;
    return enqueue(stream, [=] {
        state.blocks = blocks;
        state.threads = threads;
        for (int block = product(blocks) - 1; block >= 0; --block) {
            state.block = suri::detail::unflatten(block, blocks);
            for (int i = product(threads) - 1; i >= 0; --i) {
                state.thread = suri::detail::unflatten(i, threads);
                thread();
            }
        }
    });
}

} // namespace test
