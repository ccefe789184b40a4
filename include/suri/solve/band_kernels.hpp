// The kernels of a direct solve along one axis: Gaussian elimination in each column, without pivoting.
#pragma once

#include <suri/solve/couplings.hpp>

namespace suri::detail::solver {

/// Holds a banded matrix for each column, and then its factors L D U in the same place, with D inverted. On a periodic
/// axis, the points take turns from the two ends, which makes the matrix banded at twice the width.
struct Band {
    SURI_FN Index index_at(Index place) const {
        return !is_periodic ? place : place % 2 == 0 ? place / 2 : length - 1 - place / 2;
    }

    SURI_FN Index place_of(Index index) const {
        index = is_periodic ? (index % length + length) % length : index;
        return !is_periodic ? index : 2 * index < length ? 2 * index : 2 * (length - 1 - index) + 1;
    }

    /// Choosing member by member keeps a GPU from copying its kernel's arguments to memory.
    SURI_FN Index along(Vec<3> const& v) const { return axis == 0 ? v[0] : axis == 1 ? v[1] : v[2]; }

    /// Returns an entry of the row at `place`, `by` places from the diagonal, for the column at this offset.
    SURI_FN double* entry(Index column, Index place, Index by) const {
        return diagonals[width + by].data + column + index_at(place) * along(pitches);
    }

    Array const* diagonals;
    Vec<3> pitches; ///< These are zero along the axes where all columns are alike.
    Index length;
    Index width;
    int axis;
    bool is_periodic;
};

/// Sets a band to minus the Jacobian, and counts the rows that are not finite or do not fit. A row may reach round a
/// periodic axis to the other end of a region that covers only a part of it.
struct AssembleBand : PointKernel {
    enum Sum : std::uint8_t { non_finite, inexact };
    static constexpr int sums = 2;

    struct Row {
        SURI_FN void read(double value) { is_sound &= is_finite(value); }
        SURI_FN void leak(int /*axis*/, int /*side*/, double /*value*/) const {}

        SURI_FN void couple(Vec<3> const& offset, double value) {
            Index const by = band.length == 1 ? 0 : band.place_of(index + offset[band.axis]) - place;
            if (greater(by, -by) <= band.width)
                *band.entry(column, place, by) -= value;
            else
                fits &= value == 0;
        }

        Band const& band;
        Index column;
        Index index;
        Index place;
        bool is_sound = true;
        bool fits = true;
    };

    template <class Sums>
    SURI_FN void operator()(Vec<3> const& point, Sums& totals) const {
        Index const index = point[band.axis];
        Row row{band, dot(point, band.pitches) - index * band.pitches[band.axis], index, band.place_of(index)};
        for (Index by = -band.width; by <= band.width; ++by)
            *band.entry(row.column, row.place, by) = 0;
        couplings.visit(point, row);
        totals.add(non_finite, row.is_sound ? 0 : 1);
        totals.add(inexact, row.fits ? 0 : 1);
    }

    Band band;
    Couplings couplings;
};

/// Factorises each column, and counts the pivots that have vanished. It also bounds each column's condition number,
/// which is possible if the diagonal dominates, and sums a high power of those bounds. The sum then stands for the
/// greatest.
struct FactoriseBand : PointKernel {
    enum Sum : std::uint8_t { vanished, conditions };
    static constexpr int sums = 2;
    static constexpr int power = 16;

    template <class Sums>
    SURI_FN void operator()(Vec<3> const& first_point, Sums& totals) const {
        Index const column = dot(first_point, band.pitches);
        double largest = 0;
        double least_margin = DBL_MAX;
        for (Index place = 0; place < band.length; ++place) {
            double size = 0;
            for (Index by = -band.width; by <= band.width; ++by)
                size += magnitude(*band.entry(column, place, by));
            largest = greater(largest, size);
            least_margin = lesser(least_margin, 2 * magnitude(*band.entry(column, place, 0)) - size);
            for (Index back = lesser(band.width, place); back > 0; --back) {
                double& lower = *band.entry(column, place, -back);
                for (Index by = 1; by <= band.width; ++by)
                    *band.entry(column, place, by - back) -= lower * *band.entry(column, place - back, by);
                lower *= *band.entry(column, place - back, 0);
            }
            double& pivot = *band.entry(column, place, 0);
            bool const has_vanished = magnitude(pivot) <= 1e-11 * size;
            totals.add(vanished, has_vanished ? 1 : 0);
            pivot = has_vanished ? 0 : 1 / pivot;
            for (Index by = 1; by <= band.width; ++by)
                *band.entry(column, place, by) *= pivot;
        }
        double bound = least_margin > 0 ? largest / least_margin : __builtin_huge_val();
        for (int so_far = 1; so_far < power; so_far *= 2)
            bound *= bound;
        totals.add(conditions, bound);
    }

    Band band;
};

/// Solves the columns that stand on a row. If the band runs along x, the row must have only the index 0.
struct Substitute : RowKernel {
    template <class Row>
    SURI_FN void operator()(Index j, Index k, Row const& row) const {
        for (Index place = 0; place < band.length; ++place)
            forward(j, k, row, place);
        for (Index place = band.length - 1; place >= 0; --place)
            backward(j, k, row, place);
    }

    template <class Row>
    SURI_FN void forward(Index j, Index k, Row const& row, Index place) const {
        double* const to = in(z, j, k, place);
        double const* const right = in(b, j, k, place);
        if (place == 0 || band.width == 0)
            row.assign(to, [=](auto at) SURI_ALWAYS_INLINE { return at(right); });
        for (Index by = 1; by <= lesser(band.width, place); ++by)
            eliminate(row, to, by == 1 ? right : to, nullptr, factor_of(j, k, place, -by), in(z, j, k, place - by));
    }

    template <class Row>
    SURI_FN void backward(Index j, Index k, Row const& row, Index place) const {
        double* const to = in(z, j, k, place);
        double const* const inverse = factor_of(j, k, place, 0);
        Index const later = lesser(band.width, band.length - 1 - place);
        if (later == 0)
            row.assign(to, [=, is_same = band.pitches[0] == 0](auto at)
                               SURI_ALWAYS_INLINE { return at(to) * (is_same ? at(*inverse) : at(inverse)); });
        for (Index by = 1; by <= later; ++by)
            eliminate(row, to, to, by == 1 ? inverse : nullptr, factor_of(j, k, place, by), in(z, j, k, place + by));
    }

    /// Sets `to` to `from`, times `scale` unless that is null, minus `factor` times `other`.
    template <class Row>
    SURI_FN void eliminate(Row const& row, double* to, double const* from, double const* scale, double const* factor,
                           double const* other) const {
        auto const with = [&](auto of_from, auto of_other) SURI_ALWAYS_INLINE {
            row.assign(to, [=](auto at) SURI_ALWAYS_INLINE {
                return mul_add(-at(of_other), at(other), at(of_from) * at(from));
            });
        };
        if (band.pitches[0] == 0)
            with(scale != nullptr ? *scale : 1.0, *factor);
        else if (scale != nullptr)
            with(scale, factor);
        else
            with(1.0, factor);
    }

    SURI_FN double* in(Array const& array, Index j, Index k, Index place) const {
        return array.row(j, k) + band.index_at(place) * band.along(array.pitches);
    }

    SURI_FN double const* factor_of(Index j, Index k, Index place, Index by) const {
        Index const column = j * band.pitches[1] + k * band.pitches[2];
        return is_transposed ? band.entry(column, place + by, -by) : band.entry(column, place, by);
    }

    Array z;
    Band band;
    Array b;
    bool is_transposed;
};

} // namespace suri::detail::solver
