// Sweeps one thread's tile of a stencil stage on a CPU.
#pragma once

#include "array_ends.hpp"
#include "traps.hpp"

#include <suri/analysis/stage_state.hpp>
#include <suri/sweep/cpu/binned_accumulator.hpp>
#include <suri/sweep/cpu/scratch.hpp>

namespace suri::detail {

/// If the stage has reductions or cached terms, the sweep goes in chunks whose scratch memory stays in cache.
class TileSweep {
public:
    TileSweep(StageState const& stage, Box<3> const& tile, SweepOptions const& options)
        : stage_(stage), options_(options) {
        for (auto const& argument : stage.arguments)
            if (argument.role == Role::reduction)
                bins_.emplace_back(argument.reduction);
        if (bins_.empty() && stage.cached == 0)
            return;
        options_.in_standard_mode = mode_ == FloatMode::standard();

        // A chunk has an even number of layers, since sweeps take two at once. With cached terms, it is thick enough to
        // outweigh the halo in which those terms are computed again.
        Index const element_bytes = stage.in_float ? 4 : 8;
        Index const row = lesser(round_up(tile.hi[0] - aligned(tile.lo[0]), alignment),
                                 stage.cached == 0 ? reduced_points / 2 : chunk_row_bytes / element_bytes);
        Index const layers = stage.cached == 0 ? 2 : 8;
        Index const planes = stage.grid->dimensions > 2 ? layers : 1;
        Index const rows = greater(round_up((stage.cached == 0 ? reduced_points / planes : 1024) / row, 2), layers);
        chunk_ = {row, stage.grid->dimensions > 1 ? rows : 1, planes};
        scratch_offsets_ = hull(stage.cached_offsets, {{}, Vec<3>::all(1)});
        scratch_offsets_.lo[0] = -round_up(-scratch_offsets_.lo[0], alignment);
        scratch_offsets_.hi[0] = round_up(scratch_offsets_.hi[0] - 1, alignment) + alignment + 1;
        auto const extents = chunk_ + scratch_offsets_.extents() - 1;
        options_.pitches = {1, extents[0], extents[0] * extents[1]};
        options_.spacing = product(extents);

        list_size_ = short_list + 3 * product(chunk_) + 4 * alignment;
        Index const list_doubles = std::ssize(bins_) * list_size_;
        lists_ = scratch_of_this_thread<TileSweep>(list_doubles + stage.cached * options_.spacing * element_bytes / 8);
        options_.scratch = lists_ + list_doubles;
        options_.lists = list_ends_;
        for (std::size_t i = 0; i < bins_.size(); ++i)
            list_ends_[i] = list(i);
    }

    TileSweep(TileSweep const&) = delete;
    TileSweep& operator=(TileSweep const&) = delete;

    void sweep(Box<3> const& box) {
        if (mode_.traps() == 0)
            return sweep_anywhere(box);
        sweep_with_held_traps(stage_, box, options_.shift, [&] {
            Index const before = non_finite_count();
            sweep_anywhere(box);
            return non_finite_count() == before;
        });
    }

    void merge_into(std::vector<Superaccumulator>& totals) const {
        for (std::size_t i = 0; i < totals.size(); ++i)
            bins_[i].merge_into(totals[i]);
    }

private:
    static constexpr Index alignment = 16; ///< The widest pack has this many lanes.

    /// The more points a sweep sums in registers, the narrower is the range of values that the registers can take.
    static constexpr Index reduced_points = 8192;
    static constexpr Index short_list = 256; ///< A list may grow to this size before it is reduced.

    static Index aligned(Index x) { return x / alignment * alignment; }

    Index non_finite_count() const {
        Index count = 0;
        for (auto const& bins : bins_)
            count += bins.non_finite_count();
        return count;
    }

    void sweep_anywhere(Box<3> const& box) {
        if (stage_.grid->wraps == 0)
            return sweep_as(stage_, box);
        sweep_within_arrays(stage_, box, options_.shift,
                            [this](StageState const& stage, Box<3> const& part) { sweep_as(stage, part); });
    }

    void sweep_as(StageState const& stage, Box<3> const& box) {
        if (lists_ == nullptr)
            return stage.code.sweep(stage, box, options_);
        Vec<3> const corner{aligned(box.lo[0]), box.lo[1], box.lo[2]};
        Vec<3> at;
        do {
            auto const first = corner + at * chunk_;
            auto const part = intersection(box, {first, first + chunk_});
            options_.origin = -dot(first + scratch_offsets_.lo, options_.pitches);
            if (stage_.cached > 0)
                stage.code.fill_cache(stage, spread_by(part, stage_.cached_offsets), options_);
            stage.code.sweep(stage, part, options_);
            reduce_lists(short_list);
        } while (advance(at, ceil_div(box.hi - corner, chunk_)));
        reduce_lists(0);
    }

    double* list(std::size_t reduction) const { return lists_ + static_cast<Index>(reduction) * list_size_; }

    void reduce_lists(Index longer_than) {
        for (std::size_t i = 0; i < bins_.size(); ++i)
            if (Index const size = list_ends_[i] - list(i); size > longer_than)
                bins_[i].add(ElementType::float64, list_ends_[i] = list(i), size);
    }

    StageState const& stage_;
    SweepOptions options_;
    FloatMode mode_ = FloatMode::of_this_thread();
    Vec<3> chunk_;
    Box<3> scratch_offsets_; ///< The scratch memory covers these offsets from a chunk's points.
    std::vector<BinnedAccumulator> bins_;
    double* lists_ = nullptr; ///< This is null if the sweep needs no chunks.
    Index list_size_ = 0;
    double* list_ends_[max_reductions];
};

} // namespace suri::detail
