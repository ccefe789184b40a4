// Transposes square tiles, so that each lane of a pack has its own row.
#include "cpu_substitution.hpp"

#include <suri/sweep/cpu/scratch.hpp>

namespace suri::detail::solver {
namespace {

constexpr int tile_size = Doubles::width;

struct Tile {
    /// Loads from `tile_size` rows. Each pack then has one number from every row.
    SURI_FN static Tile of_rows(double const* from, Index pitch) {
        Tile tile;
#pragma GCC unroll 8
        for (int row = 0; row < tile_size; ++row)
            tile.packs[row] = Doubles::load(from + row * pitch);
        tile.transpose();
        return tile;
    }

    /// Swaps ever smaller blocks across the diagonal.
    template <int Block = tile_size / 2>
    SURI_FN void transpose() {
        if constexpr (Block > 0) {
#pragma GCC unroll 8
            for (int row = 0; row < tile_size; ++row)
                if ((row & Block) == 0)
                    swap_blocks<Block>(packs[row], packs[row + Block], std::make_integer_sequence<int, tile_size>{});
            transpose<Block / 2>();
        }
    }

    template <int Block, int... Lane>
    SURI_FN static void swap_blocks(Doubles& upper, Doubles& lower, std::integer_sequence<int, Lane...> /*lanes*/) {
        auto const a = upper.lanes();
        auto const b = lower.lanes();
        upper = Doubles(typename Doubles::Lanes{((Lane & Block) == 0 ? a[Lane] : b[Lane & ~Block])...});
        lower = Doubles(typename Doubles::Lanes{((Lane & Block) == 0 ? a[Lane | Block] : b[Lane])...});
    }

    Doubles packs[tile_size];
};

/// Solves the rows from j on, one for each lane, with the same operations as `Substitute` has.
template <bool RowsAreAlike>
void substitute_rows(Substitute const& kernel, Index j, Index k, TileOptions const& options) {
    Index const length = kernel.band.length;
    double* const between = scratch_of_this_thread<Tile>(round_up(length, Index{tile_size}) * tile_size);
    auto const factors = [pitch = kernel.band.pitches[1]](double const* from) SURI_ALWAYS_INLINE {
        Tile tile;
        if constexpr (RowsAreAlike) {
#pragma GCC unroll 8
            for (int nth = 0; nth < tile_size; ++nth)
                tile.packs[nth] = from[nth];
        } else {
            tile = Tile::of_rows(from, pitch);
        }
        return tile;
    };
    auto const is_inner = [&](Index first) { return first >= options.inner_lo && first < options.inner_hi; };
    double const* const lower = kernel.factor_of(j, k, 0, -1);
    Doubles last = 0;
    Index fetched = 0;
    auto const fetch_some = [&]() SURI_ALWAYS_INLINE {
        for (Index const end = fetched + tile_size * tile_size / 2; fetched < end; fetched += 8)
            options.upcoming.fetch(fetched);
    };
    for (Index first = 0; first < length; first += tile_size) {
        fetch_some();
        auto const& b = is_inner(first) ? options.inner : kernel.b;
        double const of_b = is_inner(first) ? options.of_inner : kernel.of_b;
        auto const given = Tile::of_rows(b.row(j, k) + first, b.pitches[1]);
        auto const of_last = factors(lower + first);
#pragma GCC unroll 8
        for (int nth = 0; nth < tile_size; ++nth) {
            auto const right = Substitute::right_side(given.packs[nth], of_b);
            last = first + nth == 0 ? right : mul_add(-of_last.packs[nth], last, right);
            last.store(between + (first + nth) * tile_size);
        }
    }

    double* const to = kernel.z.row(j, k);
    double const* const inverse = kernel.factor_of(j, k, 0, 0);
    double const* const upper = kernel.factor_of(j, k, 0, 1);
    Index const pitch_of_z = kernel.z.pitches[1];
    for (Index first = (length - 1) / tile_size * tile_size; first >= 0; first -= tile_size) {
        fetch_some();
        auto const inverses = factors(inverse + first);
        auto const of_last = factors(upper + first);
        Tile tile;
#pragma GCC unroll 8
        for (int nth = tile_size - 1; nth >= 0; --nth) {
            auto const own = Doubles::load(between + (first + nth) * tile_size) * inverses.packs[nth];
            tile.packs[nth] = last = first + nth + 1 >= length ? own : mul_add(-of_last.packs[nth], last, own);
        }
        tile.transpose();
#pragma GCC unroll 8
        for (int row = 0; row < tile_size; ++row) {
            double* const pack = to + first + row * pitch_of_z;
            if (options.streams && is_inner(first))
                stream(pack, tile.packs[row]);
            else
                tile.packs[row].store(pack, 0, static_cast<int>(lesser(length - first, tile_size)));
        }
    }
}

} // namespace

void substitute_tiles(Substitute const& kernel, Index j, Index k, TileOptions const& options) {
    (kernel.band.pitches[1] == 0 ? substitute_rows<true> : substitute_rows<false>)(kernel, j, k, options);
}

void sweep_rows(Substitute const& kernel, Box<3> const& box, CpuSums& sums) {
    if (kernel.band.axis != 0)
        return sweep_rows<Substitute>(kernel, box, sums);
    for (Index k = box.lo[2]; k < box.hi[2]; ++k) {
        Index j = box.lo[1];
        for (; takes_tiles(kernel) && j + tile_size <= box.hi[1]; j += tile_size)
            substitute_tiles(kernel, j, k, {});
        for (; j < box.hi[1]; ++j)
            kernel(j, k, OnePoint<CpuSums>{0, sums});
    }
}

} // namespace suri::detail::solver
