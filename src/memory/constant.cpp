#include <suri/runtime/pending.hpp>

#include <suri/memory/constant.hpp>

namespace suri::detail {

void upload(QueueState const& queue, void* to, void const* from, Index bytes) {
    auto const* const first = static_cast<std::byte const*>(from);
    auto const snapshot = std::make_shared<std::vector<std::byte>>(first, first + bytes);
    auto const pitches = Vec<4>(1, bytes, bytes, bytes);
    queue.model->copy({static_cast<std::byte*>(to), snapshot->data(), {bytes, 1, 1, 1}, pitches, pitches});
    PendingWork work;
    work.add(queue.weak_queue);
    release_after(std::move(work), snapshot);
}

} // namespace suri::detail
