#pragma once

namespace suri::detail::fibers {

/// Device memory can be touched only while an object of this class exists.
class DeviceAccess {
public:
    DeviceAccess();
    DeviceAccess(DeviceAccess const&) = delete;
    DeviceAccess& operator=(DeviceAccess const&) = delete;
    ~DeviceAccess();
};

} // namespace suri::detail::fibers
