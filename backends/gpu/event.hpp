#pragma once

#include <suri/backends/gpu/driver.hpp>

namespace suri::detail::gpu {

class DeviceEvent final : public backend::EventModel {
public:
    /// `device` must be the current device.
    DeviceEvent(Driver& driver, int device, bool timed);
    DeviceEvent(DeviceEvent const&) = delete;
    DeviceEvent& operator=(DeviceEvent const&) = delete;
    ~DeviceEvent();

    bool done() const noexcept override;
    void wait() const override;
    double seconds_since(EventModel const& start) const override;

    /// Returns the event as a `DeviceEvent` if it belongs to this driver, and otherwise null.
    static DeviceEvent const* of(Driver const& driver, EventModel const& event);

    void* handle() const { return handle_; }

private:
    Driver& driver_;
    int device_;
    void* handle_ = nullptr;
};

} // namespace suri::detail::gpu
