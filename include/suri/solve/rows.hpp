// What the solver's kernels work on. There are two forms of kernel, and `sums` says how many sums each adds to.
//
//   kernel(point, sums)    A point kernel works on one point, and calls `sums.add(nth, value)`.
//   kernel(j, k, row)      A row kernel finds its pointers for row (j, k), and hands formulas to `row`:
//
//   row.assign(to, f)      This stores `f(at)` along the row. `f` may read `to`, but not what it changes elsewhere.
//   row.sum(nth, f)        This adds `f(at)` along the row to a sum.
//   row.each(f)            This calls `f(i)` for each index.
//   at(from)               This loads at the present index: a pack on a CPU, and one number on a GPU.
//   at(number)             This gives the same number at every index.
//   at(from, indices)      This loads `from[indices[i]]`.
#pragma once

#include <suri/core/box.hpp>
#include <suri/grid/element.hpp>
#include <suri/simd/pack.hpp>

#include <cfloat>

namespace suri::detail::solver {

SURI_FN double magnitude(double x) {
    return x < 0 ? -x : x;
}

SURI_FN bool is_finite(double x) {
    return magnitude(x) <= DBL_MAX;
}

struct PointKernel {
    static constexpr int sums = 0;
};

struct RowKernel {
    static constexpr int sums = 0;
};

/// Points to doubles in a field that Suri has laid out, where a pack can be loaded at any point.
struct Array {
    SURI_FN double* row(Index j, Index k) const { return data + j * pitches[1] + k * pitches[2]; }
    SURI_FN double& operator[](Vec<3> const& point) const { return data[dot(point, pitches)]; }

    double* data = nullptr;
    Vec<3> pitches{};
};

/// Holds a number that is a quotient of the device's sums, so that it need not go through the host.
struct Factor {
    SURI_FN double operator()() const {
        double const product = top != nullptr ? value * *top : value;
        return bottom == nullptr ? product : *bottom != 0 ? product / *bottom : 0;
    }

    double value = 1;
    double const* top = nullptr;
    double const* bottom = nullptr;
};

/// A point's weight is the product of one entry for each axis.
struct Weights {
    SURI_FN double of_row(Index j, Index k) const { return along[1][j] * along[2][k]; }
    SURI_FN double operator[](Vec<3> const& point) const { return along[0][point[0]] * of_row(point[1], point[2]); }

    double const* along[3]{};
};

struct AtPoint {
    SURI_FN Pack<double, 1> operator()(double same) const { return same; }
    SURI_FN Pack<double, 1> operator()(double const* from) const { return from[i]; }
    SURI_FN Pack<double, 1> operator()(double const* from, Index const* indices) const { return from[indices[i]]; }

    Index i;
};

/// This row has only the index `i`.
template <class Sums>
struct OnePoint {
    static constexpr bool has_packs = false;
    template <class F>
    SURI_FN void assign(double* to, F const& formula) const {
        to[i] = formula(AtPoint{i})[0];
    }

    template <class F>
    SURI_FN void sum(int nth, F const& formula) const {
        sums.add(nth, formula(AtPoint{i})[0]);
    }

    template <class F>
    SURI_FN void each(F const& visit) const {
        visit(i);
    }

    Index i;
    Sums& sums;
};

} // namespace suri::detail::solver
