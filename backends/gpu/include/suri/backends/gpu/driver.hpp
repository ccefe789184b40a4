#pragma once

#include <suri/backends/gpu/runtime.hpp>

#include <suri/backends/gpu/queue.hpp>

#include <map>
#include <mutex>
#include <vector>

namespace suri::detail::gpu {

/// A runtime, and what is worth remembering of its answers.
class Driver {
public:
    explicit Driver(Runtime& its_runtime) : runtime(its_runtime) {}

    /// Throws unless it is 0; `action` begins the message.
    void check(Status status, Pieces action) const;

    /// Whether it is a status of this meaning, which is then forgotten.
    bool means(Status status, Runtime::Meaning meaning) const;

    /// Asked once: the runtimes take milliseconds to describe a device.
    std::vector<DeviceDescription> const& devices();
    DeviceDescription const& description(int device) { return devices()[static_cast<std::size_t>(device)]; }

    KernelProperties kernel_properties(int device, void const* entry, std::string_view label);

    /// Opts the kernel in to all the dynamic shared memory that the current device has.
    void allow_dynamic_shared(int device, void const* entry, std::string_view label);

    /// Loads each image once for the current device.
    void* load_kernel(int device, std::string const& image, std::string const& name);

    Runtime& runtime;

private:
    struct Kernel {
        KernelProperties properties;
        bool opted_in = false;
    };

    std::once_flag described_;
    std::vector<DeviceDescription> devices_;
    std::mutex mutex_;
    std::map<std::pair<void const*, int>, Kernel> kernels_;
    std::map<std::pair<std::string, int>, void*> modules_;
};

/// Makes a device current for a scope. The current device belongs to the thread, and the program may rely on its own.
class DeviceScope {
public:
    /// Throws if it cannot.
    DeviceScope(Driver& driver, int device);
    DeviceScope(Driver& driver, int device, std::nothrow_t const&) noexcept;
    DeviceScope(DeviceScope const&) = delete;
    DeviceScope& operator=(DeviceScope const&) = delete;
    ~DeviceScope();

    /// False also while the runtime unloads, when there is nothing left to release.
    bool entered() const { return status_ == 0; }

private:
    Runtime& runtime_;
    Status status_ = -1;
    int previous_ = 0;
    bool switched_ = false;
};

} // namespace suri::detail::gpu
