// Chooses the tiles of a single stage on a CPU, from the sizes of its caches.
#include <suri/schedule/tiling.hpp>

namespace suri::detail {
namespace {

bool has_aligned_rows(FieldState const& field) {
    auto bits = reinterpret_cast<std::intptr_t>(field.data());
    for (int axis = 1; axis < field.grid->dimensions; ++axis)
        bits |= field.layout.pitches[axis] * field.element_bytes;
    return bits % 64 == 0;
}

} // namespace

bool has_far_cache(DeviceProperties const& device) {
    return std::string_view(device.name).find("Xeon") != std::string_view::npos;
}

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
    // Long rows stream best, so tiles may spill from the private cache into a thread's share of the last level.
    Index const share = lesser(device.shared_cache_bytes / (2 * device.processors), Index{3} << 19);
    Index const cache = has_far_cache(device) ? greater(device.private_cache_bytes / 2, Index{1} << 18)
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

bool should_stream(Plan const& plan, DeviceProperties const& device) {

    Index working_set = 0;
    for (auto const& [field, buffers, written] : plan.fields) {
        working_set += buffers * field->layout.size * field->element_bytes;
        if (written && field->layout.follows_pattern && !has_aligned_rows(*field))
            return false;
    }
    Index const ranks = plan.grid->ranks ? plan.grid->ranks->on_node : 1;
    return ranks * working_set > 2 * device.shared_cache_bytes * ceil_div(ranks * device.processors, cores_per_cache);
}

} // namespace suri::detail
