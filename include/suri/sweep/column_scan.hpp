// Goes along the columns of a box, and keeps a running sum or extreme for each. A column is always taken in order, also
// from rank to rank, so no result depends on the split.
#pragma once

#include <suri/analysis/parameter.hpp>
#include <suri/core/box.hpp>
#include <suri/grid/element.hpp>
#include <suri/grid/grid_state.hpp>
#include <suri/runtime/launch.hpp>

namespace suri::detail {

/// Refers to numbers in a device's memory. `data` is the address of point (0, 0, 0).
struct ScanArray {
    void* data = nullptr;
    ElementType type = ElementType::float64;
    Vec<3> pitches{};
    Index lo = 0; ///< Along the scan's axis, only the indices from `lo` below `hi` are used.
    Index hi = 0;
};

struct ColumnScan {
    SURI_FN Index length() const { return box.hi[axis] - box.lo[axis]; }
    SURI_FN Index index(Index nth) const { return descends ? box.hi[axis] - 1 - nth : box.lo[axis] + nth; }

    SURI_FN double first_total(Index carry_at) const {
        return continues                ? totals[carry_at]
               : kind == Reduction::sum ? 0
               : kind == Reduction::min ? __builtin_huge_val()
                                        : -__builtin_huge_val();
    }

    SURI_FN double joined(double total, double value, Index i) const {
        if (kind == Reduction::sum)
            return total + (weights == nullptr
                                ? value
                                : rounded_product(Pack<double, 1>(value), Pack<double, 1>(weights[i]))[0]);
        return value != value || (kind == Reduction::min ? value < total : value > total) ? value : total;
    }

    SURI_FN void store(Index at, double total) const {
        if (to.type == ElementType::float32)
            static_cast<float*>(to.data)[at] = static_cast<float>(total / divisor);
        else
            static_cast<double*>(to.data)[at] = total / divisor;
    }

    /// Scans the column through `at`, whose index along the axis is zero.
    SURI_FN void scan(Vec<3> const& at) const {
        Vec<3> const along(axis == 0 ? 1 : 0, axis == 1 ? 1 : 0, axis == 2 ? 1 : 0);
        Index const lo = dot(box.lo, along);
        Index const hi = dot(box.hi, along);
        double total = first_total(dot(at, total_pitches));
        for (Index nth = 0; nth < hi - lo; ++nth) {
            Index const i = descends ? hi - 1 - nth : lo + nth;
            double const before = total;
            if (i >= from.lo && i < from.hi)
                total = joined(total, load_element(from.type, from.data, dot(at + along * i, from.pitches)), i);
            if (i >= to.lo && i < to.hi)
                store(dot(at + along * i, to.pitches), excludes_own ? before : total);
        }
        totals[dot(at, total_pitches)] = total;
    }

    template <Accelerator A>
    SURI_FN void operator()(A const& acc, Box<3> const& starts) const {
        for (Index const number : elements(acc, product(starts.extents())))
            scan(starts.lo + unflatten(number, starts.extents()));
    }

    Box<3> box;
    int axis;
    bool descends = false;
    bool excludes_own = false; ///< A result then leaves out the value that has the same index.
    bool continues = false;    ///< The totals then begin with those of another rank.
    Reduction kind = Reduction::sum;
    ScanArray from{};
    ScanArray to{};
    double const* weights = nullptr; ///< A sum multiplies each value by the weight of its index.
    double divisor = 1;
    double* totals = nullptr; ///< This is the address of the total of the column through (0, 0, 0).
    Vec<3> total_pitches{};
};

using ScanLaunch = void (*)(GridState const&, ColumnScan const&, Box<3> const& starts);

/// Returns null on a CPU, whose scan is compiled with the library.
template <Backend Acc>
ScanLaunch scan_launch_of() {
    if constexpr (Acc::shape == Shape::gpu)
        return [](GridState const& grid, ColumnScan const& scan, Box<3> const& starts) {
            launch(queue_of<Acc>(grid), product(starts.extents()), scan, starts);
        };
    else
        return nullptr;
}

} // namespace suri::detail
