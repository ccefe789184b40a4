#include "mock_gpu.hpp"

#include <suri/backends/gpu/driver.hpp>
#include <suri/runtime/pending.hpp>

#include <suri/suri.hpp>

#include <chrono>
#include <condition_variable>
#include <cstring>
#include <map>
#include <new>
#include <set>

namespace test {

using suri::Index;

MockApi::State MockApi::state;
thread_local int MockApi::current_device = 0;

struct MockStream {
    ~MockStream() { queue.finish(); }

    void push(std::function<void()> const& work) {
        std::lock_guard const lock(mutex);
        deferred.push_back(work);
    }

    void start() {
        std::lock_guard const lock(mutex);
        for (auto const& work : std::exchange(deferred, {}))
            queue.enqueue(suri::detail::Shared<suri::detail::FunctionTask<std::function<void()>>>(std::in_place, work));
    }

    int device = MockApi::current_device;
    std::mutex mutex;
    std::vector<std::function<void()>> deferred;
    // No `suri::Queue`, whose end takes a lock that Suri holds while it polls an event. A poll may be the last owner.
    suri::AccSerial::Queue queue{0, suri::QueueKind::asynchronous};
};

namespace {

using enum MockApi::StatusCode;

thread_local MockApi::Counts block, thread, blocks, threads;

struct MockEvent {
    void wait() {
        start();
        std::unique_lock lock(mutex);
        reached.wait(lock, [&] { return done; });
    }

    void start() const {
        if (auto const alive = stream.lock())
            alive->start();
    }

    std::weak_ptr<MockStream> stream;
    std::mutex mutex;
    std::condition_variable reached;
    bool done = false;
    std::chrono::steady_clock::time_point time;
};

std::function<void()> bind_launch(void const* entry, MockApi::Counts grid, MockApi::Counts size, void** arguments) {
    return [=, run = static_cast<MockApi::Entry const*>(entry)->bind(arguments)] {
        blocks = grid;
        threads = size;
        for (Index number = Index{product(grid)} * product(size) - 1; number >= 0; --number) {
            block = suri::detail::unflatten(number / product(size), grid);
            thread = suri::detail::unflatten(number % product(size), size);
            run();
        }
    };
}

class MockGraph final : public suri::detail::gpu::LaunchGraph {
public:
    int add(void const* entry, MockApi::Counts grid, MockApi::Counts size, std::size_t /*shared_bytes*/,
            void** arguments) override {
        launches_.push_back(bind_launch(entry, grid, size, arguments));
        return ok;
    }

    int replay(void* stream, Index count) override {
        MockApi::state.launches += static_cast<int>(count);
        for (; count > 0; --count)
            for (auto const& launch : launches_)
                static_cast<MockStream*>(stream)->push(launch);
        return ok;
    }

private:
    std::vector<std::function<void()>> launches_;
};

class MockRuntime final : public suri::detail::gpu::Runtime {
public:
    using StatusCode = suri::detail::gpu::StatusCode;

    std::string_view name() const override { return MockApi::name; }
    void clear_error() override {}

    char const* describe(StatusCode status) const override {
        return status == kernel_failed ? "the kernel failed" : "invalid argument";
    }

    Meaning meaning(StatusCode status) const override {
        return status == no_memory         ? Meaning::no_memory
               : status == not_ready       ? Meaning::not_ready
               : status == already_enabled ? Meaning::already_enabled
                                           : Meaning::failure;
    }

    StatusCode device_count(int* count) override { return give(count, 2); }
    StatusCode set_device(int device) override { return give(&MockApi::current_device, device); }
    StatusCode can_access_peer(int* can, int device, int /*peer*/) override { return give(can, device == 0 ? 1 : 0); }
    StatusCode enable_peer_access(int /*peer*/) override { return peer_enabled_.exchange(true) ? already_enabled : ok; }

    // All other calls begin with this one.
    StatusCode current_device(int* device) override {
        MockApi::state.calls_from_callbacks += suri::detail::in_device_callback() ? 1 : 0;
        return give(device, MockApi::current_device);
    }

    StatusCode describe_device(int device, suri::detail::gpu::DeviceDescription* description) override {
        description->name = "mock GPU";
        description->architecture = "sm_90";
        description->max_copy_pitch = device == 0 ? 0x7fffffff : 64;
        auto& properties = description->properties;
        properties.memory_bytes = MockApi::state.capacity;
        properties.row_alignment = 128;
        properties.max_threads = {1024, 1024, 64};
        properties.max_blocks = device == 0 ? suri::Vec(0x7fffffff, 65535, 65535) : suri::Vec(2, 2, 2);
        properties.max_shared_bytes = 100 << 10;
        return ok;
    }

    StatusCode wait_for_device() override {
        std::unique_lock lock(mutex_);
        auto const all = streams_;
        lock.unlock();
        for (auto const& [handle, stream] : all)
            if (stream->device == MockApi::current_device)
                drain(*stream);
        return ok;
    }

    StatusCode allocate(void** data, std::size_t bytes, suri::Place /*place*/) override {
        std::lock_guard const lock(mutex_);
        if (static_cast<Index>(bytes) > MockApi::state.capacity - MockApi::state.bytes_in_use)
            return no_memory;
        *data = std::memset(operator new(bytes, alignment), 0xff, bytes);
        MockApi::state.bytes_in_use += allocations_[*data] = static_cast<Index>(bytes);
        return ok;
    }

    StatusCode deallocate(void* data, suri::Place /*place*/) override {
        std::lock_guard const lock(mutex_);
        MockApi::state.bytes_in_use -= allocations_.extract(data).mapped();
        operator delete(data, alignment);
        return ok;
    }

    StatusCode free_memory(std::size_t* bytes) override {
        return give(bytes, static_cast<std::size_t>(MockApi::state.capacity - MockApi::state.bytes_in_use));
    }

    StatusCode register_host(void** for_kernels, void* data, std::size_t /*bytes*/) override {
        ++MockApi::state.registrations;
        return give(for_kernels, static_cast<void*>(static_cast<std::byte*>(data) + MockApi::state.registered_offset));
    }

    StatusCode unregister_host(void* /*data*/) override {
        --MockApi::state.registrations;
        return ok;
    }

    StatusCode symbol_address(void** address, void const* symbol) override {
        return give(address, const_cast<void*>(symbol));
    }

    StatusCode create_stream(void** stream) override {
        auto const made = std::make_shared<MockStream>();
        std::lock_guard const lock(mutex_);
        streams_[made.get()] = made;
        return give(stream, made.get());
    }

    StatusCode destroy_stream(void* stream) override {
        drain(stream_of(stream));
        std::unique_lock lock(mutex_);
        auto const last = streams_.extract(stream);
        lock.unlock();
        return ok;
    }

    StatusCode query_stream(void* stream) override {
        stream_of(stream).start();
        return stream_of(stream).queue.done() ? ok : not_ready;
    }

    StatusCode wait_for_stream(void* stream) override {
        ++MockApi::state.waits;
        drain(stream_of(stream));
        return MockApi::state.next_wait.exchange(ok);
    }

    StatusCode copy(void* stream, void* to, void const* from, std::size_t bytes) override {
        ++MockApi::state.copies;
        return push(stream, [=] { std::memcpy(to, from, bytes); });
    }

    StatusCode copy_rows(void* stream, void* to, std::size_t to_pitch, void const* from, std::size_t from_pitch,
                         std::size_t row_bytes, std::size_t rows) override {
        ++MockApi::state.copies;
        for (std::size_t const pitch : {to_pitch, from_pitch})
            if (pitch < row_bytes || static_cast<Index>(pitch) > description().max_copy_pitch)
                return invalid;
        return push(stream, [=] {
            for (std::size_t row = 0; row < rows; ++row)
                std::memcpy(static_cast<char*>(to) + row * to_pitch, static_cast<char const*>(from) + row * from_pitch,
                            row_bytes);
        });
    }

    StatusCode add_callback(void* stream, void* data) override {
        return push(stream, [=] { suri::detail::gpu::run_callback(data); });
    }

    StatusCode create_event(void** event, bool /*timed*/) override {
        return give(event, new std::shared_ptr(std::make_shared<MockEvent>()));
    }

    StatusCode destroy_event(void* event) override {
        delete &event_of(event);
        return ok;
    }

    StatusCode record_event(void* event, void* stream) override {
        {
            std::lock_guard const lock(mutex_);
            event_of(event)->stream = streams_[stream];
        }
        return push(stream, [state = event_of(event)] {
            std::lock_guard const lock(state->mutex);
            state->done = true;
            state->time = std::chrono::steady_clock::now();
            state->reached.notify_all();
        });
    }

    StatusCode query_event(void* event) override {
        event_of(event)->start();
        std::lock_guard const lock(event_of(event)->mutex);
        return event_of(event)->done ? ok : not_ready;
    }

    StatusCode wait_for_event(void* event) override {
        event_of(event)->wait();
        return ok;
    }

    StatusCode stream_wait_for_event(void* stream, void* event) override {
        return push(stream, [state = event_of(event)] { state->wait(); });
    }

    StatusCode milliseconds_between(float* milliseconds, void* start, void* end) override {
        return give(milliseconds,
                    std::chrono::duration<float, std::milli>(event_of(end)->time - event_of(start)->time).count());
    }

    StatusCode describe_kernel(void const* entry, suri::KernelProperties* properties) override {
        int const registers = static_cast<MockApi::Entry const*>(entry)->registers;
        return give(properties, suri::KernelProperties{suri::min(65536 / registers / 32 * 32, 1024), registers, 1024});
    }

    StatusCode allow_dynamic_shared(void const* entry, int bytes) override {
        std::lock_guard const lock(mutex_);
        opted_in_.insert(entry);
        return bytes + 1024 > description().properties.max_shared_bytes ? invalid : ok;
    }

    StatusCode load_module(void** module, void const* image) override {
        *module = this;
        return std::memcmp(image, "\177ELF", 4) == 0 ? ok : invalid;
    }

    StatusCode find_kernel(void** kernel, void* module, char const* /*name*/) override {
        *kernel = module;
        return ok;
    }

    StatusCode allow_loaded_shared(void* /*kernel*/, int bytes) override {
        return bytes <= description().properties.max_shared_bytes ? ok : invalid;
    }

    StatusCode launch_loaded(void* /*stream*/, void* kernel, MockApi::Counts grid, MockApi::Counts /*size*/,
                             std::size_t /*shared_bytes*/, void** /*arguments*/) override {
        MockApi::state.loaded_blocks += product(grid);
        return kernel == this && grid[0] <= description().properties.max_blocks[0] ? ok : invalid;
    }

    StatusCode launch(void* stream, void const* entry, MockApi::Counts grid, MockApi::Counts size,
                      std::size_t shared_bytes, void** arguments) override {
        if (StatusCode const planted = MockApi::state.next_launch.exchange(ok))
            return planted;
        ++MockApi::state.launches;
        auto const& kernel = *static_cast<MockApi::Entry const*>(entry);
        auto const& limits = description().properties;
        for (int axis = 0; axis < 3; ++axis)
            if (grid[axis] < 1 || grid[axis] > limits.max_blocks[axis] || size[axis] > limits.max_threads[axis])
                return invalid;
        if (std::lock_guard const lock(mutex_); Index{product(size)} * kernel.registers > 65536 ||
                                                (shared_bytes + 1024 > 49152 && !opted_in_.contains(entry)))
            return invalid;
        return push(stream, bind_launch(entry, grid, size, arguments));
    }

    suri::detail::Shared<suri::detail::gpu::LaunchGraph> make_graph() override {
        if (!MockApi::state.has_graphs)
            return {};
        return suri::detail::Shared<MockGraph>(std::in_place);
    }

    suri::detail::gpu::Driver driver{*this};

private:
    static constexpr auto alignment = std::align_val_t{suri::allocation_alignment};

    template <class T>
    static StatusCode give(T* to, std::type_identity_t<T> value) {
        *to = value;
        return ok;
    }

    static MockStream& stream_of(void* stream) { return *static_cast<MockStream*>(stream); }
    static std::shared_ptr<MockEvent>& event_of(void* event) {
        return *static_cast<std::shared_ptr<MockEvent>*>(event);
    }

    static void drain(MockStream& stream) {
        stream.start();
        stream.queue.wait();
    }

    static StatusCode push(void* stream, std::function<void()> const& work) {
        if (stream_of(stream).device != MockApi::current_device)
            return invalid;
        stream_of(stream).push(work);
        return ok;
    }

    suri::detail::gpu::DeviceDescription const& description() { return driver.description(MockApi::current_device); }

    std::mutex mutex_;
    std::map<void*, std::shared_ptr<MockStream>> streams_;
    std::map<void*, Index> allocations_;
    std::set<void const*> opted_in_;
    std::atomic<bool> peer_enabled_ = false;
};

} // namespace

suri::detail::gpu::Driver& MockApi::driver() {
    static auto* const runtime = new MockRuntime;
    return runtime->driver;
}

MockApi::Counts MockApi::Intrinsics::block_id() {
    return block;
}

MockApi::Counts MockApi::Intrinsics::thread_id() {
    return thread;
}

MockApi::Counts MockApi::Intrinsics::grid_size() {
    return blocks;
}

MockApi::Counts MockApi::Intrinsics::block_size() {
    return threads;
}

} // namespace test
