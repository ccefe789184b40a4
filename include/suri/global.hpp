// The portability layer with variables in a device's global memory, like CUDA's `__device__` variables.
//
// A GPU's compiler would give each source file a variable of its own. So the variable is a buffer, and kernels find it
// through a constant, which the host sets in all source files.
#pragma once

#include <suri/memory/global_store.hpp>
#include <suri/suri.hpp>

namespace suri {
namespace detail {

template <class T, class Name>
struct GlobalAddress : Constant<T*, GlobalAddress<T, Name>> {};

template <class T, class Name>
inline char global_key;

/// Returns the variable's elements on this device. The first call for a kind of memory and a device allocates them.
template <class T, class Name, class Acc>
Buffer<std::remove_all_extents_t<T>, 1, Acc> global_elements(Device<Acc> const& device) {
    using Element = std::remove_all_extents_t<T>;
    constexpr Index bytes = sizeof(T);
    auto const memory =
        find_global(&global_key<T, Name>, Heap(device), bytes, sizeof(Element), label_of<Name>(),
                    [](int index) { return state_of(make_queue(Device<Acc>(index), QueueKind::blocking)); });
    return BufferAccess::make<Acc, Place::device>(
        memory, View<Element>(static_cast<Element*>(memory->data()), Vec<1>(bytes / Index{sizeof(Element)})));
}

/// Tells the kernels of a backend's device where the variable is.
template <class T, class Name, class... Accs>
void prepare_global(QueueState const& queue, boost::mp11::mp_list<Accs...>) {
    auto const prepare = [&]<class Acc>(Acc) {
        if (queue.backend != Acc::name)
            return;
        Device<Acc> const device(queue.device);
        set_constant<GlobalAddress<T, Name>>(make_queue(device, QueueKind::blocking),
                                             reinterpret_cast<T*>(global_elements<T, Name>(device).data()));
    };
    (prepare(Accs{}), ...);
}

/// Source files may link different backends, and so each list of backends has a preparation of its own.
template <class T, class Name, class List>
__attribute__((visibility("hidden"))) inline DevicePreparation const global_preparation([](QueueState const& queue) {
    prepare_global<T, Name>(queue, List{});
});

} // namespace detail

/// Derive from this to name a variable that each device has once, as in `struct Count : Global<int, Count> {};`. All
/// its bytes are zero at first.
template <Bitwise T, class Name>
    requires(alignof(T) <= allocation_alignment)
struct Global { // NOLINT(bugprone-crtp-constructor-accessibility): no object is ever made
    using Type = T;

private:
    using Prepared =
        std::integral_constant<detail::DevicePreparation const*, &detail::global_preparation<T, Name, Backends>>;
    static_assert(std::is_empty_v<detail::GlobalAddress<T, Name>>, "this makes each source file declare the constant");
};

template <class Name>
concept GlobalName = std::derived_from<Name, Global<typename Name::Type, Name>>;

/// In a kernel, returns the device's variable.
template <GlobalName Name, Accelerator A>
SURI_FN typename Name::Type& global(A const& acc) {
    return *constant<detail::GlobalAddress<typename Name::Type, Name>>(acc);
}

/// On the host, returns the variable of the queue's device as a buffer. An array has all its elements on one axis.
template <GlobalName Name, Backend Acc>
Buffer<std::remove_all_extents_t<typename Name::Type>, 1, Acc> global(Queue<Acc> const& queue) {
    return detail::global_elements<typename Name::Type, Name>(queue.device());
}

/// Queues work that sets the variable of the queue's device.
template <GlobalName Name, Backend Acc>
void set_global(Queue<Acc> const& queue, typename Name::Type const& value) {
    detail::upload(*detail::state_of(queue), global<Name>(queue).data(), &value, sizeof value);
}

/// Waits for the queue, and returns the variable of its device.
template <GlobalName Name, Backend Acc>
    requires(!std::is_array_v<typename Name::Type>)
typename Name::Type get_global(Queue<Acc> const& queue) {
    backend::Storage<typename Name::Type> value{};
    copy(queue, View<typename Name::Type>(&value.value(), 1), global<Name>(queue));
    wait(queue);
    return value.value();
}

} // namespace suri
