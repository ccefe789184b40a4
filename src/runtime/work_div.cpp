#include <suri/runtime/gpu_model.hpp>
#include <suri/runtime/work_div.hpp>

namespace suri::detail {
namespace {

/// Gives each block one thread, and cuts the extents along the slowest axes. That keeps rows whole, and gives each
/// thread the memory that it first touched.
WorkDiv<4> divide_for_cpu(Vec<4> const& extents, int rank, Index processors) {
    // If the work cannot be divided evenly, each processor gets this many blocks, to balance the load.
    constexpr Index blocks_for_balance = 16;
    // Cuts along x fall on multiples of this many elements, so that no two threads write to one cache line.
    constexpr Index line = 64;
    WorkDiv<4> division{.elements = extents};
    Index wanted = processors;
    bool even = true;
    for (int axis = rank - 1; axis >= 0; --axis) {
        Index const count = extents[axis];
        if (axis == 0 || count % wanted == 0 || count >= blocks_for_balance * wanted) {
            Index const each = ceil_div(count, wanted);
            bool const long_run = axis == 0 && each >= blocks_for_balance * line && each < count;
            division.elements[axis] = long_run ? round_up(each, line) : each;
            break;
        }
        if (count > 1) {
            division.elements[axis] = 1;
            wanted = ceil_div(even ? blocks_for_balance * wanted : wanted, count);
            even = false;
        }
    }
    for (int axis = 0; axis < rank; ++axis)
        division.blocks[axis] = ceil_div(extents[axis], division.elements[axis]);
    return division;
}

} // namespace

Index block_size_for(DeviceProperties const& device, KernelProperties const& kernel) {
    Index const most = lesser(device.max_threads_per_block, kernel.max_threads_per_block);
    Index best = lesser(gpu_block_threads, most);
    if (auto const* const gpu = description_of(device)) {
        auto const resident = [&](Index threads) {
            return gpu->resident_threads(threads, kernel.static_shared_bytes, kernel.registers);
        };
        for (Index const threads : {128, 512, 64})
            best = threads <= most && 8 * resident(threads) >= 9 * resident(best) && resident(threads) > 0 ? threads
                                                                                                           : best;
    }
    return best;
}

WorkDiv<4> divide_for_gpu(Vec<4> const& extents, DeviceProperties const& device, Index most) {
    auto threads = Vec<4>::all(1);
    for (int axis = 0; axis < 4; ++axis)
        while (threads[axis] < extents[axis] && product(threads) * 2 <= most &&
               fold_to_three_axes(threads)[lesser(axis, 2)] * 2 <= device.max_threads[lesser(axis, 2)])
            threads[axis] *= 2;

    auto blocks = ceil_div(extents, threads);
    auto const most_blocks = min(device.max_blocks, device.max_threads_per_axis / fold_to_three_axes(threads));
    for (int axis = 0; axis < 4; ++axis)
        blocks[axis] = lesser(blocks[axis], axis < 3 ? most_blocks[axis] : most_blocks[2] / blocks[2]);
    return {blocks, threads, ceil_div(extents, blocks * threads)};
}

WorkDiv<4> choose_division(Shape shape, AnyVec const& extents, DeviceProperties const& device,
                           KernelProperties const& kernel) {
    check_extents("launch", extents);
    if (holds_nothing(extents.values))
        return {.blocks = {}};
    return shape == Shape::gpu ? divide_for_gpu(extents.values, device, block_size_for(device, kernel))
                               : divide_for_cpu(extents.values, extents.rank, device.processors);
}

void check_division(std::string_view label, WorkDiv<4> const& division, int rank, DeviceProperties const& device,
                    KernelProperties const& kernel) {
    auto const& [blocks, threads, elements, shared_bytes] = division;
    auto const reject = [&](Pieces reason) { fail({"launch of \"", label, "\": ", join(reason)}); };
    auto const reject_all = [&](char const* reason) {
        reject({AnyVec(division.blocks, rank), " blocks of ", AnyVec(division.threads, rank), " threads with ",
                AnyVec(division.elements, rank), " elements each", reason});
    };

    // Every launch runs this loop, so it visits only the axes that the launch has.
    Index block_size = 1;
    Index all_elements = 1;
    for (int axis = 0; axis < rank; ++axis) {
        if (blocks[axis] < 0 || threads[axis] < 1 || elements[axis] < 1)
            reject_all("; blocks must be 0 or more, and threads and elements 1 or more");
        block_size = saturating_mul(block_size, threads[axis]);
        all_elements = saturating_mul(all_elements, saturating_mul(blocks[axis], elements[axis]));
    }
    if (block_size > device.max_threads_per_block)
        reject({block_size, " threads per block, but this device allows ", device.max_threads_per_block,
                "; use fewer threads or more elements per thread"});
    if (block_size > kernel.max_threads_per_block)
        reject({block_size, " threads per block, but the kernel's launch bounds and registers allow ",
                kernel.max_threads_per_block, "; use fewer threads, or set its launch_bounds to as many"});
    if (shared_bytes < 0)
        reject({"shared_bytes is ", shared_bytes, "; it must be 0 or more"});
    if (shared_bytes > device.max_shared_bytes - kernel.static_shared_bytes)
        reject({shared_bytes, " bytes of dynamic shared memory, but this device allows ",
                device.max_shared_bytes - kernel.static_shared_bytes, " for this kernel; use smaller tiles"});

    for (int axis = 0; axis < lesser(rank, 3); ++axis) {
        Index const threads_along = axis == 2 ? fold_to_three_axes(threads)[2] : threads[axis];
        Index const blocks_along = all_elements == 0 ? 0 : axis == 2 ? fold_to_three_axes(blocks)[2] : blocks[axis];
        if (threads_along > device.max_threads[axis])
            reject({"blocks of ", AnyVec(threads, rank), " threads, but this device allows ", device.max_threads,
                    "; put the threads on the first axes"});
        if (blocks_along > device.max_blocks[axis])
            reject({AnyVec(blocks, rank), " blocks, but this device allows ", device.max_blocks,
                    "; use more elements per thread, or launch on extents"});
        if (Index const along = saturating_mul(blocks_along, threads_along); along > device.max_threads_per_axis)
            reject({along, " threads along one axis of the grid, but this device allows ", device.max_threads_per_axis,
                    "; use more elements per thread, or launch on extents"});
    }
    if (saturating_mul(all_elements, block_size) == overflow)
        reject_all(" overflow a 64-bit count; use fewer");
}

} // namespace suri::detail
