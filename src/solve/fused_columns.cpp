// Shares the columns among the threads.
#include "fused_columns.hpp"
#include "column_sweep.hpp"

#include <suri/ranks/collective.hpp>
#include <suri/run/cpu/threads.hpp>

#include <atomic>

namespace suri::detail::solver {

bool FusedColumns::suits(LinearSystem const& system, StageState const& residual) {
    auto const& unknown = *system.unknowns[0].field;
    // Clearing a region would not refill a ghost that is fitted to points on both sides of the region's end.
    bool const cuts_a_fit = unknown.has_fitted_walls() && residual.box != unknown.owned();
    return !cuts_a_fit && system.blocks[0].banded->width() > 0 && !system.executor.is_gpu() &&
           system.blocks[0].banded->has_whole_columns() && unknown.type == ElementType::float64 &&
           residual.grid->wraps == 0 && !unknown.support && !residual.writes_profiles && residual.cached == 0;
}

FusedColumns::FusedColumns(LinearSystem& system, Shared<StageState> const& residual)
    : system_(system), residual_(residual) {
    Shared<StageState> const reader(std::in_place, *residual);
    reader->kind = StageState::Kind::scalars;
    auto const& unknown = system.unknowns[0].field;
    bool const fills_itself = !unknown->has_formulas() && residual->box == unknown->owned();
    for (auto& argument : reader->arguments) {
        argument.written = false;
        argument.reads_ghosts &= argument.field != unknown || !fills_itself;
    }
    fills_ = plan_stages({reader});
}

bool FusedColumns::solve() {
    system_.run(*fills_);
    auto const& block = system_.blocks[0];
    auto const own = block.mesh->own();
    auto across = own.extents();
    across[block.band_axis()] = 1;
    across[0] = ceil_div(across[0], 64);
    int const axis = across[2] >= greater(across[0], across[1]) ? 2 : across[1] >= across[0] ? 1 : 0;
    Index const threads =
        lesser(lesser(system_.executor.threads(), across[axis]), ceil_div(product(own.extents()), points_for_a_thread));
    std::atomic<bool> has_failed = false;
    on_threads(system_.executor.kernels(), system_.executor.grid(), threads, [&](Index thread) {
        auto box = own;
        box.lo[axis] = own.lo[axis] + own.extents()[axis] * thread / threads;
        box.hi[axis] = own.lo[axis] + own.extents()[axis] * (thread + 1) / threads;
        if (!ColumnSweep(system_, *residual_, box).solve())
            has_failed = true;
    });
    mark_written(system_.unknowns);
    return !on_any_rank(residual_->grid->ranks, has_failed);
}

} // namespace suri::detail::solver
