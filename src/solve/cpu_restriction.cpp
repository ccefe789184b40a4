// Restricts along the fine rows, which a CPU can load in packs.
#include "cpu_rows.hpp"

#include <suri/sweep/cpu/scratch.hpp>

namespace suri::detail::solver {

void sweep_rows(Restrict const& kernel, Box<3> const& box, CpuSums& sums) {
    auto const& first = kernel.aggregates.first;
    auto cells = kernel.cells;
    for (int axis = 1; axis < 3; ++axis) {
        cells.lo[axis] = kernel.aggregates.parent[axis][box.lo[axis]];
        Index const last = kernel.aggregates.parent[axis][box.hi[axis] - 1];
        cells.hi[axis] = first[axis][last + 1] == box.hi[axis] ? last + 1 : last;
    }
    if (cells.empty())
        return;
    Index const lo = cells.lo[0];
    Index const hi = cells.hi[0];
    PackRow const row{first[0][lo], first[0][hi], sums};
    Index const aligned = row.lo & -Index{Doubles::width};
    double* const total = scratch_of_this_thread<Restrict>(row.hi - aligned + Doubles::width) - aligned;
    for (Index coarse_k = cells.lo[2]; coarse_k < cells.hi[2]; ++coarse_k) {
        for (Index coarse_j = cells.lo[1]; coarse_j < cells.hi[1]; ++coarse_j) {
            auto const members = kernel.aggregates.members({lo, coarse_j, coarse_k});
            for (Index k = members.lo[2]; k < members.hi[2]; ++k) {
                for (Index j = members.lo[1]; j < members.hi[1]; ++j) {

                    double const* const right = kernel.b.row(j, k);
                    with_row<PackRow>(kernel.matrix, kernel.reading, kernel.z, j, k, [&](auto in) SURI_ALWAYS_INLINE {
                        if (j == members.lo[1] && k == members.lo[2])
                            row.assign(total,
                                       [=](AtPack at) SURI_ALWAYS_INLINE { return Restrict::residual(in, right, at); });
                        else
                            row.assign(total, [=](AtPack at) SURI_ALWAYS_INLINE {
                                return at(total) + Restrict::residual(in, right, at);
                            });
                    });
                }
            }
            double* const to = kernel.coarse.row(coarse_j, coarse_k);
            Index const* const starts = first[0];
            if (double const* const pairs = total + row.lo - 2 * lo; row.hi - row.lo == 2 * (hi - lo))
                for (Index i = lo; i < hi; ++i)
                    to[i] = pairs[2 * i] + pairs[2 * i + 1];
            else
                for (Index i = lo; i < hi; ++i)
                    to[i] = starts[i + 1] - starts[i] == 2 ? total[starts[i]] + total[starts[i] + 1] : total[starts[i]];
        }
    }
}

} // namespace suri::detail::solver
