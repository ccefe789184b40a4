#pragma once

#include <suri/kernel/memory.hpp>
#include <suri/runtime/queue.hpp>

namespace suri {
namespace detail {

/// Queues a copy of the bytes as they are now.
void upload(QueueState const& queue, void* to, void const* from, Index bytes);

} // namespace detail

/// Queues the setting of what `constant<Name>` gives on the queue's device. As with any constant memory of a GPU, each
/// source file has its own: set it in the file whose kernels read it.
template <ConstantName Name, Backend Acc>
void set_constant(Queue<Acc> const& queue, typename Name::Type const& value) {
    detail::upload(*detail::state_of(queue), Acc::template constant_address<Name>(queue.device().index()), &value,
                   sizeof value);
}

} // namespace suri
