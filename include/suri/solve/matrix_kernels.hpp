// The kernels that build the matrices of a multigrid hierarchy. Each runs over the storage of the matrix that it sets.
#pragma once

#include <suri/solve/couplings.hpp>
#include <suri/solve/cycle_kernels.hpp>

namespace suri::detail::solver {

/// Below this fraction of a row's coefficients, a sum of them is taken for a rounding error.
inline constexpr double negligible = 1e-13;

/// Sets the finest matrix to the Jacobian, times a sign and the weights. That is exact if the Jacobian has the form of
/// a `Matrix` with no negative entry. Otherwise distant points count towards the nearest neighbours, and negative
/// conductances are raised to zero, as upwinding does.
struct Assemble : PointKernel {
    /// The first sum has 1 for each row whose sign is right, and -1 for each other row. The others count rows.
    enum Sum : std::uint8_t { votes, inexact, isolated, empty, leaking, non_finite };
    static constexpr int sums = 6;

    struct Row {
        SURI_FN void read(double value) {
            mass += scale * value;
            size += magnitude(scale * value);
        }

        SURI_FN void couple(Vec<3> const& offset, double value) {
            Index distance = 0;
            for (int axis = 0; axis < 3; ++axis) {
                if (Index const by = offset[axis]; by != 0 && value != 0 && matrix.cells[axis] > 1) {
                    conductances[axis][by > 0 ? 1 : 0] -= scale * value * static_cast<double>(greater(by, -by));
                    distance += greater(by, -by);
                }
            }
            is_coupled |= distance > 0;
            is_exact &= distance <= 1;
        }

        SURI_FN void leak(int axis, int side, double value) {
            (axis < matrix.dimensions && matrix.is_wall(point, axis, side) ? conductances[axis][side] : mass) -=
                scale * value;
        }

        SURI_FN double without_noise(double value) const { return magnitude(value) > negligible * size ? value : 0; }

        Matrix const& matrix;
        Vec<3> point;
        double scale;
        double conductances[3][2]{};
        double mass = 0;
        double size = 0;
        bool is_coupled = false;
        bool is_exact = true;
    };

    template <class Sums>
    SURI_FN void operator()(Vec<3> const& stored, Sums& totals) const {
        auto const point = matrix.point_at(stored);
        Row row{matrix, point, sign * weights[point]};
        couplings.visit(point, row);
        double const mass = row.without_noise(row.mass);
        bool leaks = mass != 0;
        double given = 0;
        Index const at = matrix[point];
        for (int axis = 0; axis < matrix.dimensions; ++axis) {
            auto& pair = row.conductances[axis];
            for (int side = 0; side < 2; ++side) {
                if (matrix.is_wall(point, axis, side)) {
                    pair[side] = row.without_noise(pair[side]);
                    leaks |= pair[side] != 0;
                }
            }
            given += pair[0] + pair[1];
            double const deficit = greater(0.0, -lesser(pair[0], pair[1]));
            row.is_exact &= deficit == 0;
            for (int side = 0; side < 2; ++side)
                matrix.conductances[axis][side][at] = row.is_coupled ? pair[side] + deficit : 0;
        }
        matrix.mass[at] = row.is_coupled ? greater(mass, 0.0) : 0;
        matrix.pivot[at] = row.is_coupled ? 0 : mass + given != 0 ? mass + given : __builtin_huge_val();
        if (!is_finite(row.size)) {
            totals.add(non_finite, 1);
        } else if (row.is_coupled) {
            totals.add(votes, given > 0 ? 1 : given < 0 ? -1 : 0);
            totals.add(inexact, row.is_exact && mass >= 0 ? 0 : 1);
            totals.add(leaking, leaks ? 1 : 0);
        } else {
            totals.add(isolated, 1);
            totals.add(empty, mass + given == 0 ? 1 : 0);
        }
    }

    Matrix matrix;
    Couplings couplings;
    double sign;
    Weights weights;
};

/// Turns each conductance towards an isolated row into mass, and counts those.
struct Detach : PointKernel {
    static constexpr int sums = 1;

    template <class Sums>
    SURI_FN void operator()(Vec<3> const& stored, Sums& totals) const {
        auto const point = matrix.point_at(stored);
        Index const at = matrix[point];
        for (int axis = 0; axis < matrix.dimensions; ++axis) {
            for (int side = 0; side < 2; ++side) {
                double& conductance = matrix.conductances[axis][side][at];
                if (conductance != 0 && matrix.pivot[matrix[beside(point, axis, side)]] != 0) {
                    matrix.mass[at] += conductance;
                    conductance = 0;
                    totals.add(0, 1);
                }
            }
        }
    }

    Matrix matrix;
};

/// Counts the pairs of points whose conductances differ, both as they are and without the weights. It also sums each
/// axis's share in the diffusivity, which is a conductance times the square of the cell's width.
struct Survey : PointKernel {
    enum Sum : std::uint8_t { asymmetric, asymmetric_unweighted, shares };
    static constexpr int sums = 5;

    SURI_FN static double differ(double a, double b) { return magnitude(a - b) > 1e-11 * greater(a, b) ? 1 : 0; }

    template <class Sums>
    SURI_FN void operator()(Vec<3> const& stored, Sums& totals) const {
        auto const point = matrix.point_at(stored);
        Index const at = matrix[point];
        double diffusivity[3]{};
        for (int axis = 0; axis < matrix.dimensions; ++axis) {
            double strongest = matrix.is_wall(point, axis, 0) ? 0 : matrix.conductances[axis][0][at];
            Index const i = point[axis];
            if (!matrix.is_wall(point, axis, 1)) {
                double const out = matrix.conductances[axis][1][at];
                double const back = matrix.conductances[axis][0][matrix[beside(point, axis, 1)]];
                totals.add(asymmetric, differ(out, back));
                totals.add(asymmetric_unweighted,
                           differ(out * weights.along[axis][i + 1], back * weights.along[axis][i]));
                strongest = greater(strongest, out);
            }
            diffusivity[axis] = strongest * widths.along[axis][i] * widths.along[axis][i];
        }
        if (double const all = diffusivity[0] + diffusivity[1] + diffusivity[2]; all > 0)
            for (int axis = 0; axis < 3; ++axis)
                totals.add(shares + axis, diffusivity[axis] * (1 / all));
    }

    Matrix matrix;
    Weights weights;
    Weights widths;
};

/// Sets the diagonal, after making the matrix symmetric to the last bit if it is to be read so.
struct Complete : PointKernel {
    template <class Sums>
    SURI_FN void operator()(Vec<3> const& stored, Sums& /*totals*/) const {
        auto const point = matrix.point_at(stored);
        Index const at = matrix[point];
        double diagonal = matrix.mass[at];
        for (int axis = 0; axis < matrix.dimensions; ++axis) {
            if (is_symmetric && !matrix.is_wall(point, axis, 1))
                matrix.conductances[axis][1][at] = matrix.conductances[axis][0][matrix[beside(point, axis, 1)]];
            diagonal += matrix.conductances[axis][0][at] + matrix.conductances[axis][1][at];
        }
        matrix.set_diagonal(at, diagonal);
    }

    Matrix matrix;
    bool is_symmetric;
};

/// Sets a coarse matrix. Masses add up, and so do the conductances through a coarse face. The diffusive part of each
/// lies in series with the paths from the two fine cells to the centres of their coarse cells.
struct Coarsen : PointKernel {
    /// A path of high resistance lowers a conductance to no less than this fraction. Otherwise the correction, which is
    /// constant in a coarse cell, would overshoot.
    static constexpr double least_fraction = 0.4;

    template <class Sums>
    SURI_FN void operator()(Vec<3> const& stored, Sums& /*totals*/) const {
        auto const cell = coarse.point_at(stored);
        auto const members = aggregates.members(cell);
        double mass = 0;
        double conductances[3][2]{};
        auto point = members.lo;
        for (point[2] = members.lo[2]; point[2] < members.hi[2]; ++point[2]) {
            for (point[1] = members.lo[1]; point[1] < members.hi[1]; ++point[1]) {
                for (point[0] = members.lo[0]; point[0] < members.hi[0]; ++point[0]) {
                    mass += fine.mass[fine[point]];
                    add<0>(conductances[0], point, members);
                    add<1>(conductances[1], point, members);
                    if (fine.dimensions == 3)
                        add<2>(conductances[2], point, members);
                }
            }
        }
        Index const at = coarse[cell];
        // The coarse matrix may have no z axis, and then keeps what is lost through those walls as mass.
        if (coarse.dimensions < 3)
            mass += conductances[2][0] + conductances[2][1];
        double diagonal = coarse.mass[at] = mass;
        for (int axis = 0; axis < coarse.dimensions; ++axis)
            for (int side = 0; side < 2; ++side)
                diagonal += coarse.conductances[axis][side][at] = conductances[axis][side];
        coarse.set_diagonal(at, diagonal);
    }

    template <int Axis>
    SURI_FN void add(double* to, Vec<3> const& point, Box<3> const& members) const {
        if (fine.periodic[Axis] != 0 && coarse.cells[Axis] == 1)
            return;
        if (point[Axis] == members.lo[Axis])
            to[0] += through<Axis, 0>(point);
        if (point[Axis] + 1 == members.hi[Axis])
            to[1] += through<Axis, 1>(point);
    }

    /// Returns the part of the conductance between a point and its neighbour that is the same both ways.
    template <int Axis, int Side>
    SURI_FN double diffusive(Vec<3> const& point) const {
        return lesser(fine.conductances[Axis][Side][fine[point]],
                      fine.conductances[Axis][1 - Side][fine[beside(point, Axis, Side)]]);
    }

    /// Returns the resistance from a point to the centre of its coarse cell, relative to 1 / `conductance`.
    template <int Axis, int Side>
    SURI_FN double to_centre(Vec<3> const& point, double conductance) const {
        double const fraction = fractions.along[Axis][point[Axis]];
        double const inner = fraction > 0 ? diffusive<Axis, Side>(point) : 0;
        return inner > 0 ? fraction * conductance / inner : 0;
    }

    template <int Axis, int Side>
    SURI_FN double through(Vec<3> const& point) const {
        double const all = fine.conductances[Axis][Side][fine[point]];
        double part = all;
        double resistance = 0;
        if (!fine.is_wall(point, Axis, Side)) {
            part = diffusive<Axis, Side>(point);
            resistance = to_centre<Axis, Side>(beside(point, Axis, Side), part);
        } else if (fractions.along[Axis][point[Axis]] > 0) { // What flows in through a wall flows on within the cell.
            double const onward = fine.conductances[Axis][Side][fine[beside(point, Axis, 1 - Side)]];
            part = greater(0.0, all - (onward - diffusive<Axis, 1 - Side>(point)));
        }
        resistance += to_centre<Axis, 1 - Side>(point, part);
        return all - part + part * greater(1 / (1 + resistance), double{least_fraction});
    }

    Matrix coarse;
    Matrix fine;
    Aggregates aggregates;
    /// A fine cell's centre lies this fraction of the way to its partner from their common centre, or 0 if it has none.
    Weights fractions;
};

} // namespace suri::detail::solver
