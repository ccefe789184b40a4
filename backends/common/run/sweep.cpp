#include "accumulator.hpp"
#include "execute.hpp"

#include <suri/halo/box_fill.hpp>
#include <suri/schedule/tiling.hpp>

#include <memory>
#include <mutex>

namespace suri::detail {
namespace {

/// One thread's share of a stage's reductions. The sweep leaves the contributions of a small box in the first cache,
/// and they are accumulated from there.
class TileReductions {
public:
    TileReductions(StageState const& stage, Box<3> const& tile, bool streaming) : stage_(stage) {
        constexpr Index longest_row = 1024;
        constexpr Index points = 2048;
        Index const row = lesser(round_up(tile.hi[0] - aligned(tile.lo[0]), alignment), longest_row);
        Index const planes = stage.grid->rank == 3 ? 2 : 1; // sweeps take two layers at once
        chunk_ = {row, planes == 2 ? points / 2 / row : round_up(points / row, 2), planes};
        for (auto const& argument : stage.arguments)
            if (argument.role == Role::reduction)
                accumulators_.emplace_back(argument.reduction);
        if (accumulators_.empty())
            chunk_ = {};
        std::size_t bytes = accumulators_.size() * static_cast<std::size_t>(product(chunk_)) * 8;
        std::size_t room = bytes + 64;
        if (bytes > 0)
            memory_ = std::make_unique_for_overwrite<std::byte[]>(room);
        void* start = memory_.get();
        options_ = {.streaming = streaming,
                    .scratch = bytes > 0 ? std::align(64, bytes, start, room) : nullptr,
                    .spacing = product(chunk_),
                    .pitches = {1, chunk_[0], chunk_[0] * chunk_[1]}};
    }

    void sweep(Box<3> const& box) {
        if (accumulators_.empty())
            return stage_.code.sweep(stage_, box, options_);
        Vec<3> const corner{aligned(box.lo[0]), box.lo[1], box.lo[2]};
        Vec<3> at;
        do {
            auto const first = corner + at * chunk_;
            auto const part = intersection(box, {first, first + chunk_});
            options_.origin = -dot(first, options_.pitches);
            stage_.code.sweep(stage_, part, options_);
            accumulate(part);
        } while (advance(at, ceil_div(box.hi - corner, chunk_)));
    }

    void merge_into(std::vector<Tally>& totals) const {
        for (std::size_t i = 0; i < totals.size(); ++i)
            accumulators_[i].merge_into(totals[i]);
    }

private:
    static constexpr Index alignment = 16; ///< the lanes of the widest pack

    static Index aligned(Index x) { return x / alignment * alignment; }

    void accumulate(Box<3> const& part) {
        auto const type = stage_.in_float ? ElementType::float32 : ElementType::float64;
        Index start = options_.origin;
        auto accumulator = accumulators_.begin();
        for (auto const& argument : stage_.arguments) {
            if (argument.role != Role::reduction)
                continue;
            if (auto const [lo, hi] = intersection(part, argument.region); lo[0] < hi[0])
                for (Index z = lo[2]; z < hi[2]; ++z)
                    for (Index y = lo[1]; y < hi[1]; ++y)
                        accumulator->add(type,
                                         static_cast<std::byte const*>(options_.scratch) +
                                             (start + dot({lo[0], y, z}, options_.pitches)) * bytes_of(type),
                                         hi[0] - lo[0]);
            start += options_.spacing;
            ++accumulator;
        }
    }

    StageState const& stage_;
    Vec<3> chunk_;
    std::vector<Accumulator> accumulators_;
    std::unique_ptr<std::byte[]> memory_;
    SweepOptions options_;
};

} // namespace

void sweep_in_tiles(Kernels const& kernels, PlannedStage const& planned, bool streaming) {
    auto const& stage = *planned.stage;
    std::vector<Ghosts> fills;
    for (auto const& output : planned.outputs)
        if (output.fills_as_written)
            fills.push_back(ghosts_of(*output.field, output.depth, output.target));
    std::vector<Tally> totals;
    for (auto const& argument : stage.arguments)
        if (argument.role == Role::reduction)
            totals.emplace_back();
    std::mutex mutex;

    // Goes through the tile in slices, each of which is still in cache when its ghosts are filled. Their thickness
    // is even, since sweeps take two layers at once.
    auto const work = [&](Box<3> const& tile) {
        constexpr Index slice_points = 16384;
        TileReductions reductions(stage, tile, streaming);
        auto const extents = tile.extents();
        int const axis = slowest_axis(extents);
        Index const thickness = fills.empty() || axis == 0
                                    ? extents[axis]
                                    : round_up(ceil_div(slice_points, product(extents) / extents[axis]), 2);
        for (auto slice = tile; slice.lo[axis] < tile.hi[axis]; slice.lo[axis] += thickness) {
            slice.hi[axis] = lesser(slice.lo[axis] + thickness, tile.hi[axis]);
            reductions.sweep(slice);
            for (auto const& ghosts : fills)
                fill_box(ghosts, slice);
        }
        if (streaming)
            finish_streaming();
        if (!totals.empty()) {
            std::lock_guard const lock(mutex);
            reductions.merge_into(totals);
        }
    };
    for_tiles(kernels, *stage.grid, stage.box, live_bytes(stage, slowest_axis(stage.box.extents())), std::ref(work));

    auto total = totals.begin();
    for (auto const& argument : stage.arguments)
        if (argument.role == Role::reduction)
            *argument.scalar->data = total++->take(argument.reduction);
}

} // namespace suri::detail
