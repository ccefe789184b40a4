// Sweeps one thread's tile of a stencil stage on a CPU.
#pragma once

#include "array_ends.hpp"
#include "traps.hpp"

#include <suri/analysis/stage_state.hpp>
#include <suri/sweep/cpu/binned_accumulator.hpp>

#include <memory>

namespace suri::detail {

/// If the stage has reductions or cached terms, the sweep goes in chunks whose scratch memory stays in cache.
class TileSweep {
public:
    TileSweep(StageState const& stage, Box<3> const& tile, SweepOptions const& options)
        : stage_(stage), type_(stage.in_float ? ElementType::float32 : ElementType::float64), options_(options) {
        for (auto const& argument : stage.arguments)
            if (argument.role == Role::reduction)
                bins_.emplace_back(argument.reduction);
        Index const arrays = std::ssize(bins_) + stage.cached;
        if (arrays == 0)
            return;

        // A chunk has an even number of layers, since sweeps take two at once. With cached terms, it is thick enough to
        // outweigh the halo in which those terms are computed again.
        Index const row =
            lesser(round_up(tile.hi[0] - aligned(tile.lo[0]), alignment), chunk_row_bytes / bytes_of(type_));
        Index const layers = stage.cached == 0 ? 2 : 8;
        Index const rows = greater(round_up(1024 / row, 2), layers);
        chunk_ = {row, stage.grid->dimensions > 1 ? rows : 1, stage.grid->dimensions > 2 ? layers : 1};
        scratch_offsets_ = hull(stage.cached_offsets, {{}, Vec<3>::all(1)});
        scratch_offsets_.lo[0] = -round_up(-scratch_offsets_.lo[0], alignment);
        scratch_offsets_.hi[0] = round_up(scratch_offsets_.hi[0] - 1, alignment) + alignment + 1;
        auto const extents = chunk_ + scratch_offsets_.extents() - 1;
        options_.pitches = {1, extents[0], extents[0] * extents[1]};
        options_.spacing = product(extents);

        auto const bytes = static_cast<std::size_t>(arrays * options_.spacing * bytes_of(type_));
        std::size_t capacity = bytes + 64;
        memory_.reset(new std::byte[capacity]); // NOLINT(modernize-make-unique): it would zero them
        void* start = memory_.get();
        options_.scratch = std::align(64, bytes, start, capacity);
    }

    void sweep(Box<3> const& box) {
        if (!traps_)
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
        if (!memory_)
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
            accumulate(part);
        } while (advance(at, ceil_div(box.hi - corner, chunk_)));
    }

    void accumulate(Box<3> const& part) {
        Index start = options_.origin;
        auto bins = bins_.begin();
        for (auto const& argument : stage_.arguments) {
            if (argument.role != Role::reduction)
                continue;
            if (auto const [lo, hi] = intersection(part, argument.region); lo[0] < hi[0])
                for (Index z = lo[2]; z < hi[2]; ++z)
                    for (Index y = lo[1]; y < hi[1]; ++y)
                        bins->add(type_,
                                  static_cast<std::byte const*>(options_.scratch) +
                                      (start + dot({lo[0], y, z}, options_.pitches)) * bytes_of(type_),
                                  hi[0] - lo[0]);
            start += options_.spacing;
            ++bins;
        }
    }

    StageState const& stage_;
    ElementType type_;
    SweepOptions options_;
    bool traps_ = FloatMode::of_this_thread().traps() != 0;
    Vec<3> chunk_;
    Box<3> scratch_offsets_; ///< The scratch memory covers these offsets from a chunk's points.
    std::vector<BinnedAccumulator> bins_;
    std::unique_ptr<std::byte[]> memory_;
};

} // namespace suri::detail
