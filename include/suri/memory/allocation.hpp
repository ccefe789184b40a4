#pragma once

#include <suri/core/shared.hpp>
#include <suri/runtime/device.hpp>

namespace suri::detail {

/// Owns bytes on one device of any backend.
class Allocation {
public:
    /// Holds nothing if the device has no room.
    template <Backend Acc>
    Allocation(Device<Acc> const& device, Index bytes)
        : device_(device.index()), bytes_(bytes), data_(Acc::allocate(device_, bytes)), release_(&Acc::deallocate) {}

    Allocation(Allocation const&) = delete;
    Allocation& operator=(Allocation const&) = delete;

    ~Allocation() {
        if (data_ != nullptr)
            release_(device_, data_, bytes_);
    }

    int device() const { return device_; }
    void* data() const { return data_; }

private:
    int device_;
    Index bytes_;
    void* data_;
    void (*release_)(int, void*, Index) noexcept;
};

/// `purpose` begins the message of a failure.
template <Backend Acc, class... Pieces>
SURI_COLD Shared<Allocation> allocate(Device<Acc> const& device, Index bytes, Pieces... purpose) {
    if (bytes == overflow)
        fail(purpose..., ": the size in bytes overflows 64 bits; use smaller extents");
    Shared<Allocation> const allocation(std::in_place, device, bytes);
    if (allocation->data() == nullptr)
        fail(purpose..., ": cannot allocate ", bytes, " bytes on ", Acc::name, " device ", device.index(),
             ", which has ", properties(device).memory_bytes, " in all; use smaller extents or release other memory");
    return allocation;
}

} // namespace suri::detail
