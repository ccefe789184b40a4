// The weighted sums that restriction and prolongation consist of.
#pragma once

#include <suri/run/kernels.hpp>

namespace suri::detail::transfer {

/// Along one axis, a point of the target is a weighted sum of `count` points of the source, from `first` on.
struct Weights {
    /// A coarse point's volume overlaps those of at most five fine points. With six, this struct fills a cache line.
    static constexpr int capacity = 6;

    Index first = 0;
    Index count = 0;
    double of[capacity]{};
};

/// Says where a source or a target lies. `data` is the address of point (0, 0, 0).
struct Numbers {
    void* data;
    ElementType type;
    Vec<3> pitches;
};

/// Leaves the compiler no choice of whether to fuse, so a point has the same bits wherever it falls in a loop.
SURI_FN double plus_product(double sum, double weight, double value) {
    if constexpr (has_fma)
        return __builtin_fma(weight, value, sum);
    else
        return sum + weight * value;
}

/// Sums over z and y first and over x last, which lets a CPU combine entire rows.
struct WeightedSums {
    SURI_FN Weights const& along(int axis, Index i) const { return tables[axis][i - corner[axis]]; }

    template <class T>
    SURI_FN void store(T& target, double sum) const {
        target = static_cast<T>(adds ? target + sum : sum);
    }

    template <Accelerator A>
    SURI_FN void operator()(A const& acc, Box<3> const& box) const {
        for (auto const offset : elements(acc, box.extents())) {
            auto const at = box.lo + offset;
            auto const& x = along(0, at[0]);
            auto const& y = along(1, at[1]);
            auto const& z = along(2, at[2]);
            double sum = 0;
            for (Index i = 0; i < x.count; ++i) {
                double across = 0;
                for (Index k = 0; k < z.count; ++k) {
                    for (Index j = 0; j < y.count; ++j) {
                        Index const read = dot(Vec<3>(x.first + i, y.first + j, z.first + k), from.pitches);
                        across = plus_product(across, z.of[k] * y.of[j], load_element(from.type, from.data, read));
                    }
                }
                sum = plus_product(sum, x.of[i], across);
            }
            if (to.type == ElementType::float32)
                store(static_cast<float*>(to.data)[dot(at, to.pitches)], sum);
            else
                store(static_cast<double*>(to.data)[dot(at, to.pitches)], sum);
        }
    }

    Numbers to;
    Numbers from;
    Weights const* tables[3];
    Vec<3> corner; ///< The tables begin at this point of the target.
    bool adds;
};

using SumsLaunch = void (*)(GridState const&, WeightedSums const&, Box<3> const&);

/// Returns null on a CPU, whose loops are compiled with the library.
template <Backend Acc>
SumsLaunch sums_launch_of() {
    if constexpr (Acc::shape == Shape::gpu)
        return [](GridState const& grid, WeightedSums const& sums, Box<3> const& box) {
            launch(queue_of<Acc>(grid), box.extents(), sums, box);
        };
    else
        return nullptr;
}

} // namespace suri::detail::transfer
