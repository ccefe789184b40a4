// A strip of rows stays in the second-level cache from plane to plane, and a tile in the first from pass to pass.
#include "cpu_skew.hpp"

#include <suri/schedule/tiling.hpp>

namespace suri::detail::solver {
namespace {

/// Walks through the tiles of a box: along a strip's rows, then through its planes, and then on to the next strip.
struct TileCursor {
    bool is_done() const { return strip >= box.hi[1]; }

    void advance() {
        if (j += tile_rows; j < lesser(strip + strip_rows, box.hi[1]))
            return;
        if (++k == box.hi[2]) {
            k = box.lo[2];
            strip += strip_rows;
        }
        j = strip;
    }

    Box<3> box;
    Index tile_rows;
    Index strip_rows;
    Index strip = box.lo[1];
    Index j = box.lo[1];
    Index k = box.lo[2];
};

/// Returns each array once, shifted by the lag of the first pass that uses it. Its row (j, k) is then the one that
/// comes from memory when the tiles reach (j, k).
std::vector<Array> leading_rows(std::vector<Pass> const& passes, Index plane_lag) {
    std::vector<Array> leading;
    std::vector<double const*> seen;
    for (Index lag = 0; auto const& pass : passes) {
        for (auto const& [array, planes_ahead] : pass.streams) {
            if (std::ranges::count(seen, array.data) == 0) {
                seen.push_back(array.data);
                leading.push_back({array.row(-lag, planes_ahead - lag * plane_lag), array.pitches});
            }
        }
        ++lag;
    }
    return leading;
}

} // namespace

void sweep_skewed(std::vector<Pass> const& passes, std::vector<Box<3>> const& boxes, CpuSums& sums) {
    constexpr Index few_points = 16384;
    constexpr Index points_in_tile = 512;
    constexpr Index doubles_in_cache = 65536;
    constexpr Index line = 8;

    Box<3> all;
    for (auto const& box : boxes)
        all = hull(all, box);
    Index const count = std::ssize(boxes);
    if (count == 1 || product(all.extents()) <= few_points) {
        for (std::size_t pass = 0; pass < boxes.size(); ++pass)
            if (!boxes[pass].empty())
                passes[pass].sweep(boxes[pass], sums);
        return;
    }

    Index const plane_lag = all.extents()[2] > 1 ? 1 : 0;
    auto const streams = leading_rows(passes, plane_lag);
    Index const row = all.extents()[0];
    Index const tile_rows = round_up(ceil_div(points_in_tile, row), Index{2}); // `Relax` takes rows in pairs.
    Index const strip_tiles = doubles_in_cache / (row * tile_rows * (count + 1) * greater(std::ssize(streams), 2));
    all.hi += Vec<3>(0, count - 1, plane_lag * (count - 1));
    TileCursor now{all, tile_rows, tile_rows * greater(strip_tiles, 2)};
    auto soon = now;
    soon.advance();

    // The processor's own prefetcher works only while a pass waits for memory. So each pass fetches a share of the
    // lines that the next tile will need.
    Index const share = streams.empty() ? 0 : line * ceil_div(tile_rows * streams[0].pitches[1], line * count);
    for (; !now.is_done(); now.advance(), soon.advance()) {
        for (Index lag = 0; lag < count; ++lag) {
            for (auto const& stream : streams) {
                double const* const first = stream.row(soon.j, soon.k) + all.lo[0] + lag * share;
                for (Index i = 0; i < share; i += line)
                    __builtin_prefetch(first + i);
            }
            auto const pass = static_cast<std::size_t>(lag);
            Index const j = now.j - lag;
            Index const k = now.k - plane_lag * lag;
            auto const& box = boxes[pass];
            Box<3> const tile{{box.lo[0], greater(box.lo[1], j), k},
                              {box.hi[0], lesser(box.hi[1], j + tile_rows), k + 1}};
            if (tile.lo[0] < tile.hi[0] && tile.lo[1] < tile.hi[1] && k >= box.lo[2] && k < box.hi[2])
                passes[pass].sweep(tile, sums);
        }
    }
}

} // namespace suri::detail::solver
