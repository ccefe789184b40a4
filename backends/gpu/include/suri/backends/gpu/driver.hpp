#pragma once

#include <suri/backends/gpu/runtime.hpp>

#include <suri/backends/gpu/queue.hpp>

#include <map>
#include <mutex>
#include <vector>

namespace suri::detail::gpu {

/// Wraps a vendor's runtime, and caches its answers about devices and kernels.
class Driver {
public:
    explicit Driver(Runtime& its_runtime) : runtime(its_runtime) {}

    /// Throws unless the status is 0, with a message that begins with `action`.
    void check(StatusCode status, Pieces action) const;

    /// Returns whether the status is an error with this meaning. If so, it clears the runtime's record of the error.
    bool means(StatusCode status, Runtime::Meaning meaning) const;

    /// Returns the descriptions of all devices. It asks only once, because the runtimes take milliseconds for each
    /// device.
    std::vector<DeviceDescription> const& devices();
    DeviceDescription const& description(int device) { return devices()[static_cast<std::size_t>(device)]; }

    KernelProperties kernel_properties(int device, void const* entry, std::string_view label);

    /// Opts the kernel in to all the dynamic shared memory that the current device has.
    void allow_dynamic_shared(int device, void const* entry, std::string_view label);

    /// Returns the named kernel of some machine code. Each image is loaded only once on a device, which must be the
    /// current one.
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

/// Makes a device current until the end of the scope. It then restores the thread's previous device, on which the
/// user's program may rely.
class DeviceScope {
public:
    /// Throws if the device cannot be made current.
    DeviceScope(Driver& driver, int device);
    DeviceScope(Driver& driver, int device, std::nothrow_t const&) noexcept;
    DeviceScope(DeviceScope const&) = delete;
    DeviceScope& operator=(DeviceScope const&) = delete;
    ~DeviceScope();

    /// Returns whether the device was made current. That also fails while the runtime unloads, when nothing is left to
    /// release.
    bool entered() const { return status_ == 0; }

private:
    Runtime& runtime_;
    StatusCode status_ = -1;
    int previous_ = 0;
    bool switched_ = false;
};

} // namespace suri::detail::gpu
