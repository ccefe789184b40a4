#pragma once

#include <suri/backends/gpu/api.hpp>

#include <vector>

namespace suri::detail::gpu {

template <class Api>
std::vector<DeviceDescription> find_devices() {
    int count = 0;
    auto const status = Api::device_count(&count);
    if (Api::means_no_device(status)) {
        Api::clear_error();
        return {};
    }
    check<Api>(status, {"counting devices"});

    std::vector<DeviceDescription> found(static_cast<std::size_t>(count));
    int index = 0;
    for (auto& device : found) {
        check<Api>(Api::describe_device(index, &device), {"describing device ", index});
        device.properties.name = device.name;
        ++index;
    }
    return found;
}

/// Asked once: the runtimes take milliseconds to describe a device.
template <class Api>
std::vector<DeviceDescription> const& devices() {
    static auto const found = find_devices<Api>();
    return found;
}

template <class Api>
DeviceDescription const& description(int device) {
    return devices<Api>()[static_cast<std::size_t>(device)];
}

} // namespace suri::detail::gpu
