// Solves tridiagonal systems along x on a CPU, for as many rows at once as a pack has lanes.
#pragma once

#include "cpu_rows.hpp"

namespace suri::detail::solver {

/// Lists rows that will soon be needed. Their lines are fetched one by one among other work, since a burst would stall.
struct Upcoming {
    static constexpr int most = 8;

    void add(double const* row) {
        if (count < most)
            rows[count++] = row;
    }

    SURI_FN void fetch(Index i) const {
        for (int nth = 0; nth < count; ++nth)
            __builtin_prefetch(rows[nth] + i);
    }

    double const* rows[most]{};
    int count = 0;
};

inline bool takes_tiles(Substitute const& kernel) {
    return kernel.band.axis == 0 && kernel.band.width == 1 && !kernel.band.is_periodic && !kernel.is_transposed;
}

struct TileOptions {
    /// At the indices in [`inner_lo`, `inner_hi`), the right side is `inner` times `of_inner`, in place of the kernel's
    /// own. Both ends are multiples of a pack's width.
    Array inner{};
    double of_inner = 1;
    Index inner_lo = 0;
    Index inner_hi = 0;
    bool streams = false; ///< The results between those indices then bypass the caches.
    Upcoming upcoming{};  ///< As many rows are fetched from each of these as a pack has lanes.
};

/// Solves the rows from j on. The kernel must take tiles.
void substitute_tiles(Substitute const& kernel, Index j, Index k, TileOptions const& options);

} // namespace suri::detail::solver
