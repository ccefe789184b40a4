#pragma once

#include <suri/memory/array.hpp>

namespace suri {

/// Pins memory that the host already owns, and returns it as a pinned buffer. The memory must outlive all copies of the
/// buffer. Destroying the last copy waits for the queued work that uses it, and unpins the memory.
template <Backend Acc, Array A>
    requires detail::elements_outlive_call<A> &&
             (std::same_as<typename Acc::Memory, HostMemory> || requires { &Acc::register_host; })
auto register_host(Queue<Acc> const& queue, A&& array) {
    using T = typename detail::ViewOf<A>::Element;
    constexpr int n = detail::ViewOf<A>::rank;
    static_assert(!std::is_const_v<T>, "register_host needs memory that may be written");
    View<T, n> const view = make_view(array);
    detail::check_extents("register_host", view.extents());
    if (detail::holds_nothing(view.extents()))
        return detail::BufferAccess::make<Acc, Place::pinned>({}, view);

    Index const bytes = (detail::dot(view.extents() - 1, view.pitches()) + 1) * Index{sizeof(T)};
    detail::Heap heap(queue.device(), Place::pinned);
    void* for_kernels = view.data();
    if constexpr (requires { &Acc::register_host; }) {
        for_kernels = Acc::register_host(view.data(), {heap.device, bytes, Place::pinned, "registered memory"});
        heap.deallocate = &Acc::unregister_host;
    } else {
        heap.deallocate = [](void*, backend::MemoryRequest const&) noexcept {};
    }
    return detail::BufferAccess::make<Acc, Place::pinned>(
        detail::Shared<detail::Allocation>(std::in_place, heap, static_cast<void*>(view.data()), for_kernels, bytes),
        view);
}

} // namespace suri
