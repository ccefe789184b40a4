// This is the host's side of a GPU backend. It is compiled once, and reaches the vendor's runtime through a `Driver`.
#pragma once

#include <suri/backends/gpu/accelerator.hpp>
#include <suri/runtime/packed_argument.hpp>
#include <suri/runtime/work_div.hpp>

namespace suri::detail::gpu {

class Driver;

int device_count(Driver& driver);
DeviceProperties const& properties(Driver& driver, int device);
KernelProperties kernel_properties(Driver& driver, int device, void const* entry, std::string_view label);
bool enable_peer_access(Driver& driver, int device, int peer);
void* allocate(Driver& driver, backend::MemoryRequest const& request);
void deallocate(Driver& driver, void* data, backend::MemoryRequest const& request) noexcept;
Index free_memory(Driver& driver, int device);
void* register_host(Driver& driver, void* data, backend::MemoryRequest const& request);
void unregister_host(Driver& driver, void* data, backend::MemoryRequest const& request) noexcept;
void wait_for_device(Driver& driver, int device);
void* symbol_address(Driver& driver, int device, void const* symbol);

/// Implements a queue as a stream of its own, which does not wait for the runtime's default stream.
class Stream : public backend::QueueModel {
public:
    Stream(Driver& driver, int device, QueueKind kind);
    ~Stream() override;

    void copy(Transfer const& transfer) override;
    void enqueue(Shared<backend::HostTask> const& task) override;
    Shared<backend::EventModel> record(bool timed) override;
    void wait_for(Shared<backend::EventModel> const& event) override;
    bool done() override;
    void wait() override;
    void finish() override;
    void select_device() override;
    bool replay(backend::HostTask& launches, Index count) override;

    // These functions serve kernels that are compiled at run time. Such a kernel takes one argument.
    std::string architecture() const;
    void const* load_kernel(std::string const& image, std::string const& name, Index shared_bytes);
    void launch_loaded(std::string_view label, void const* kernel, WorkDiv<3> const& division, void* argument);

protected:
    void submit(std::string_view label, void const* entry, WorkDiv<4> const& division, void** arguments);
    void call_on_device(char const* purpose, int (*call)(void const* data, void* stream), void const* data);
    void* handle() const { return handle_; }

private:
    struct Tasks;

    void submitted();

    Driver& driver_;
    int device_;
    QueueKind kind_;
    Shared<Tasks> tasks_;
    void* handle_ = nullptr;
};

template <class Api>
class Queue : public Stream {
public:
    Queue(int device, QueueKind kind) : Stream(Api::driver(), device, kind) {}

    typename Api::Stream native_handle() const { return static_cast<typename Api::Stream>(handle()); }

    /// Calls `call(stream)` with the device current, and checks the status that it returns.
    template <class Call>
    void call_library(char const* purpose, Call const& call) {
        call_on_device(
            purpose,
            [](void const* data, void* stream) -> int {
                return (*static_cast<Call const*>(data))(static_cast<typename Api::Stream>(stream));
            },
            &call);
    }

    template <int N, class Idx, class Kernel, class... Args>
    void launch(std::string_view label, WorkDiv<4> const& division, Kernel kernel, Args... args) {
        if constexpr (Api::compiles_kernels) {
            Accelerator<Api, N, Idx> acc{{},
                                         Vec<N, Idx>(with_rank<N>(division.elements)),
                                         static_cast<int>(division.blocks[2]),
                                         static_cast<int>(division.threads[2]),
                                         static_cast<int>(division.shared_bytes)};
            // Only a `restricted_entry` reads the second half, which has a pointer for each argument.
            void* pointers[] = {detail::restricted_pointer(args)..., nullptr};
            void* arguments[2 + 2 * sizeof...(Args)] = {&kernel, &acc, static_cast<void*>(&args)...};
            for (int i = 0; i < int{sizeof...(Args)}; ++i)
                arguments[2 + int{sizeof...(Args)} + i] = static_cast<void*>(&pointers[i]);
            submit(label, Api::template entry<Kernel, decltype(acc), Args...>(), division, arguments);
        }
    }
};

} // namespace suri::detail::gpu
