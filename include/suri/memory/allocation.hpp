#pragma once

#include <suri/runtime/launch.hpp>

namespace suri {

struct AllocOptions {
    /// Names the buffer in errors and to profilers.
    std::string_view label{};
    /// Takes the memory from the pool, and later returns it there. The queue's earlier work may still be using device
    /// memory from the pool, so the host and other queues must wait for that work before they touch the buffer.
    bool pooled = false;
};

namespace detail {

/// Describes the memory of one device, without the backend's type.
struct Heap {
    template <Backend Acc>
    explicit Heap(Device<Acc> const& of, Place its_place = Place::device)
        : backend(Acc::name), memory(Acc::Memory::name), device(of.index()), place(its_place),
          properties(Acc::properties(device)), allocate(&Acc::allocate), deallocate(&Acc::deallocate) {
        if constexpr (requires { &Acc::hand_out; })
            hand_out = &Acc::hand_out;
    }

    std::string_view backend;
    std::string_view memory;
    int device;
    Place place;
    DeviceProperties properties;
    void* (*allocate)(backend::MemoryRequest const&);
    void (*deallocate)(void*, backend::MemoryRequest const&) noexcept;
    void (*hand_out)(void*, backend::MemoryRequest const&, Index) = nullptr;
};

/// Owns some memory of a heap. It releases the memory once the queues that have used it have done their work.
class Allocation {
public:
    /// Throws if the heap lacks the memory, with a message that begins with `purpose`. `queue`, unless it is null,
    /// counts as the first user.
    Allocation(Heap const& heap, Index bytes, Pieces purpose, AllocOptions const& options,
               QueueState const* queue = nullptr, Index element_bytes = 8);
    /// Refers to the host's memory, which the heap has registered, and which kernels find at `for_kernels`. The
    /// destructor waits for the queues, because the memory's owner may release it right afterwards. It then calls the
    /// heap's `deallocate`.
    Allocation(Heap const& heap, void* registered, void* for_kernels, Index bytes);
    /// Refers to memory that someone else owns. Only `data` may be called on such an allocation.
    explicit Allocation(void* foreign) : data_(foreign) {}
    Allocation(Allocation const&) = delete;
    Allocation& operator=(Allocation const&) = delete;
    ~Allocation();

    void* data() const { return data_; }
    std::string_view label() const;

    /// Returns the address at which the heap's kernels find a byte of this memory.
    void* for_kernels(void const* address) const;

    void add_user(QueueState const& queue);

    /// Adds the launch's queue as a user. Throws if the launch's device cannot reach the memory.
    void add_user(Launch const& launch);

private:
    struct State;

    Shared<State> state_;
    void* data_;
};

/// This is the memory behind a buffer. If the buffer has no elements, `owner` and `data` are null.
struct PitchedAllocation {
    Shared<Allocation> owner;
    void* data = nullptr;
    Vec<4> pitches = Vec<4>::all(1);
};

PitchedAllocation allocate_pitched(Heap const& heap, QueueState const& queue, AllocOptions const& options,
                                   AnyVec const& extents, Index element_bytes);

} // namespace detail
} // namespace suri
