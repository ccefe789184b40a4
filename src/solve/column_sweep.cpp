// Pipelines the right side, the elimination and the back substitution along the columns.
#include "column_sweep.hpp"

#include <suri/sweep/cpu/scratch.hpp>

#include <algorithm>

namespace suri::detail::solver {
namespace {

/// Is a row that prefetches while it computes. Unless `copy` is null, the results go there too.
struct SweptRow {
    SURI_FN void assign(double* to, auto const& formula) const {
        row.assign(to, [*this, formula](AtPack at) SURI_ALWAYS_INLINE {
            upcoming.fetch(at.i);
            auto const value = formula(at);
            if (copy == nullptr)
                return value;
            if (at.i < row.lo || at.i + pack_width > row.hi)
                value.store(copy + at.i, static_cast<int>(greater(row.lo - at.i, 0)),
                            static_cast<int>(lesser(row.hi - at.i, pack_width)));
            else if (streams)
                stream(copy + at.i, value);
            else
                value.store(copy + at.i);
            return value;
        });
    }

    PackRow row;
    Upcoming const& upcoming;
    double* copy = nullptr;
    bool streams = false;
};

} // namespace

ColumnSweep::ColumnSweep(LinearSystem const& system, StageState const& residual, autodiff::ScaledField const& source,
                         Box<3> const& box)
    : stage_(residual), unknown_(system.unknowns[0]), box_(box),
      kernel_(system.blocks[0].banded->substitution(unknown_.array(), {}, false)), axis_(kernel_.band.axis),
      scratch_(std::in_place, *system.residuals[0].field), origin_(scratch_->layout.origin) {
    HaloWidths depth;
    for (auto const& argument : stage_.arguments) {
        if (argument.field == unknown_.field)
            depth = wider(depth, argument.ghost_depth);
        if (argument.field && !argument.written && holds_doubles(*argument.field))
            inputs_.push_back(Part{argument.field, unknown_.corner}.array());
    }
    factors_ = system.blocks[0].banded->varying_factors();
    ghosts_ = ghosts_of(*unknown_.field, depth);
    stage_.arguments[0].field = scratch_;

    if (!source.field)
        return;
    source_ = Part{source.field, unknown_.corner}.array();
    of_source_ = source.factor;
    inputs_ = {source_};
    Index const bytes = product(system.blocks[0].mesh->own().extents()) * Index{sizeof(double)};
    streams_ = bytes > residual.grid->queue->heap().properties.shared_cache_bytes &&
               reinterpret_cast<std::uintptr_t>(kernel_.z.data) % sizeof(Doubles) == 0 &&
               kernel_.z.pitches[1] % pack_width == 0 && kernel_.z.pitches[2] % pack_width == 0;
    if (!streams_)
        inputs_.push_back(kernel_.z);
}

bool ColumnSweep::solve() {
    // A slab should stay in cache between its two sweeps, but memory is slow for short rows.
    Index const longest_row = pack_width * std::clamp((Index{1} << 17) / (kernel_.band.length * pack_width),
                                                      64 / pack_width, 512 / pack_width);
    auto size = axis_ == 0 ? Vec<3>(0, pack_width, 1) : Vec<3>(longest_row, 1, 1);
    size[axis_] = kernel_.band.length;
    bool all_finite = true;
    Vec<3> at;
    do {
        auto const slab = intersection(box_, {box_.lo + at * size, box_.lo + (at + 1) * size});
        if (takes_tiles(kernel_) && slab.extents()[1] == pack_width)
            solve_along_x(slab);
        else if (axis_ == 0 || kernel_.band.is_periodic)
            solve_in_place(slab);
        else
            solve_across_rows(slab);
        // What is not finite spreads to the first point of its column.
        for (Index j = slab.lo[1]; j < (axis_ == 1 ? 1 : slab.hi[1]); ++j)
            for (Index i = slab.lo[0]; i < (axis_ == 0 ? 1 : slab.hi[0]); ++i)
                all_finite &= is_finite(kernel_.z[{i, j, slab.lo[2]}]);
    } while (advance(at, ceil_div(box_.extents(), size)));
    finish_streaming();
    return all_finite;
}

void ColumnSweep::clear(Box<3> const& box) {
    if (box.empty())
        return;
    for (Index k = box.lo[2]; k < box.hi[2]; ++k)
        for (Index j = box.lo[1]; j < box.hi[1]; ++j)
            PackRow{box.lo[0], box.hi[0], sums_}.assign(kernel_.z.row(j, k), [](AtPack /*at*/) { return Doubles(0); });
    fill_box(ghosts_, moved_by(box, unknown_.corner));
}

/// The residual goes to the first rows of this thread's box, so that the same few rows serve all boxes.
Array ColumnSweep::compute_right_side(Box<3> const& box) {
    auto shift = box_.lo - box.lo;
    shift[0] = 0;
    scratch_->layout.origin = origin_ + dot(shift, scratch_->layout.pitches);
    stage_.code.sweep(stage_, moved_by(box, unknown_.corner), {});
    return Part{scratch_, unknown_.corner}.array();
}

void ColumnSweep::solve_in_place(Box<3> const& slab) {
    clear(slab);
    kernel_.b = compute_right_side(slab);
    auto first_layer = slab;
    first_layer.hi[axis_] = 1;
    sweep_rows(kernel_, first_layer, sums_);
}

void ColumnSweep::solve_along_x(Box<3> const& slab) {
    Index const length = kernel_.band.length;
    TileOptions options{source_, of_source_, pack_width, (length - 1) / pack_width * pack_width, streams_};
    for (auto const* const arrays : {&inputs_, &factors_})
        for (auto const& array : *arrays)
            options.upcoming.add(array.row(slab.hi[1], slab.lo[2]));
    if (source_.data == nullptr || options.inner_hi <= options.inner_lo) {
        options.inner_hi = 0;
        clear(slab);
        kernel_.b = compute_right_side(slab);
    } else {
        auto const between = [&](Index lo, Index hi) {
            return Box<3>{{lo, slab.lo[1], slab.lo[2]}, {hi, slab.hi[1], slab.hi[2]}};
        };
        for (Index j = slab.hi[1]; j < slab.hi[1] + pack_width; ++j)
            for (Index const i : {Index{-1}, Index{0}, pack_width, options.inner_hi - 1, length - 1})
                __builtin_prefetch(kernel_.z.row(j, slab.lo[2]) + i);
        clear(between(0, options.inner_lo + 1));
        clear(between(options.inner_hi - 1, length));
        compute_right_side(between(0, options.inner_lo));
        kernel_.b = compute_right_side(between(options.inner_hi, length));
    }
    substitute_tiles(kernel_, slab.lo[1], slab.lo[2], options);
}

// The elimination goes to rows of its own, so the unknown stays zero until the stencil has seen all of the column.
void ColumnSweep::solve_across_rows(Box<3> const& slab) {
    constexpr Index rows_ahead = 4;
    auto const& band = kernel_.band;
    auto const layers = [&](Index lo, Index hi) {
        auto box = slab;
        box.lo[axis_] = greater(lo, 0);
        box.hi[axis_] = lesser(hi, band.length);
        return box;
    };
    Index const j = slab.lo[1];
    Index const k = slab.lo[2];
    PackRow const row{slab.lo[0], slab.hi[0], sums_};
    Index const first = row.lo & -pack_width;
    Index const pitch = round_up(row.hi - first, pack_width);
    auto kernel = kernel_;
    kernel.z = {scratch_of_this_thread<ColumnSweep>(pitch * band.length) - first, {1, 0, 0}};
    kernel.z.pitches[axis_] = pitch;
    auto const row_at = [&](Array const& array, Index place) {
        return kernel.in(array, j, k, std::clamp(place, Index{0}, band.length - 1));
    };

    bool const has_source = source_.data != nullptr;
    Index const thickness = greater(band.width + 1, has_source ? 2 : 4);
    for (Index lo = 0, cleared = 0; lo < band.length; lo += thickness) {
        Index const hi = lesser(lo + thickness, band.length);
        kernel.b = source_;
        kernel.of_b = of_source_;
        if (!has_source || lo < band.width || hi + band.width > band.length) {
            clear(layers(greater(cleared, lo - band.width), hi + band.width));
            cleared = hi + band.width;
            kernel.b = compute_right_side(layers(lo, hi));
            kernel.of_b = 1;
        }
        for (Index place = lo; place < hi; ++place) {
            Upcoming upcoming;
            for (auto const& input : inputs_)
                upcoming.add(row_at(input, place + rows_ahead + (has_source ? 0 : 2 * thickness)));
            for (Index nth = 0; nth < lesser(band.width, std::ssize(factors_)); ++nth)
                upcoming.add(row_at(factors_[static_cast<std::size_t>(nth)], place + rows_ahead));
            kernel.forward(j, k, SweptRow{row, upcoming}, place);
        }
    }
    for (Index place = band.length - 1; place >= 0; --place) {
        Upcoming upcoming;
        for (Index nth = band.width; nth < std::ssize(factors_); ++nth)
            upcoming.add(row_at(factors_[static_cast<std::size_t>(nth)], place - rows_ahead));
        // The first row stays in cache, since `solve` checks it.
        kernel.backward(j, k, SweptRow{row, upcoming, row_at(kernel_.z, place), streams_ && place > 0}, place);
    }
}

} // namespace suri::detail::solver
