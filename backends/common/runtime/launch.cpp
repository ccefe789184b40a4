#include <suri/runtime/launch.hpp>

namespace suri::detail {
namespace {

Index largest_index(int bits) {
    return (Index{1} << (bits - 1)) - 1;
}

} // namespace

void LaunchChecks::check_grid(AnyVec const& elements) {
    for (int axis = 0; axis < elements.rank; ++axis)
        longest_axis = greater(longest_axis, elements.values[axis]);
    if (longest_axis > largest_index(index_bits) / 2)
        fail({"launch of \"", kernel, "\": ", elements, " elements are beyond its ", index_bits,
              "-bit indices; remove the kernel's Index alias"});
}

void LaunchChecks::check_view(AnyVec const& extents, AnyVec const& pitches) const {
    // A loop over the view steps once past its end.
    for (int axis = 0; axis < extents.rank; ++axis)
        if (saturating_mul(extents.values[axis], pitches.values[axis]) > largest_index(index_bits) - longest_axis)
            fail({"launch of \"", kernel, "\": an argument of extents ", extents, " is beyond its ", index_bits,
                  "-bit indices; remove the kernel's Index alias"});
}

void LaunchChecks::check_buffer(int its_device) const {
    if (its_device != device)
        fail({"launch of \"", kernel, "\" on device ", device, ": a buffer lies on device ", its_device,
              "; copy it to a buffer of the queue's device"});
}

} // namespace suri::detail
