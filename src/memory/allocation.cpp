#include "pool.hpp"

namespace suri::detail {
namespace {

std::string quoted(std::string_view label) {
    return label.empty() ? "" : join({" \"", label, "\""});
}

} // namespace

struct Allocation::State {
    Activity activity(Activity::Kind kind) const { return {kind, label, heap.backend, heap.device, bytes}; }

    Heap heap;
    Index bytes;
    std::string label;
    bool pooled;
    void* registered_at = nullptr; ///< It is null unless the memory is the user's own.
    Chunk chunk{};
    std::mutex mutex{};
    PendingWork work{};
};

Allocation::Allocation(Heap const& heap, Index bytes, Pieces purpose, AllocOptions const& options,
                       QueueState const* queue, Index element_bytes)
    : state_(std::in_place, heap, bytes, std::string(options.label), options.pooled) {
    if (bytes == overflow)
        fail({join(purpose), ": the size in bytes overflows 64 bits; use smaller extents"});
    ActivityScope const activity(state_->activity(Activity::Kind::allocate));
    auto const weak_queue = queue != nullptr ? queue->weak_queue : Shared<WeakQueue>();
    state_->chunk =
        options.pooled ? pooled_chunk(heap, bytes, options.label, weak_queue) : new_chunk(heap, bytes, options.label);
    data_ = state_->chunk.data.get();
    if (data_ == nullptr && heap.place == Place::pinned)
        fail({join(purpose), ": cannot allocate ", bytes, " bytes of pinned memory for ", heap.backend,
              "; use smaller extents or release other memory"});
    if (data_ == nullptr)
        fail({join(purpose), ": cannot allocate ", bytes, " bytes on ", heap.backend, " device ", heap.device,
              ", which has ", heap.properties.memory_bytes, " in all; use smaller extents or release other memory"});
    if (heap.hand_out != nullptr)
        heap.hand_out(data_, {heap.device, bytes, heap.place, options.label}, element_bytes);
    state_->work.add(weak_queue);
}

Allocation::Allocation(Heap const& heap, void* registered, void* for_kernels, Index bytes)
    : state_(std::in_place, heap, bytes, "registered memory", false, for_kernels), data_(registered) {
    backend::MemoryRequest const request{heap.device, bytes, heap.place};
    state_->chunk = {{registered, [request, deallocate = heap.deallocate](void* data) { deallocate(data, request); }},
                     bytes};
}

Allocation::~Allocation() {
    if (!state_)
        return;
    ActivityScope const activity(state_->activity(Activity::Kind::release));
    if (state_->registered_at != nullptr)
        state_->work.wait();
    if (state_->pooled)
        return_to_pool(state_->heap, std::move(state_->chunk), std::move(state_->work));
    else
        release_after(std::move(state_->work), std::move(state_->chunk.data));
}

std::string_view Allocation::label() const {
    return state_->label;
}

void* Allocation::for_kernels(void const* address) const {
    auto* const start = static_cast<std::byte*>(state_->registered_at != nullptr ? state_->registered_at : data_);
    return start + (static_cast<std::byte const*>(address) - static_cast<std::byte const*>(data_));
}

void Allocation::add_user(QueueState const& queue) {
    if (queue.weak_queue) {
        std::lock_guard const lock(state_->mutex);
        state_->work.add(queue.weak_queue);
    }
}

void Allocation::add_user(Launch const& launch) {
    auto const& heap = state_->heap;
    if (heap.place == Place::device && heap.device != launch.queue.device)
        fail({"launch of \"", launch.kernel, "\" on device ", launch.queue.device, ": a buffer", quoted(label()),
              " lies on device ", heap.device, "; copy it to a buffer of the queue's device"});
    add_user(launch.queue);
}

PitchedAllocation allocate_pitched(Heap const& heap, QueueState const& queue, AllocOptions const& options,
                                   AnyVec const& extents, Index element_bytes) {
    check_extents("alloc", extents);
    PitchedAllocation result;
    if (holds_nothing(extents.values))
        return result;

    auto padded = extents.values;
    Index const alignment = heap.properties.row_alignment;
    if (Index const line = alignment / element_bytes;
        extents.rank > 1 && alignment % element_bytes == 0 && padded[0] > line)
        padded[0] = saturating_mul(ceil_div(padded[0], line), line);
    Index const bytes = saturating_mul(saturating_product(padded), element_bytes);
    result.owner =
        Shared<Allocation>(std::in_place, heap, bytes, Pieces{"alloc", quoted(options.label), " of extents ", extents},
                           options, &queue, element_bytes);
    result.data = result.owner->data();
    for (int axis = 1; axis < 4; ++axis)
        result.pitches[axis] = result.pitches[axis - 1] * padded[axis - 1];
    return result;
}

} // namespace suri::detail
