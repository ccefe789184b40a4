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
    bool is_symmetric; ///< This says that U is the transpose of L to the last bit, so that it need not be read.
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

/// Factorises each column, and counts those in which a pivot has vanished, and those that are not symmetric. It also
/// bounds each column's condition number, which is possible if the diagonal dominates, and sums a high power of those
/// bounds. The sum then stands for the greatest.
struct FactoriseBand : PointKernel {
    enum Sum : std::uint8_t { vanished, asymmetric, conditions };
    static constexpr int sums = 3;
    static constexpr int power = 16;

    /// Holds what the rows so far have shown, with a lane for each column.
    template <class Value>
    struct Findings {
        template <class Sums>
        SURI_FN void report(int lane, Sums& totals) const {
            double bound = least_margin[lane] > 0 ? largest[lane] / least_margin[lane] : __builtin_huge_val();
            for (int so_far = 1; so_far < power; so_far *= 2)
                bound *= bound;
            totals.add(vanished, has_vanished[lane]);
            totals.add(asymmetric, is_asymmetric[lane]);
            totals.add(conditions, bound);
        }

        Value largest = 0;
        Value least_margin = DBL_MAX;
        Value has_vanished = 0;
        Value is_asymmetric = 0;
    };

    struct OneColumn {
        SURI_FN static Pack<double, 1> load(double const* from) { return *from; }
        SURI_FN static void store(double* to, Pack<double, 1> value) { *to = value[0]; }
    };

    template <class Sums>
    SURI_FN void operator()(Vec<3> const& first_point, Sums& totals) const {
        Findings<Pack<double, 1>> findings;
        for (Index place = 0; place < band.length; ++place)
            eliminate(OneColumn{}, dot(first_point, band.pitches), place, findings);
        findings.report(0, totals);
    }

    /// Factorises the row at `place`. `access` loads and stores an entry of each column, from the offset `column` on.
    template <class Columns, class Value>
    SURI_FN void eliminate(Columns access, Index column, Index place, Findings<Value>& findings) const {
        auto const get = [&](Index row, Index by)
                             SURI_ALWAYS_INLINE { return access.load(band.entry(column, row, by)); };
        auto const set = [&](Index by, Value value)
                             SURI_ALWAYS_INLINE { access.store(band.entry(column, place, by), value); };
        Value size = 0;
        for (Index by = -band.width; by <= band.width; ++by)
            size += abs(get(place, by));
        findings.largest = max(findings.largest, size);
        findings.least_margin = min(findings.least_margin, 2 * abs(get(place, 0)) - size);
        for (Index back = lesser(band.width, place); back > 0; --back) {
            Value const given = get(place, -back);
            for (Index by = 1; by <= band.width; ++by)
                set(by - back, get(place, by - back) - given * get(place - back, by));
            Value const lower = given * get(place - back, 0);
            set(-back, lower);
            findings.is_asymmetric = select(lower == get(place - back, back), findings.is_asymmetric, 1);
        }
        Value const pivot = get(place, 0);
        auto const vanishes = abs(pivot) <= 1e-11 * size;
        Value const inverse = select(vanishes, 0, 1 / pivot);
        findings.has_vanished = select(vanishes, 1, findings.has_vanished);
        set(0, inverse);
        for (Index by = 1; by <= band.width; ++by)
            set(by, get(place, by) * inverse);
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

    /// Adding zero makes every zero positive, so the bits do not depend on how the right side was found.
    template <class Value>
    SURI_FN static Value right_side(Value given, double factor) {
        return mul_add(given, factor, 0.0);
    }

    template <class Row>
    SURI_FN void forward(Index j, Index k, Row const& row, Index place) const {
        double* const to = in(z, j, k, place);
        auto const given = [right = in(b, j, k, place), factor = of_b](auto at)
                               SURI_ALWAYS_INLINE { return right_side(at(right), factor); };
        eliminate(j, k, row, place, -1, lesser(band.width, place), to, given);
    }

    template <class Row>
    SURI_FN void backward(Index j, Index k, Row const& row, Index place) const {
        double* const to = in(z, j, k, place);
        with_factor(factor_of(j, k, place, 0), [&](auto inverse) SURI_ALWAYS_INLINE {
            eliminate(j, k, row, place, 1, lesser(band.width, band.length - 1 - place), to,
                      [=](auto at) SURI_ALWAYS_INLINE { return at(inverse) * at(to); });
        });
    }

    /// Sets `to` to `start`, minus the terms of `count` places that lie on one side.
    template <class Row, class Start>
    SURI_FN void eliminate(Index j, Index k, Row const& row, Index place, Index side, Index count, double* to,
                           Start const& start) const {
        auto const subtract = [&](Index by, auto from) SURI_ALWAYS_INLINE {
            double const* const other = in(z, j, k, place + by);
            with_factor(factor_of(j, k, place, by), [&](auto factor) SURI_ALWAYS_INLINE {
                row.assign(to, [=](auto at) SURI_ALWAYS_INLINE { return mul_add(-at(factor), at(other), from(at)); });
            });
        };
        if (count == 0)
            return row.assign(to, start);
        subtract(side, start);
        for (Index by = 2; by <= count; ++by)
            subtract(side * by, [=](auto at) SURI_ALWAYS_INLINE { return at(to); });
    }

    /// Calls `use` with a number if the factor is the same along the row, and otherwise with its pointer.
    template <class Use>
    SURI_FN void with_factor(double const* factor, Use const& use) const {
        if (band.pitches[0] == 0)
            use(*factor);
        else
            use(factor);
    }

    SURI_FN double* in(Array const& array, Index j, Index k, Index place) const {
        return array.row(j, k) + band.index_at(place) * band.along(array.pitches);
    }

    SURI_FN double const* factor_of(Index j, Index k, Index place, Index by) const {
        Index const column = j * band.pitches[1] + k * band.pitches[2];
        bool const mirrors = band.is_symmetric ? by > 0 : is_transposed;
        return mirrors ? band.entry(column, place + by, -by) : band.entry(column, place, by);
    }

    Array z;
    Band band;
    Array b;
    bool is_transposed;
    double of_b = 1; ///< The right side is `b` times this.
};

} // namespace suri::detail::solver
