// A direct solve for an unknown that is coupled along one axis only.
#pragma once

#include "mesh.hpp"

namespace suri::detail::solver {

/// If the ranks cut the axis, they trade their parts so that each has whole columns. Columns that are alike share one
/// factorisation.
class Banded {
public:
    /// The coefficients vary along the axes in `varying`, and reach `reach` points along `axis`. `for_tables` is an
    /// executor without ranks. It must be given if, and only if, every rank has all of the coefficients.
    Banded(Shared<Mesh> const& mesh, int axis, Index reach, unsigned varying, Executor* for_tables);

    enum class Outcome : std::uint8_t { factorised, not_finite, singular };
    Outcome factorise(Couplings const& couplings);

    /// `z` may be `b`.
    void apply(Part const& z, Part const& b, bool is_transposed);

    /// Returns the kernel that does the same for whole columns. It runs over the `first_layer` of their box.
    Substitute substitution(Array const& z, Array const& b, bool is_transposed) const {
        return {{}, z, band_, b, is_transposed};
    }
    Box<3> first_layer(Box<3> box) const;

    /// Returns the diagonals that a substitution reads, from the lowest on, if they differ from point to point.
    std::vector<Array> varying_factors() const;

    Index width() const { return band_.width; }
    bool has_whole_columns() const { return whole_ == mesh_; }
    bool is_exact = true; ///< This says that the band holds all of the matrix.
    double condition = 0; ///< This bounds the condition number of every column, and is infinite if no bound is known.

private:
    struct Diagonals {
        std::vector<Part> parts;
        Table<Array> pointers;
    };

    Band allocate(Mesh const& on, Diagonals& diagonals) const;

    Shared<Mesh> mesh_;
    Shared<Mesh> whole_; ///< This split cuts no column.
    Redistribution gather_;
    Redistribution scatter_;
    Part gathered_;

    Shared<Mesh> assembled_on_;
    Shared<Mesh> factorised_on_;
    Diagonals assembled_;
    Diagonals factors_;
    Band assembled_band_{};
    Band band_{};
};

} // namespace suri::detail::solver
