#include <suri/runtime/launch.hpp>

#include <suri/runtime/device_preparation.hpp>

namespace suri::detail {
namespace {

Index largest_index(int bits) {
    return (Index{1} << (bits - 1)) - 1;
}

} // namespace

Launch::Launch(std::string_view label, QueueState const& on, int index_bits, DeviceProperties const& device,
               KernelProperties const& compiled, Shape shape, AnyVec const& extents)
    : Launch(label, on, index_bits, device, compiled, choose_division(shape, extents, device, compiled), extents.rank) {
}

Launch::Launch(std::string_view label, QueueState const& on, int index_bits, DeviceProperties const& device,
               KernelProperties const& compiled, WorkDiv<4> const& given, int rank)
    : kernel(label), queue(on), division(given), empty(holds_nothing(given.blocks)), index_bits_(index_bits),
      activity_scope_({Activity::Kind::launch, label, on.backend, on.device}) {
    check_division(label, division, rank, device, compiled);
    prepare_device(on);
    if (index_bits == 64 || empty)
        return;
    auto const elements = division.blocks * division.threads * division.elements;
    for (int axis = 0; axis < rank; ++axis)
        longest_axis_ = greater(longest_axis_, elements[axis]);
    if (longest_axis_ > largest_index(index_bits) / 2)
        fail({"launch of \"", kernel, "\": ", AnyVec(elements, rank), " elements are beyond its ", index_bits,
              "-bit indices; remove the kernel's Index alias"});
}

void Launch::check_view(AnyVec const& extents, AnyVec const& pitches) const {
    // A loop over the view computes one position beyond its end, which must fit too.
    for (int axis = 0; axis < extents.rank; ++axis)
        if (saturating_mul(extents.values[axis], pitches.values[axis]) > largest_index(index_bits_) - longest_axis_)
            fail({"launch of \"", kernel, "\": an argument of extents ", extents, " is beyond its ", index_bits_,
                  "-bit indices; remove the kernel's Index alias"});
}

void Launch::reject_host_memory(Pieces argument) const {
    fail({"launch of \"", kernel, "\": ", join(argument),
          " lies in the host's own memory, which a GPU cannot reach; copy it to a buffer, or use a pinned one"});
}

} // namespace suri::detail
