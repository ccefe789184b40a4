#pragma once

#include <suri/kernel/constant.hpp>
#include <suri/runtime/queue.hpp>

namespace suri {
namespace detail {

/// Queues a copy of the bytes. It takes a snapshot of them first, so the caller may change them at once.
void upload(QueueState const& queue, void* to, void const* from, Index bytes);

} // namespace detail

/// Queues work that sets the value of `constant<Name>` on the queue's device.
template <ConstantName Name, Backend Acc>
void set_constant(Queue<Acc> const& queue, typename Name::Type const& value) {
    Acc::template for_each_constant<Name>(queue.device().index(), [&](void* address) {
        detail::upload(*detail::state_of(queue), address, static_cast<void const*>(&value),
                       sizeof(typename Name::Type));
    });
}

} // namespace suri
