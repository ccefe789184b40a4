#pragma once

#include <suri/core/shared.hpp>
#include <suri/runtime/device.hpp>

namespace suri::detail {

/// The memory of one device of any backend.
struct Heap {
    template <Backend Acc>
    explicit Heap(Device<Acc> const& of)
        : backend(Acc::name), device(of.index()), properties(Acc::properties(device)), allocate(&Acc::allocate),
          deallocate(&Acc::deallocate) {}

    std::string_view backend;
    int device;
    DeviceProperties properties;
    void* (*allocate)(int, Index);
    void (*deallocate)(int, void*, Index) noexcept;
};

/// Owns bytes of a heap.
class Allocation {
public:
    /// Throws if they are not there; `purpose` begins the message.
    Allocation(Heap const& heap, Index bytes, Pieces purpose);
    Allocation(Allocation const&) = delete;
    Allocation& operator=(Allocation const&) = delete;
    ~Allocation();

    int device() const { return heap_.device; }
    void* data() const { return data_; }

private:
    Heap heap_;
    Index bytes_;
    void* data_;
};

/// The memory behind a buffer. One with no elements has no owner and no data.
struct PitchedAllocation {
    Shared<Allocation> owner;
    void* data = nullptr;
    Vec<4> pitches = Vec<4>::all(1);
};

PitchedAllocation allocate_pitched(Heap const& heap, AnyVec const& extents, Index element_bytes);

} // namespace suri::detail
