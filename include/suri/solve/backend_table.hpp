// Compiles the solver's kernels for a GPU, in the user's file. A CPU's kernels are compiled once, in the library.
#pragma once

#include <suri/autodiff/backend_table.hpp>
#include <suri/solve/band_kernels.hpp>
#include <suri/solve/matrix_kernels.hpp>
#include <suri/solve/vector_kernels.hpp>

namespace suri::detail::solver {

using AllKernels = mp::mp_list<Combine, Dot, Convert, CountNonZero, CountNonFinite, Multiply, Relax, Restrict, Prolong,
                               SolveIsolated, ShiftActive, SumActive, Scramble, Assemble, Detach, Survey, Complete,
                               Coarsen, AssembleBand, FactoriseBand, Substitute>;

template <class K>
concept SolverKernel = mp::mp_contains<AllKernels, K>::value;

struct BackendTable : autodiff::BackendTable {
    /// Only a GPU has these. They go in the order of `AllKernels`, and take a kernel of that type.
    void (*launches[mp::mp_size<AllKernels>::value])(GridState const&, void const* kernel, Box<3> const&){};
};

/// Holds a GPU thread's share of a kernel's sums.
template <class A, int Count>
class ThreadSums {
public:
    SURI_FN ThreadSums(A const& acc, Superaccumulator* accumulators) : acc_(acc), accumulators_(accumulators) {}

    SURI_FN void add(int nth, double value) { parts_[nth].add(acc_, accumulator(nth), value); }

    SURI_FN void finish() {
        if constexpr (Count > 0)
            for (int nth = 0; nth < Count; ++nth)
                parts_[nth].finish(acc_, accumulator(nth));
    }

private:
    SURI_FN Superaccumulator* accumulator(Index nth) const {
        auto const block = index<Grid, Blocks>(acc_);
        return accumulators_ + nth * accumulator_copies + (block[0] + 8 * block[1] + block[2]) % accumulator_copies;
    }

    A const& acc_;
    Superaccumulator* accumulators_;
    ThreadSum<A> parts_[Count > 0 ? std::size_t{Count} : 1];
};

struct AtEachPoint {
    template <Accelerator A, SolverKernel K>
    SURI_FN void operator()(A const& acc, K const& kernel, Box<3> const& box, Superaccumulator* accumulators) const {
        using Sums = ThreadSums<A, K::sums>;
        Sums sums(acc, accumulators);
        for (auto const offset : elements(acc, box.extents())) {
            auto const point = box.lo + offset;
            if constexpr (std::derived_from<K, RowKernel>)
                kernel(point[1], point[2], OnePoint<Sums>{point[0], sums});
            else
                kernel(point, sums);
        }
        sums.finish();
    }
};

/// Divides a box among a GPU's threads. A thread that has sums takes several points, since ending them is costly.
WorkDiv<3> divide_box(GridState const& grid, Box<3> const& box, bool has_sums);

template <class Acc, class K>
void launch_kernel(GridState const& grid, void const* kernel, Box<3> const& box) {
    launch(queue_of<Acc>(grid), divide_box(grid, box, K::sums > 0), AtEachPoint{}, *static_cast<K const*>(kernel), box,
           static_cast<Superaccumulator*>(grid.accumulators->data()));
}

template <class Acc, class... Ks>
BackendTable gpu_table(mp::mp_list<Ks...> /*kernels*/) {
    return {autodiff::backend_table_of<Acc>(), {&launch_kernel<Acc, Ks>...}};
}

template <Backend Acc>
BackendTable backend_table_of() {
    if constexpr (Acc::shape == Shape::gpu)
        return gpu_table<Acc>(AllKernels{});
    else
        return {autodiff::backend_table_of<Acc>()};
}

} // namespace suri::detail::solver
