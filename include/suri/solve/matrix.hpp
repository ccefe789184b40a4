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

    SURI_FN bool is_table() const { return pitches[0] == 0; }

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
    Vec<3> pitches; ///< These are zero unless every row is stored.
    Vec<3> cells;
    Vec<3> periodic;
    int dimensions;
    /// This says that all conductances of a row, other than those to the x walls, equal the ones at its index 1.
    bool has_uniform_rows;
};

SURI_FN Vec<3> beside(Vec<3> point, int axis, int side) {
    point[axis] += 2 * side - 1;
    return point;
}

/// Says how a kernel reads a matrix. The conductance to a neighbour is either the point's own, or that neighbour's back
/// to the point. So a symmetric matrix is read from half of its arrays, and the transpose needs no arrays of its own.
enum class Reading : std::uint8_t { plain, symmetric, transposed };

/// Holds one row of a matrix and of a vector. A `Conductance` is a pointer, or a number if it is the same along the
/// row.
template <class Conductance>
struct MatrixRow {
    /// Returns the sum of the neighbours' values times their conductances.
    template <class At, class Value>
    SURI_FN Value neighbours(At at, Value const (&low)[3], Value const (&high)[3]) const {
        auto sum = mul_add(at(below[0]), low[0], at(above[0]) * high[0]);
        sum = mul_add(at(below[1]), low[1], mul_add(at(above[1]), high[1], sum));
        if (has_z)
            sum = mul_add(at(below[2]), low[2], mul_add(at(above[2]), high[2], sum));
        return sum;
    }

    template <class At>
    SURI_FN auto neighbours(At at) const {
        using Value = decltype(at(centre));
        Index const plane = has_z ? pitches[2] : 0;
        Value low[] = {at(centre - 1), at(centre - pitches[1]), at(centre - plane)};
        Value high[] = {at(centre + 1), at(centre + pitches[1]), at(centre + plane)};
        return neighbours(at, low, high);
    }

    template <class At>
    SURI_FN auto product(At at) const {
        return mul_add(at(diagonal), at(centre), -neighbours(at));
    }

    double* centre;
    Vec<3> pitches;
    bool has_z;
    double const* diagonal;
    double const* inverse;
    Conductance below[3];
    Conductance above[3];
};

SURI_FN MatrixRow<double const*> row_of(Matrix const& matrix, Reading reading, Array const& z, Index j, Index k) {
    Index const here = matrix.row(j, k);
    Index const down = reading == Reading::transposed ? 1 : 0;
    Index const up = reading == Reading::plain ? 0 : 1;
    bool const has_z = matrix.dimensions == 3;
    auto const of = [&](int axis, bool is_high) SURI_ALWAYS_INLINE {
        return is_high ? matrix.conductances[axis][1] : matrix.conductances[axis][0];
    };
    return {z.row(j, k),
            z.pitches,
            has_z,
            matrix.diagonal + here,
            matrix.inverse + here,
            {of(0, down != 0) + here - down, of(1, down != 0) + matrix.row(j - down, k),
             has_z ? of(2, down != 0) + matrix.row(j, k - down) : nullptr},
            {of(0, up == 0) + here + up, of(1, up == 0) + matrix.row(j + up, k),
             has_z ? of(2, up == 0) + matrix.row(j, k + up) : nullptr}};
}

/// The row's matrix must have uniform rows.
SURI_FN MatrixRow<double> uniform(MatrixRow<double const*> const& in) {
    return {in.centre,
            in.pitches,
            in.has_z,
            in.diagonal,
            in.inverse,
            {in.below[0][1], in.below[1][1], in.has_z ? in.below[2][1] : 0},
            {in.above[0][1], in.above[1][1], in.has_z ? in.above[2][1] : 0}};
}

/// Calls `use` with a row of the matrix. On a CPU, conductances that are the same along the row then stay in registers.
template <class Row, class Use>
SURI_FN void with_row(Matrix const& matrix, Reading reading, Array const& z, Index j, Index k, Use const& use) {
    auto const in = row_of(matrix, reading, z, j, k);
    if constexpr (Row::has_packs)
        if (matrix.has_uniform_rows)
            return use(uniform(in));
    use(in);
}

} // namespace suri::detail::solver
