#include "event.hpp"

#include <suri/runtime/pending.hpp>

namespace suri::detail::gpu {

DeviceEvent::DeviceEvent(Driver& driver, int device, bool timed) : driver_(driver), device_(device) {
    driver.check(driver.runtime.create_event(&handle_, timed), {"creating an event"});
}

// The runtime keeps the event alive for as long as a stream needs it.
DeviceEvent::~DeviceEvent() {
    if (DeviceScope const scope(driver_, device_, std::nothrow); scope.entered())
        driver_.runtime.destroy_event(handle_);
}

bool DeviceEvent::done() const noexcept {
    DeviceScope const scope(driver_, device_, std::nothrow);
    if (!scope.entered())
        return !in_device_callback();
    return !driver_.means(driver_.runtime.query_event(handle_), Runtime::Meaning::not_ready);
}

void DeviceEvent::wait() const {
    DeviceScope const scope(driver_, device_);
    driver_.check(driver_.runtime.wait_for_event(handle_), {"queued work"});
}

double DeviceEvent::seconds_since(EventModel const& start) const {
    auto const* const other = of(driver_, start);
    if (other == nullptr || other->device_ != device_)
        fail({"seconds_between: events of two devices have no common clock; record both on one device"});
    DeviceScope const scope(driver_, device_);
    float milliseconds = 0;
    driver_.check(driver_.runtime.milliseconds_between(&milliseconds, other->handle_, handle_), {"timing events"});
    return static_cast<double>(milliseconds) / 1000;
}

DeviceEvent const* DeviceEvent::of(Driver const& driver, EventModel const& event) {
    auto const* const own = dynamic_cast<DeviceEvent const*>(&event);
    return own != nullptr && &own->driver_ == &driver ? own : nullptr;
}

} // namespace suri::detail::gpu
