#include <suri/backends/gpu/driver.hpp>

#include <suri/runtime/pending.hpp>

namespace suri::detail::gpu {

void Driver::check(StatusCode status, Pieces action) const {
    if (status != 0) {
        runtime.clear_error();
        fail({join(action), " failed on ", runtime.name(), ": ", runtime.describe(status)});
    }
}

bool Driver::means(StatusCode status, Runtime::Meaning meaning) const {
    if (status == 0 || runtime.meaning(status) != meaning)
        return false;
    runtime.clear_error();
    return true;
}

std::vector<DeviceDescription> const& Driver::devices() {
    std::call_once(described_, [&] {
        int count = 0;
        StatusCode const status = runtime.device_count(&count);
        if (means(status, Runtime::Meaning::no_device))
            return;
        check(status, {"counting devices"});
        devices_.resize(static_cast<std::size_t>(count));
        int index = 0;
        for (auto& device : devices_) {
            check(runtime.describe_device(index, &device), {"describing device ", index});
            device.properties.name = device.name;
            ++index;
        }
    });
    return devices_;
}

KernelProperties Driver::kernel_properties(int device, void const* entry, std::string_view label) {
    {
        std::lock_guard const lock(mutex_);
        if (auto const known = kernels_.find({entry, device}); known != kernels_.end())
            return known->second.properties;
    }
    // The lock is not held here, because this loads the kernel, which may wait for the device.
    DeviceScope const scope(*this, device);
    KernelProperties found;
    check(runtime.describe_kernel(entry, &found), {"loading the kernel \"", label, "\""});
    std::lock_guard const lock(mutex_);
    kernels_.insert({{entry, device}, {found}});
    return found;
}

void Driver::allow_dynamic_shared(int device, void const* entry, std::string_view label) {
    Index const bytes =
        description(device).properties.max_shared_bytes - kernel_properties(device, entry, label).static_shared_bytes;
    std::lock_guard const lock(mutex_);
    if (bool& opted_in = kernels_[{entry, device}].opted_in; !opted_in) {
        check(runtime.allow_dynamic_shared(entry, static_cast<int>(bytes)), {"giving \"", label, "\" shared memory"});
        opted_in = true;
    }
}

void* Driver::load_kernel(int device, std::string const& image, std::string const& name) {
    std::lock_guard const lock(mutex_);
    void*& module = modules_[{image, device}];
    if (module == nullptr)
        check(runtime.load_module(&module, image.data()), {"loading generated code"});
    void* kernel = nullptr;
    check(runtime.find_kernel(&kernel, module, name.c_str()), {"finding the generated kernel ", name});
    return kernel;
}

DeviceScope::DeviceScope(Driver& driver, int device) : DeviceScope(driver, device, std::nothrow) {
    if (in_device_callback())
        fail({"a host task on a GPU's queue cannot use a GPU, whose runtime is waiting for the task; "
              "queue that work before or after the task"});
    driver.check(status_, {"selecting the device"});
}

DeviceScope::DeviceScope(Driver& driver, int device, std::nothrow_t const&) noexcept : runtime_(driver.runtime) {
    if (in_device_callback())
        return;
    status_ = runtime_.current_device(&previous_);
    switched_ = status_ == 0 && previous_ != device;
    if (switched_)
        status_ = runtime_.set_device(device);
}

DeviceScope::~DeviceScope() {
    if (switched_ && previous_ >= 0)
        runtime_.set_device(previous_);
}

int device_count(Driver& driver) {
    return static_cast<int>(driver.devices().size());
}

DeviceProperties const& properties(Driver& driver, int device) {
    return driver.description(device).properties;
}

KernelProperties kernel_properties(Driver& driver, int device, void const* entry, std::string_view label) {
    return driver.kernel_properties(device, entry, label);
}

bool enable_peer_access(Driver& driver, int device, int peer) {
    DeviceScope const scope(driver, device);
    int can = 0;
    driver.check(driver.runtime.can_access_peer(&can, device, peer), {"asking for peer access"});
    if (can == 0)
        return false;
    if (StatusCode const status = driver.runtime.enable_peer_access(peer);
        !driver.means(status, Runtime::Meaning::already_enabled))
        driver.check(status, {"enabling peer access"});
    return true;
}

void* allocate(Driver& driver, backend::MemoryRequest const& request) {
    DeviceScope const scope(driver, request.device);
    void* data = nullptr;
    StatusCode const status = driver.runtime.allocate(&data, static_cast<std::size_t>(request.bytes), request.place);
    if (driver.means(status, Runtime::Meaning::no_memory))
        return nullptr;
    driver.check(status, {"allocating ", request.bytes, " bytes"});
    return data;
}

void deallocate(Driver& driver, void* data, backend::MemoryRequest const& request) noexcept {
    if (DeviceScope const scope(driver, request.device, std::nothrow); scope.entered()) {
        // Any stream may still be using a view of the memory. If a kernel has failed, its queue's `wait` still reports
        // that.
        driver.runtime.wait_for_device();
        driver.runtime.deallocate(data, request.place);
    }
}

Index free_memory(Driver& driver, int device) {
    DeviceScope const scope(driver, device);
    std::size_t bytes = 0;
    driver.check(driver.runtime.free_memory(&bytes), {"asking for the free memory"});
    return static_cast<Index>(bytes);
}

void* register_host(Driver& driver, void* data, backend::MemoryRequest const& request) {
    DeviceScope const scope(driver, request.device);
    void* for_kernels = nullptr;
    driver.check(driver.runtime.register_host(&for_kernels, data, static_cast<std::size_t>(request.bytes)),
                 {"register_host: pinning ", request.bytes, " bytes"});
    return for_kernels;
}

void unregister_host(Driver& driver, void* data, backend::MemoryRequest const& request) noexcept {
    if (DeviceScope const scope(driver, request.device, std::nothrow); scope.entered()) {
        // Any stream may still be using a view of the memory.
        driver.runtime.wait_for_device();
        driver.runtime.unregister_host(data);
    }
}

void wait_for_device(Driver& driver, int device) {
    DeviceScope const scope(driver, device);
    driver.check(driver.runtime.wait_for_device(), {"queued work"});
}

void* symbol_address(Driver& driver, int device, void const* symbol) {
    DeviceScope const scope(driver, device);
    void* address = nullptr;
    driver.check(driver.runtime.symbol_address(&address, symbol), {"finding a constant"});
    return address;
}

} // namespace suri::detail::gpu
