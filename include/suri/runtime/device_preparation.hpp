#pragma once

#include <suri/runtime/queue.hpp>

namespace suri::detail {

/// While this exists, `prepare` is called once for each device of each backend, before the next launch there.
class DevicePreparation {
public:
    explicit DevicePreparation(void (*prepare)(QueueState const& queue)) noexcept;
    DevicePreparation(DevicePreparation const&) = delete;
    DevicePreparation& operator=(DevicePreparation const&) = delete;
    ~DevicePreparation();
};

/// Runs the preparations that the queue's device has not had yet.
void prepare_device(QueueState const& queue);

} // namespace suri::detail
