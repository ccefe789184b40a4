#pragma once

#include <suri/core/error.hpp>
#include <suri/runtime/backend.hpp>

namespace suri {
namespace detail {

void check_device(std::string_view backend, int index, int count);
int default_device(int count);
void check_backend_name(std::string_view name, std::initializer_list<std::string_view> linked);

} // namespace detail

/// Returns how many devices the backend has on this machine: 1 for a CPU backend, and 0 for a GPU backend with no GPU.
template <Backend Acc>
int device_count() {
    return Acc::device_count();
}

/// Identifies one of a backend's devices.
template <Backend Acc>
class Device {
public:
    /// Chooses the first device. If several MPI ranks share a node, they take the node's devices in turn.
    explicit Device() : Device(detail::default_device(device_count<Acc>())) {}

    /// Throws if there is no such device.
    explicit Device(int index) : index_(index) { detail::check_device(Acc::name, index, device_count<Acc>()); }

    int index() const { return index_; }
    bool operator==(Device const&) const = default;

private:
    int index_;
};

template <Backend Acc>
DeviceProperties properties(Device<Acc> const& device) {
    return Acc::properties(device.index());
}

/// Returns how many bytes of the device's memory are free. The memory that the pool holds does not count as free.
template <Backend Acc>
    requires requires { Acc::free_memory(0); }
Index free_memory(Device<Acc> const& device) {
    return Acc::free_memory(device.index());
}

/// Lets kernels on `device` use views of the memory of `peer`, and lets copies between the two bypass the host. Returns
/// whether the hardware allows that. Copies work either way.
template <Backend Acc>
bool enable_peer_access(Device<Acc> const& device, Device<Acc> const& peer) {
    return device == peer || Acc::enable_peer_access(device.index(), peer.index());
}

} // namespace suri
