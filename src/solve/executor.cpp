// Shares a chain of kernels among a CPU's threads, divides a GPU's launches, and ends sums.
#include "executor.hpp"

#include <suri/grid/storage.hpp>
#include <suri/run/cpu/threads.hpp>
#include <suri/run/reductions/totals.hpp>
#include <suri/schedule/tiling.hpp>

#include <mutex>

namespace suri::detail::solver {

WorkDiv<3> divide_box(GridState const& grid, Box<3> const& box, bool has_sums) {
    auto const extents = box.extents();
    Index const along_x = extents[0] == 1 ? 1 : extents[1] == 1 ? gpu_block_threads : 32;
    Vec<3> const threads{along_x, gpu_block_threads / along_x, 1};
    auto blocks = ceil_div(extents, threads);
    if (has_sums)
        blocks[slowest_axis(extents)] = ceil_div(blocks[slowest_axis(extents)], 8);
    return {min(blocks, grid.queue->heap().properties.max_blocks), threads};
}

Executor::Executor(BackendTable const& backend_table, Shared<AnyQueue> const& queue, Shared<Transport> const& ranks,
                   int places)
    : backend_table_(backend_table), is_gpu_(queue->shape() == Shape::gpu), places_(places) {
    stage_.grid = make_grid_state(queue, {}, {}, {AxisLayout{{.cells = 1}}});
    stage_.grid->ranks = ranks;
    stage_.code = backend_table.take_sum;
    sums_ = allocate_zeroed(grid(), Index{8} * (places + most_sums), "scalar", "the sums of a solve");
    if (is_gpu_)
        provide_accumulators(*stage_.grid);
}

void Executor::count_threads() {
    threads_ = grid().queue->heap().properties.processors;
}

// Each thread first takes a trapezoid, which narrows from pass to pass. Then each takes the wedge below its trapezoid.
void Executor::flush() {
    if (waiting_.empty())
        return;
    Box<3> all;
    Index work = 0;
    for (auto const& pass : waiting_) {
        all = hull(all, pass.box);
        work += product(pass.box.extents());
    }
    int const axis = all.extents()[1] > all.extents()[2] ? 1 : 2;
    bool const is_alone = mesh_ == nullptr;
    Index const most = all.extents()[axis] / (is_alone ? 1 : 2 * waiting_.back().margin + 2);
    Index const threads = greater(lesser(lesser(threads_, most), work / points_for_a_thread), 1);
    auto const cut = [&](Index thread) { return all.lo[axis] + all.extents()[axis] * thread / threads; };

    std::mutex mutex;
    auto const sweep = [&](Index thread, bool is_wedge) {
        std::vector<Box<3>> boxes;
        for (auto const& pass : waiting_) {
            Index const margin = is_alone ? 0 : pass.margin;
            Index const begin = thread == 0 ? all.lo[axis] : cut(thread) + margin;
            Index const end = thread + 1 == threads ? all.hi[axis] : cut(thread + 1) - margin;
            auto share = all;
            share.lo[axis] = is_wedge ? cut(thread) - margin : begin;
            share.hi[axis] = is_wedge ? begin : end;
            boxes.push_back(intersection(pass.box, share));
        }
        CpuSums sums;
        sweep_skewed(waiting_, boxes, sums);
        std::lock_guard const lock(mutex);
        sums.merge_into(totals_);
    };
    on_threads(kernels(), grid(), threads, [&](Index thread) { sweep(thread, false); });
    if (!is_alone && threads > 1)
        on_threads(kernels(), grid(), threads - 1, [&](Index thread) { sweep(thread + 1, true); });
    waiting_.clear();
}

void Executor::abandon() {
    waiting_.clear();
    totals_.clear();
}

void Executor::end_sums(int place) {
    flush();
    stage_.arguments.resize(totals_.size());
    for (auto& argument : stage_.arguments) {
        if (!argument.scalar)
            argument = {
                .role = Role::reduction, .scalar = Shared<ScalarState>(std::in_place), .reduction = Reduction::sum};
        argument.scalar->data = static_cast<double*>(sums_->data()) + place++;
    }
    finish_reductions(stage_, totals_);
    totals_.clear();
}

std::vector<double> Executor::read(int place, int count) {
    std::vector<double> values(static_cast<std::size_t>(count));
    copy_now(grid(), values.data(), sum_at(place), Index{8} * count);
    return values;
}

std::vector<double> Executor::take_sums() {
    auto const count = static_cast<int>(totals_.size());
    end_sums(places_);
    return read(places_, count);
}

} // namespace suri::detail::solver
