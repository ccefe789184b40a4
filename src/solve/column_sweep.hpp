// One thread's share of a direct solve in one pass over memory.
#pragma once

#include "cpu_substitution.hpp"
#include "linear_system.hpp"

#include <suri/boundary/cpu_fill.hpp>

namespace suri::detail::solver {

inline bool holds_doubles(FieldState const& field) {
    return spans_all(field.location) && !field.support && field.type == ElementType::float64;
}

/// The right side of a column is the residual of a zero unknown. For a few columns at a time, this clears the unknown,
/// runs the user's stencil there, and substitutes while all that is still in cache. Where the right side is known to be
/// a multiple of a field, only the ends of the columns need the stencil. Boxes count from the corner of the region.
class ColumnSweep {
public:
    /// `source` has no field if the stencil must give all of the right side.
    ColumnSweep(LinearSystem const& system, StageState const& residual, autodiff::ScaledField const& source,
                Box<3> const& box);

    /// Returns whether the solution is finite.
    bool solve();

private:
    void clear(Box<3> const& box);
    Array compute_right_side(Box<3> const& box);
    void solve_in_place(Box<3> const& slab);
    void solve_along_x(Box<3> const& slab);
    void solve_across_rows(Box<3> const& slab);

    CpuSums sums_;
    StageState stage_;
    Part unknown_;
    Box<3> box_;
    Substitute kernel_;
    int axis_;
    bool streams_ = false; ///< The results then bypass the caches.
    Shared<FieldState> scratch_;
    Index origin_;
    Ghosts ghosts_{};
    Array source_{}; ///< If this has data, the right side is this field times `of_source_`, apart from its ends.
    double of_source_ = 0;
    std::vector<Array> inputs_;  ///< The right side comes from these fields.
    std::vector<Array> factors_; ///< These are the diagonals, if they differ from column to column.
};

} // namespace suri::detail::solver
