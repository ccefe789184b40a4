// The kernels that apply a matrix, and those of a multigrid cycle.
#pragma once

#include <suri/solve/matrix.hpp>

namespace suri::detail::solver {

struct Multiply : RowKernel {
    template <class Row>
    SURI_FN void operator()(Index j, Index k, Row const& row) const {
        with_row<Row>(matrix, reading, from, j, k, [&](auto in) SURI_ALWAYS_INLINE {
            row.assign(to.row(j, k), [=](auto at) SURI_ALWAYS_INLINE { return in.product(at); });
        });
    }

    Array to;
    Matrix matrix;
    Reading reading;
    Array from;
};

/// A point's colour is the sum of one entry for each axis, modulo `count`. No two neighbours have the same colour.
struct Colours {
    double const* along[3];
    int count;
};

/// Solves the equations of the points of one colour for those points, which is a part of a Gauss-Seidel sweep.
struct Relax : RowKernel {
    template <class Value>
    SURI_FN static Value relaxed(Value old, Value inverse, Value right_and_neighbours, double weight) {
        return mul_add(mul_add(inverse, right_and_neighbours, -old), weight, old);
    }

    template <class Row>
    SURI_FN void operator()(Index j, Index k, Row const& row) const {
        double const* const right = b.row(j, k);
        double const* const own = colours.along[0];
        double const wanted = wanted_along_x(j, k);
        double const weight = over_relaxation;
        if (starts_from_zero) {
            double const* const inverse = matrix.inverse + matrix.row(j, k);
            double* const to = z.row(j, k);
            return row.assign(to, [=](auto at) SURI_ALWAYS_INLINE {
                return select(at(own) == wanted, weight * at(inverse) * at(right), 0);
            });
        }
        with_row<Row>(matrix, reading, z, j, k, [&](auto in) SURI_ALWAYS_INLINE {
            row.assign(in.centre, [=](auto at) SURI_ALWAYS_INLINE {
                auto const old = at(in.centre);
                return select(at(own) == wanted, relaxed(old, at(in.inverse), at(right) + in.neighbours(at), weight),
                              old);
            });
        });
    }

    /// Returns the entry along x that gives a point of this row the pass's colour.
    SURI_FN double wanted_along_x(Index j, Index k) const {
        int rest = colour - static_cast<int>(colours.along[1][j] + colours.along[2][k]);
        rest += rest < 0 ? colours.count : 0;
        return rest + (rest < 0 ? colours.count : 0);
    }

    Array z;
    Matrix matrix;
    Reading reading;
    Array b;
    Colours colours;
    int colour;
    double over_relaxation;
    bool starts_from_zero;
};

/// A coarse cell joins one or two fine cells along each axis. Along a periodic axis, these tables go on past its ends.
struct Aggregates {
    SURI_FN Box<3> members(Vec<3> const& cell) const {
        return {{first[0][cell[0]], first[1][cell[1]], first[2][cell[2]]},
                {first[0][cell[0] + 1], first[1][cell[1] + 1], first[2][cell[2] + 1]}};
    }

    Index const* first[3];  ///< This is each coarse cell's first fine cell.
    Index const* parent[3]; ///< This is each fine cell's coarse cell.
};

/// Sums the residuals of each coarse cell's members. A CPU has a faster form, which goes along the fine rows.
struct Restrict : PointKernel {
    template <class In, class At>
    SURI_FN static auto residual(In const& in, double const* right, At at) {
        return select(at(in.diagonal) != 0, at(right) - in.product(at), 0);
    }

    template <class Sums>
    SURI_FN void operator()(Vec<3> const& cell, Sums& /*totals*/) const {
        auto const members = aggregates.members(cell);
        double sum = 0;
        for (Index k = members.lo[2]; k < members.hi[2]; ++k)
            for (Index j = members.lo[1]; j < members.hi[1]; ++j)
                for (Index i = members.lo[0]; i < members.hi[0]; ++i)
                    sum += residual(row_of(matrix, reading, z, j, k), b.row(j, k), AtPoint{i})[0];
        coarse[cell] = sum;
    }

    Array coarse;
    Aggregates aggregates;
    Matrix matrix;
    Reading reading;
    Array z;
    Array b;
    Box<3> cells; ///< These are this rank's coarse cells.
};

/// Adds each coarse cell's correction to its active members.
struct Prolong : RowKernel {
    template <class Row>
    SURI_FN void operator()(Index j, Index k, Row const& row) const {
        double* const fine = z.row(j, k);
        double const* const from = coarse.row(aggregates.parent[1][j], aggregates.parent[2][k]);
        double const* const inverse = matrix.inverse + matrix.row(j, k);
        Index const* const parent = aggregates.parent[0];
        row.assign(fine, [=](auto at)
                             SURI_ALWAYS_INLINE { return select(at(inverse) != 0, at(fine) + at(from, parent), 0); });
    }

    Array z;
    Matrix matrix;
    Aggregates aggregates;
    Array coarse;
};

/// Solves the rows that are coupled to no other point. A row of zeros gets `of_empty_rows` times its right side.
struct SolveIsolated : RowKernel {
    template <class Row>
    SURI_FN void operator()(Index j, Index k, Row const& row) const {
        double* const to = z.row(j, k);
        double const* const right = b.row(j, k);
        double const* const pivot = matrix.pivot + matrix.row(j, k);
        double const of_empty = of_empty_rows;
        row.assign(to, [=](auto at) SURI_ALWAYS_INLINE {
            return select(at(pivot) == 0, at(to),
                          select(at(pivot) > DBL_MAX, of_empty * at(right), at(right) / at(pivot)));
        });
    }

    Array z;
    Matrix matrix;
    Array b;
    double of_empty_rows;
};

/// Adds the factor times the weight at the active points. The others either keep their values, or are cleared.
struct ShiftActive : RowKernel {
    template <class Row>
    SURI_FN void operator()(Index j, Index k, Row const& row) const {
        double* const to = z.row(j, k);
        double const* const inverse = matrix.inverse + matrix.row(j, k);
        double const* const along_row = weights.along[0];
        double const of_row = factor() * weights.of_row(j, k);
        double const of_others = keeps_others ? 1 : 0;
        row.assign(to, [=](auto at) SURI_ALWAYS_INLINE {
            return select(at(inverse) != 0, mul_add(at(along_row), of_row, at(to)), of_others * at(to));
        });
    }

    Array z;
    Matrix matrix;
    Factor factor;
    Weights weights;
    bool keeps_others;
};

/// Sets a vector to numbers between -1 and 1 that have no pattern, and to zero in the isolated rows.
struct Scramble : PointKernel {
    template <class Sums>
    SURI_FN void operator()(Vec<3> const& point, Sums& /*totals*/) const {
        auto bits =
            static_cast<std::uint64_t>(point[0] + matrix.cells[0] * (point[1] + matrix.cells[1] * point[2])) * 4 + seed;
        for (int round = 0; round < 3; ++round)
            bits = (bits ^ bits >> 31U) * 0x9e37'79b9'7f4a'7c15;
        z[point] = matrix.pivot[matrix[point]] != 0 ? 0 : static_cast<double>(bits >> 40U) * 0x1p-23 - 1;
    }

    Array z;
    Matrix matrix;
    std::uint64_t seed;
};

/// Sums the weight over the active points, times `z` if that has data.
struct SumActive : RowKernel {
    static constexpr int sums = 1;

    template <class Row>
    SURI_FN void operator()(Index j, Index k, Row const& row) const {
        double const* const inverse = matrix.inverse + matrix.row(j, k);
        double const* const along_row = weights.along[0];
        double const* const values = z.data != nullptr ? z.row(j, k) : nullptr;
        double const of_row = weights.of_row(j, k);
        row.sum(0, [=](auto at) SURI_ALWAYS_INLINE {
            auto const weight = at(along_row) * of_row;
            return select(at(inverse) != 0, values != nullptr ? weight * at(values) : weight, 0);
        });
    }

    Array z;
    Matrix matrix;
    Weights weights;
};

} // namespace suri::detail::solver
