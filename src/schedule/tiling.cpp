// Chooses the tiles of a single stage on a CPU, from the sizes of its caches.
#include <suri/schedule/tiling.hpp>

namespace suri::detail {

int slowest_axis(Vec<3> const& extents, int limit) {
    int axis = limit - 1;
    while (axis > 0 && extents[axis] <= 1)
        --axis;
    return axis;
}

Index live_bytes(StageState const& stage, int axis) {
    Index bytes = 0;
    for (auto const& argument : stage.arguments)
        if (argument.field && spans_all(argument.field->location))
            bytes += argument.offsets.extents()[axis] * argument.field->element_bytes;
    return bytes;
}

WorkDiv<3> choose_tiles(Vec<3> const& extents, Index bytes_per_point, DeviceProperties const& device) {
    constexpr Index points_per_thread = 1024; // Fewer points take less time than waking a thread.
    constexpr Index tiles_for_balance = 8;    // Uneven tiles balance out if each thread has this many.
    constexpr Index line = 64; // Cuts along x at multiples of this many elements split no pack and no cache line.
    // Long rows stream best. So if the private cache is small, tiles spill into a thread's share of the last level.
    Index const share = lesser(device.shared_cache_bytes / (2 * device.processors), Index{3} << 19);
    Index const cache = device.private_cache_bytes >= Index{1} << 20 ? device.private_cache_bytes / 2
                                                                     : greater(device.private_cache_bytes, share);
    Index const threads = lesser(device.processors, ceil_div(product(extents), points_per_thread));

    auto tile = extents;
    int const slow = slowest_axis(extents);
    tile[slow] = ceil_div(extents[slow], threads);
    if (slow > 0) {
        int const cut = slowest_axis(extents, slow);
        Index pieces = ceil_div(product(extents) / extents[slow] * bytes_per_point, cache);
        auto const even = [&](Index slices) { return 10 * extents[slow] >= 9 * slices * tile[slow]; };
        if (!even(threads)) {
            while (!even(ceil_div(extents[slow], tile[slow])))
                --tile[slow];
            pieces = greater(pieces, ceil_div(tiles_for_balance * threads, ceil_div(extents[slow], tile[slow])));
        }
        tile[cut] = ceil_div(extents[cut], greater(pieces, 1));
    }
    tile[0] = round_up(tile[0], line);
    return {.blocks = ceil_div(extents, tile), .elements = tile};
}

} // namespace suri::detail
