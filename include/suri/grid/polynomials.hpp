// The weights of polynomials through points that lie anywhere. Stretched axes, walls of high order and WENO take their
// coefficients from here.
#pragma once

namespace suri::detail {

/// Holds up to 16 coordinates, or a weight for each.
struct Abscissas {
    constexpr void add(double value) { values[count++] = value; }
    constexpr double operator[](int nth) const { return values[nth]; }

    constexpr Abscissas part(int first, int size) const {
        Abscissas some;
        for (int nth = first; nth < first + size; ++nth)
            some.add(values[nth]);
        return some;
    }

    double values[16]{};
    int count = 0;
};

/// Returns the weights that give the value at `x`, or the first or second derivative there, of the polynomial through
/// the points.
constexpr Abscissas lagrange_weights(Abscissas const& points, double x, int derivative) {
    Abscissas weights;
    for (int own = 0; own < points.count; ++own) {
        double taylor[3] = {1, 0, 0};
        for (int other = 0; other < points.count; ++other)
            for (int power = 2; power >= 0 && other != own; --power)
                taylor[power] = (taylor[power] * (x - points[other]) + (power > 0 ? taylor[power - 1] : 0)) /
                                (points[own] - points[other]);
        weights.add(derivative == 2 ? 2 * taylor[2] : taylor[derivative]);
    }
    return weights;
}

/// Finds the value at `x` of the polynomial that has given means between the `edges`. That value is the mean of cell
/// `own`, plus the result's weights times the jumps from each cell's mean to the next.
constexpr Abscissas reconstruction_weights(Abscissas const& edges, int own, double x) {
    // The polynomial is the derivative of the one through the cumulative sums.
    auto const slopes = lagrange_weights(edges, x, 1);
    Abscissas weights;
    double above = -slopes[0];
    double below = 0;
    for (int cell = 0; cell + 2 < edges.count; ++cell) {
        below += above * (edges[cell + 1] - edges[cell]);
        above -= slopes[cell + 1];
        weights.add((cell < own ? 0 : 1) - below);
    }
    return weights;
}

/// Returns the coefficients of a WENO scheme with `r` candidates, for the high edge of the middle one of `2r - 1`
/// cells. Each candidate has `r` of them: its `reconstruction_weights`, and then its share in the optimal mixture.
constexpr Abscissas weno_coefficients(Abscissas const& edges, int r) {
    auto rest = reconstruction_weights(edges, r - 1, edges[r]);
    Abscissas all;
    double unshared = 1;
    for (int first = 0; first < r; ++first) {
        auto const own = reconstruction_weights(edges.part(first, r + 1), r - 1 - first, edges[r]);
        // No later candidate uses the jump at which this one begins.
        double const share = first + 1 < r ? rest[first] / own[0] : unshared;
        for (int jump = 0; jump < own.count; ++jump) {
            all.add(own[jump]);
            rest.values[first + jump] -= share * own[jump];
        }
        all.add(share);
        unshared -= share;
    }
    return all;
}

} // namespace suri::detail
