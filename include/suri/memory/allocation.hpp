#pragma once

#include <suri/runtime/launch.hpp>

namespace suri {

struct AllocOptions {
    /// Names the buffer in errors and to profilers.
    std::string_view label{};
    /// Takes the memory from the pool, and gives it back there. Device memory may still be in use by the queue's
    /// earlier work, so the host and other queues must wait for that before they touch it.
    bool pooled = false;
};

namespace detail {

/// The memory of one device of any backend.
struct Heap {
    template <Backend Acc>
    explicit Heap(Device<Acc> const& of, Place its_place = Place::device)
        : backend(Acc::name), memory(Acc::Memory::name), device(of.index()), place(its_place),
          properties(Acc::properties(device)), allocate(&Acc::allocate), deallocate(&Acc::deallocate) {}

    std::string_view backend;
    std::string_view memory;
    int device;
    Place place;
    DeviceProperties properties;
    void* (*allocate)(backend::MemoryRequest const&);
    void (*deallocate)(void*, backend::MemoryRequest const&) noexcept;
};

/// Owns bytes of a heap, and gives them back when the work of the queues that have used them is done.
class Allocation {
public:
    /// Throws if they are not there; `purpose` begins the message. `queue`, if there is one, is the first user.
    Allocation(Heap const& heap, Index bytes, Pieces purpose, AllocOptions const& options,
               QueueState const* queue = nullptr);
    /// Stands for memory that another owns. Only `data` may be called.
    explicit Allocation(void* foreign) : data_(foreign) {}
    Allocation(Allocation const&) = delete;
    Allocation& operator=(Allocation const&) = delete;
    ~Allocation();

    void* data() const { return data_; }
    std::string_view label() const;

    void add_user(QueueState const& queue);

    /// Also throws if the launch's device cannot reach the memory.
    void add_user(Launch const& launch);

private:
    struct State;

    Shared<State> state_;
    void* data_;
};

/// The memory behind a buffer. One with no elements has no owner and no data.
struct PitchedAllocation {
    Shared<Allocation> owner;
    void* data = nullptr;
    Vec<4> pitches = Vec<4>::all(1);
};

PitchedAllocation allocate_pitched(Heap const& heap, QueueState const& queue, AllocOptions const& options,
                                   AnyVec const& extents, Index element_bytes);

} // namespace detail
} // namespace suri
