// The kernels of Krylov methods, and the copies between their vectors and the user's fields.
#pragma once

#include <suri/solve/rows.hpp>

namespace suri::detail::solver {

/// Sets `to` to a x + b y.
struct Combine : RowKernel {
    template <class Row>
    SURI_FN void operator()(Index j, Index k, Row const& row) const {
        double const of_x = a();
        double const of_y = b();
        double const* const xs = x.row(j, k);
        double const* const ys = y.row(j, k);
        row.assign(to.row(j, k), [=](auto at) SURI_ALWAYS_INLINE { return mul_add(at(xs), of_x, at(ys) * of_y); });
    }

    Array to;
    Factor a;
    Array x;
    Factor b;
    Array y;
};

/// Sums the product of x and y, each times the weight.
struct Dot : RowKernel {
    static constexpr int sums = 1;

    template <class Row>
    SURI_FN void operator()(Index j, Index k, Row const& row) const {
        double const* const xs = x.row(j, k);
        double const* const ys = y.row(j, k);
        double const* const along_row = weights.along[0];
        double const of_row = weights.of_row(j, k);
        row.sum(0, [=](auto at) SURI_ALWAYS_INLINE {
            auto const weight = at(along_row) * of_row;
            return (weight * at(xs)) * (weight * at(ys));
        });
    }

    Array x;
    Array y;
    Weights weights;
};

/// Points to a field of any type, which may be a caller's array.
struct Values {
    template <class T>
    SURI_FN T* row(Index j, Index k) const {
        return static_cast<T*>(data) + j * pitches[1] + k * pitches[2];
    }

    void* data = nullptr;
    Vec<3> pitches{};
    ElementType type{};
};

/// Sets `to` to `from` times the factor and the weight, plus `base` if that has data. `base` has the type of `to`.
struct Convert : RowKernel {
    template <class Row>
    SURI_FN void operator()(Index j, Index k, Row const& row) const {
        if (to.type == ElementType::float32)
            convert<float, double>(j, k, row);
        else if (from.type == ElementType::float32)
            convert<double, float>(j, k, row);
        else
            convert<double, double>(j, k, row);
    }

    template <class To, class From, class Row>
    SURI_FN void convert(Index j, Index k, Row const& row) const {
        To* const results = to.row<To>(j, k);
        From const* const given = from.row<From>(j, k);
        double const* const along_row = weights.along[0];
        double const of_row = factor * weights.of_row(j, k);
        if (base.data == nullptr)
            return row.each([=](Index i)
                                SURI_ALWAYS_INLINE { results[i] = static_cast<To>(of_row * along_row[i] * given[i]); });
        To const* const old = base.row<To>(j, k);
        row.each([=](Index i)
                     SURI_ALWAYS_INLINE { results[i] = static_cast<To>(old[i] + of_row * along_row[i] * given[i]); });
    }

    Values to;
    double factor;
    Weights weights;
    Values from;
    Values base;
};

struct CountNonZero : RowKernel {
    static constexpr int sums = 1;

    template <class Row>
    SURI_FN void operator()(Index j, Index k, Row const& row) const {
        Index count = 0;
        if (of.type == ElementType::float32)
            row.each([&, values = of.row<float>(j, k)](Index i)
                         SURI_ALWAYS_INLINE { count += values[i] != 0 ? 1 : 0; });
        else
            row.each([&, values = of.row<double>(j, k)](Index i)
                         SURI_ALWAYS_INLINE { count += values[i] != 0 ? 1 : 0; });
        row.sums.add(0, static_cast<double>(count));
    }

    Values of;
};

struct CountNonFinite : PointKernel {
    static constexpr int sums = 1;

    template <class Sums>
    SURI_FN void operator()(Vec<3> const& point, Sums& totals) const {
        double const value = load_element(of.type, of.data, dot(point, of.pitches));
        totals.add(0, is_finite(value) ? 0 : 1);
    }

    Values of;
};

} // namespace suri::detail::solver
