#pragma once

#include <suri/core/error.hpp>
#include <suri/runtime/backend.hpp>

namespace suri {

/// How many devices the backend has on this machine: 1 for a CPU backend, and 0 for a GPU backend with no GPU.
template <Backend Acc>
int device_count() {
    return Acc::device_count();
}

/// One of a backend's devices.
template <Backend Acc>
class Device {
public:
    explicit Device(int index = 0) : index_(index) {
        int const count = device_count<Acc>();
        if (count == 0)
            detail::fail("no ", Acc::name, " device: this machine has none, or its driver is missing or too old; ",
                         "test suri::device_count first, or use a CPU backend");
        if (index < 0 || index >= count)
            detail::fail(Acc::name, " device ", index, " does not exist; this machine has devices 0 to ", count - 1);
    }

    int index() const { return index_; }
    bool operator==(Device const&) const = default;

private:
    int index_;
};

template <Backend Acc>
DeviceProperties properties(Device<Acc> const& device) {
    return Acc::properties(device.index());
}

} // namespace suri
