// Shares the columns among the threads.
#include "fused_columns.hpp"
#include "column_sweep.hpp"

#include <suri/ranks/collective.hpp>
#include <suri/run/cpu/threads.hpp>

#include <algorithm>
#include <atomic>

namespace suri::detail::solver {
namespace {

/// Returns the hull of the offsets at which the residual depends on the unknown, and of the point itself.
Box<3> coupled_offsets(LinearSystem const& system) {
    Box<3> all{{}, Vec<3>::all(1)};
    for (auto const& coefficient : system.jacobian.coefficients[0])
        all = hull(all, {coefficient.offset, coefficient.offset + 1});
    return all;
}

/// Returns the field whose multiple is the right side away from the columns' ends, if the sweeps can take it so.
autodiff::ScaledField find_source(LinearSystem const& system, StageState const& residual) {
    auto const& source = system.jacobian.right_sides[0];
    auto const kernel = system.blocks[0].banded->substitution({}, {}, false);
    // If the stencil reaches along an axis of one cell too, the walls add to the right side at every point.
    auto across = coupled_offsets(system).extents();
    across[kernel.band.axis] = 1;
    // A field whose factor is zero is in neither the matrix nor the source, and only the stencil would find its NaNs.
    auto const is_unchecked = [&](Argument const& argument) {
        return argument.field && !argument.written && argument.field != source.field &&
               argument.field != system.unknowns[0].field &&
               std::ranges::count(system.jacobian.sources, argument.field, &autodiff::Quantity::field) == 0;
    };
    bool const suits = source.field && holds_doubles(*source.field) && product(across) == 1 &&
                       !kernel.band.is_periodic && (kernel.band.axis != 0 || takes_tiles(kernel)) &&
                       std::ranges::none_of(residual.arguments, is_unchecked);
    return suits ? source : autodiff::ScaledField{};
}

} // namespace

bool FusedColumns::suits(LinearSystem const& system, StageState const& residual) {
    auto const& unknown = *system.unknowns[0].field;
    // Clearing a region would not refill a ghost that is fitted to points on both sides of the region's end.
    bool const cuts_a_fit = unknown.has_fitted_walls() && residual.box != unknown.owned();
    // A term whose factor is zero is not in the band, so the stencil would read points that have not been cleared.
    bool const reads_further =
        std::ranges::any_of(residual.arguments, [&, coupled = coupled_offsets(system)](Argument const& argument) {
            return argument.field == system.unknowns[0].field && hull(coupled, argument.offsets) != coupled;
        });
    return !cuts_a_fit && !reads_further && system.blocks[0].banded->width() > 0 && !system.executor.is_gpu() &&
           system.blocks[0].banded->has_whole_columns() && unknown.type == ElementType::float64 &&
           residual.grid->wraps == 0 && !unknown.support && !residual.writes_profiles && residual.cached == 0;
}

FusedColumns::FusedColumns(LinearSystem& system, Shared<StageState> const& residual)
    : system_(system), residual_(residual), source_(find_source(system, *residual)) {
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

std::string FusedColumns::describe() const {
    return source_.field
               ? join({", in one pass, with the right side taken straight from \"", source_.field->name, "\""})
               : ", in one pass";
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
        if (!ColumnSweep(system_, *residual_, source_, box).solve())
            has_failed = true;
    });
    mark_written(system_.unknowns);
    return !on_any_rank(residual_->grid->ranks, has_failed);
}

} // namespace suri::detail::solver
