// The matrix of a multigrid level. It couples each point to its six neighbours, as conductances and a mass would:
//
//   (M z)(p) = mass(p) z(p) + sum over the neighbours q of conductance(p, q) (z(p) - z(q)),
//
// where z is zero beyond a wall. A point whose diagonal is zero is inactive, and z stays zero there.
#pragma once

#include <suri/solve/rows.hpp>

namespace suri::detail::solver {

/// Rows along x that have equal coefficients are stored once, so constant coefficients take next to no memory.
struct Matrix {
    SURI_FN Index row(Index j, Index k) const { return rows[0][j] + rows[1][k]; }
    SURI_FN Index operator[](Vec<3> const& point) const { return point[0] + row(point[1], point[2]); }

    /// The kernels that build a matrix run over its storage. This returns a point whose coefficients lie at `stored`.
    SURI_FN Vec<3> point_at(Vec<3> const& stored) const {
        return {stored[0], representatives[0][stored[1]], representatives[1][stored[2]]};
    }

    SURI_FN bool is_wall(Vec<3> const& point, int axis, int side) const {
        return periodic[axis] == 0 && point[axis] == side * (cells[axis] - 1);
    }

    SURI_FN void set_diagonal(Index at, double value) const {
        diagonal[at] = value;
        inverse[at] = value > 0 ? 1 / value : 0;
    }

    double* conductances[3][2]; ///< These go by axis, and then low before high.
    double* mass;
    double* diagonal;
    double* inverse;
    /// A row that is coupled to no other point has its diagonal here, or infinity if that is zero. The other rows have
    /// zero. Only the finest level has this.
    double* pivot;
    Index const* rows[2]; ///< These are the offsets of the rows, along y and z.
    Index const* representatives[2];
    Vec<3> cells;
    Vec<3> periodic;
    int dimensions;
};

SURI_FN Vec<3> beside(Vec<3> point, int axis, int side) {
    point[axis] += 2 * side - 1;
    return point;
}

/// Says how a kernel reads a matrix. The conductance to a neighbour is either the point's own, or that neighbour's back
/// to the point. So a symmetric matrix is read from half of its arrays, and the transpose needs no arrays of its own.
enum class Reading : std::uint8_t { plain, symmetric, transposed };

/// Holds the pointers for one row of a matrix and of a vector.
struct MatrixRow {
    SURI_FN MatrixRow(Matrix const& matrix, Reading reading, Array const& z, Index j, Index k)
        : centre(z.row(j, k)), pitches(z.pitches), has_z(matrix.dimensions == 3) {
        Index const here = matrix.row(j, k);
        Index const down = reading == Reading::transposed ? 1 : 0;
        Index const up = reading == Reading::plain ? 0 : 1;
        auto const of = [&](int axis, bool is_high) SURI_ALWAYS_INLINE {
            return is_high ? matrix.conductances[axis][1] : matrix.conductances[axis][0];
        };
        below[0] = of(0, down != 0) + here - down;
        above[0] = of(0, up == 0) + here + up;
        below[1] = of(1, down != 0) + matrix.row(j - down, k);
        above[1] = of(1, up == 0) + matrix.row(j + up, k);
        below[2] = has_z ? of(2, down != 0) + matrix.row(j, k - down) : nullptr;
        above[2] = has_z ? of(2, up == 0) + matrix.row(j, k + up) : nullptr;
        diagonal = matrix.diagonal + here;
        inverse = matrix.inverse + here;
    }

    /// Returns the sum of the neighbours' values times their conductances.
    template <class At>
    SURI_FN auto neighbours(At at) const {
        auto sum = mul_add(at(below[0]), at(centre - 1), at(above[0]) * at(centre + 1));
        sum = mul_add(at(below[1]), at(centre - pitches[1]), mul_add(at(above[1]), at(centre + pitches[1]), sum));
        if (has_z)
            sum = mul_add(at(below[2]), at(centre - pitches[2]), mul_add(at(above[2]), at(centre + pitches[2]), sum));
        return sum;
    }

    template <class At>
    SURI_FN auto product(At at) const {
        return mul_add(at(diagonal), at(centre), -neighbours(at));
    }

    double* centre;
    Vec<3> pitches;
    bool has_z;
    double const* below[3]{};
    double const* above[3]{};
    double const* diagonal = nullptr;
    double const* inverse = nullptr;
};

} // namespace suri::detail::solver
