#pragma once

namespace suri::detail::fibers {

/// Device memory can be touched only while one of these lasts.
class DeviceAccess {
public:
    DeviceAccess();
    DeviceAccess(DeviceAccess const&) = delete;
    DeviceAccess& operator=(DeviceAccess const&) = delete;
    ~DeviceAccess();
};

} // namespace suri::detail::fibers
