#include <suri/memory/allocation.hpp>

namespace suri::detail {

Allocation::Allocation(Heap const& heap, Index bytes, Pieces purpose)
    : heap_(heap), bytes_(bytes), data_(bytes == overflow ? nullptr : heap.allocate(heap.device, bytes)) {
    if (bytes == overflow)
        fail({join(purpose), ": the size in bytes overflows 64 bits; use smaller extents"});
    if (data_ == nullptr)
        fail({join(purpose), ": cannot allocate ", bytes, " bytes on ", heap.backend, " device ", heap.device,
              ", which has ", heap.properties.memory_bytes, " in all; use smaller extents or release other memory"});
}

Allocation::~Allocation() {
    heap_.deallocate(heap_.device, data_, bytes_);
}

PitchedAllocation allocate_pitched(Heap const& heap, AnyVec const& extents, Index element_bytes) {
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
    result.owner = Shared<Allocation>(std::in_place, heap, bytes, Pieces{"alloc of extents ", extents});
    result.data = result.owner->data();
    for (int axis = 1; axis < 4; ++axis)
        result.pitches[axis] = result.pitches[axis - 1] * padded[axis - 1];
    return result;
}

} // namespace suri::detail
