// Shares the columns among the threads, and pipelines the steps along them.
#include "fused_columns.hpp"

#include <suri/boundary/cpu_fill.hpp>
#include <suri/ranks/collective.hpp>
#include <suri/run/cpu/threads.hpp>

#include <algorithm>
#include <atomic>

namespace suri::detail::solver {

/// Does one thread's work. Its boxes count from the corner of the region.
class FusedColumns::Share {
public:
    Share(Block const& block, StageState const& residual, Box<3> const& box)
        : stage_(residual), unknown_(block.unknown), box_(box),
          kernel_(block.banded->substitution(block.unknown.array(), {}, false)), axis_(kernel_.band.axis),
          scratch_(std::in_place, *block.residual.field), origin_(scratch_->layout.origin) {
        HaloWidths depth;
        for (auto const& argument : stage_.arguments) {
            if (argument.field == unknown_.field)
                depth = wider(depth, argument.ghost_depth);
            if (argument.field && !argument.written && spans_all(argument.field->location) &&
                !argument.field->support && argument.field->type == ElementType::float64)
                streams_.push_back(Part{argument.field, unknown_.corner}.array());
        }
        for (auto const& factor : block.banded->varying_factors())
            streams_.push_back(factor.array());
        ghosts_ = ghosts_of(*unknown_.field, depth);
        stage_.arguments[0].field = scratch_;
    }

    bool solve() {
        constexpr Index longest_row = 512;
        auto size = axis_ == 0 ? Vec<3>(0, Doubles::width, 1) : Vec<3>(longest_row, 1, 1);
        size[axis_] = kernel_.band.length;
        Vec<3> at;
        do {
            auto const slab = intersection(box_, {box_.lo + at * size, box_.lo + (at + 1) * size});
            if (axis_ == 0 || kernel_.band.is_periodic)
                solve_at_once(slab);
            else
                solve_in_pieces(slab);
            // What is not finite spreads to the first point of its column.
            for (Index j = slab.lo[1]; j < (axis_ == 1 ? 1 : slab.hi[1]); ++j)
                for (Index i = slab.lo[0]; i < (axis_ == 0 ? 1 : slab.hi[0]); ++i)
                    is_finite_ &= is_finite(kernel_.z[{i, j, slab.lo[2]}]);
        } while (advance(at, ceil_div(box_.extents(), size)));
        return is_finite_;
    }

private:
    Box<3> in_field(Box<3> const& box) const { return moved_by(box, unknown_.corner); }

    void clear(Box<3> const& box) {
        for (Index k = box.lo[2]; k < box.hi[2]; ++k)
            for (Index j = box.lo[1]; j < box.hi[1]; ++j)
                PackRow{box.lo[0], box.hi[0], sums_}.assign(kernel_.z.row(j, k),
                                                            [](AtPack /*at*/) { return Doubles(0); });
        fill_box(ghosts_, in_field(box));
    }

    /// Computes the residual in a box. It lands at `home` in its field, so that the same few rows serve all boxes.
    Array compute_residual(Box<3> const& box, Vec<3> home) {
        home[0] = box.lo[0];
        scratch_->layout.origin = origin_ + dot(home - box.lo, scratch_->layout.pitches);
        stage_.code.sweep(stage_, in_field(box), {});
        return Part{scratch_, unknown_.corner}.array();
    }

    Upcoming rows_at(Index j, Index k) const {
        Upcoming upcoming;
        for (auto const& stream : streams_)
            if (upcoming.count < Upcoming::most)
                upcoming.rows[upcoming.count++] = stream.row(j, k);
        return upcoming;
    }

    struct FetchingRow {
        SURI_FN void assign(double* to, auto const& formula) const {
            row.assign(to, [&](AtPack at) SURI_ALWAYS_INLINE {
                upcoming.fetch(at.i);
                return formula(at);
            });
        }

        PackRow row;
        Upcoming upcoming;
    };

    void solve_at_once(Box<3> const& slab) {
        clear(slab);
        kernel_.b = compute_residual(slab, box_.lo);
        auto first_layer = slab;
        first_layer.hi[axis_] = 1;
        sweep_rows(kernel_, first_layer, sums_, rows_at(slab.hi[1], slab.lo[2]));
    }

    /// The stencil reads the pieces on either side of its own, so those must be zero while it runs.
    void solve_in_pieces(Box<3> const& slab) {
        Index const length = kernel_.band.length;
        Index const thickness = greater(kernel_.band.width + 1, 4);
        auto const piece = [&](Index number) {
            auto box = slab;
            box.lo[axis_] = number * thickness;
            box.hi[axis_] = lesser((number + 1) * thickness, length);
            return box;
        };
        PackRow const row{slab.lo[0], slab.hi[0], sums_};
        Index const j = slab.lo[1];
        Index const k = slab.lo[2];
        Index const pieces = ceil_div(length, thickness);
        Array residuals[2];
        clear(piece(0));
        for (Index number = 0; number <= pieces; ++number) {
            if (number + 1 < pieces)
                clear(piece(number + 1));
            auto home = box_.lo;
            home[axis_] = number % 2 * thickness;
            if (number < pieces)
                residuals[number % 2] = compute_residual(piece(number), home);
            if (number == 0)
                continue;
            kernel_.b = residuals[(number - 1) % 2];
            for (Index place = (number - 1) * thickness; place < lesser(number * thickness, length); ++place) {
                Index const ahead = lesser(place + 3 * thickness, length - 1);
                kernel_.forward(j, k, FetchingRow{row, rows_at(axis_ == 1 ? ahead : j, axis_ == 2 ? ahead : k)}, place);
            }
        }
        for (Index place = length - 1; place >= 0; --place)
            kernel_.backward(j, k, row, place);
    }

    StageState stage_;
    Part unknown_;
    Box<3> box_;
    Substitute kernel_;
    int axis_;
    Shared<FieldState> scratch_;
    Index origin_;
    Ghosts ghosts_{};
    std::vector<Array> streams_; ///< These fields come from memory.
    CpuSums sums_;
    bool is_finite_ = true;
};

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
        if (!Share(block, *residual_, box).solve())
            has_failed = true;
    });
    mark_written(system_.unknowns);
    return !on_any_rank(residual_->grid->ranks, has_failed);
}

} // namespace suri::detail::solver
