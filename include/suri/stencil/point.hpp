// Evaluating a stencil on memory: what the CPU and GPU sweeps share.
#pragma once

#include <suri/stencil/binding.hpp>

namespace suri::detail {

/// `W` neighbouring points of a row, or fewer unless it is `Full`. Results wait here until the stencil has returned,
/// so that its reads see old values, and the compiler knows that no store comes between them.
template <class S, int W, bool Full>
class Point : public PackArithmetic<typename S::Precision, W> {
    using T = typename S::Precision;

    template <int A>
    using Element = typename S::template Element<A>;

public:
    static constexpr int rank = S::rank;

    /// `ahead` moves the point along the last axis. Kept apart from the position, it lets the points of an unrolled
    /// loop compute equal addresses in equal ways, and so share their loads.
    SURI_FN Point(Binding<S> const& binding, Index x, Index y, Index z, int count = W, int ahead = 0)
        : binding_(binding), x_(x), y_(y), z_(z), count_(count), ahead_(ahead) {
        S::call(*this, typename S::Arguments{});
    }

    template <int A>
    SURI_FN Pack<T, W> read(int x, int y, int z) const {
        auto const* const from = static_cast<Element<A> const*>(binding_.inputs[A]) + offset<A>(x, y, z);
        if constexpr (Full)
            return Pack<T, W>(Pack<Element<A>, W>::load(from));
        else
            return Pack<T, W>(Pack<Element<A>, W>::load(from, count_));
    }

    template <int A>
    SURI_FN void write(Pack<T, W> lanes) {
        results_[A] = lanes;
    }

    template <int A>
    SURI_FN T number() const {
        return binding_.numbers[A];
    }

    template <int Axis, int Power>
    SURI_FN T inverse_spacing() const {
        return binding_.inverse_spacing[Power - 1][Axis];
    }

    /// Stores all lanes of all results. Those of the arguments in `Streamed` bypass the caches.
    template <ArgumentSet Streamed, int... A>
    SURI_FN void store_all(std::integer_sequence<int, A...>) const {
        (store_whole<A, contains(Streamed, A)>(), ...);
    }

    /// Stores the lanes that lie in each result's region.
    template <int... A>
    SURI_FN void store_in_regions(std::integer_sequence<int, A...>) const {
        (store_in_region<A>(), ...);
    }

private:
    template <int A>
    SURI_FN Index offset(int x = 0, int y = 0, int z = 0) const {
        return binding_.template offset<A>(x_, y_, z_) + binding_.template offset<A>(x, y + ahead(1), z + ahead(2));
    }

    SURI_FN int ahead(int axis) const { return axis == rank - 1 ? ahead_ : 0; }

    template <int A, bool Streamed>
    SURI_FN void store_whole() const {
        if constexpr (contains(Binding<S>::written, A)) {
            auto* const to = static_cast<Element<A>*>(binding_.outputs[A]) + offset<A>();
            if constexpr (Streamed)
                stream(to, Pack<Element<A>, W>(results_[A]));
            else
                Pack<Element<A>, W>(results_[A]).store(to);
        }
    }

    template <int A>
    SURI_FN void store_in_region() const {
        if constexpr (contains(Binding<S>::written, A)) {
            auto const& [lo, hi] = binding_.regions[A];
            Index const y = y_ + ahead(1);
            Index const z = z_ + ahead(2);
            if (y < lo[1] || y >= hi[1] || z < lo[2] || z >= hi[2] || x_ + count_ <= lo[0] || x_ >= hi[0])
                return;
            auto* const to = static_cast<Element<A>*>(binding_.outputs[A]) + offset<A>();
            if constexpr (W == 1)
                Pack<Element<A>, W>(results_[A]).store(to);
            else
                Pack<Element<A>, W>(results_[A])
                    .store(to, static_cast<int>(greater(lo[0] - x_, 0)), static_cast<int>(lesser(hi[0] - x_, count_)));
        }
    }

    Binding<S> const& binding_;
    Index x_;
    Index y_;
    Index z_;
    int count_;
    int ahead_;
    Pack<T, W> results_[Binding<S>::size];
};

/// Computes whole packs in `Layers` successive layers of the last axis, and only then stores them, so that what they
/// read in common is loaded once.
template <class S, int W, int Layers, ArgumentSet Streamed = 0, int Ahead = 0>
SURI_FN void compute_layers(Binding<S> const& binding, Index x, Index y, Index z) {
    Point<S, W, true> point(binding, x, y, z, W, Ahead);
    if constexpr (Ahead + 1 < Layers)
        compute_layers<S, W, Layers, Streamed, Ahead + 1>(binding, x, y, z);
    point.template store_all<Streamed>(typename S::Arguments{});
}

} // namespace suri::detail
