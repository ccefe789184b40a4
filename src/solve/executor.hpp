// Runs the solver's kernels in order, on either kind of device, and keeps their sums in the device's memory.
#pragma once

#include "cpu_skew.hpp"

namespace suri::detail::solver {

inline constexpr Index points_for_a_thread = 16384; ///< Less work is not worth a thread.

/// A CPU collects successive kernels, and runs them together in skewed tiles, so that each finds its data in cache.
class Executor {
public:
    /// Sums go over the ranks unless `ranks` is null. They have this many places.
    Executor(BackendTable const& backend_table, Shared<AnyQueue> const& queue, Shared<Transport> const& ranks,
             int places);

    /// Lets the kernel wait for others on the same mesh. It may read what they write at the neighbours of its points,
    /// and `Restrict` also at the neighbours of those below.
    template <SolverKernel K>
    void add(void const* mesh, K const& kernel, Box<3> const& box) {
        if (std::ssize(totals_) < K::sums)
            totals_.resize(K::sums);
        if (box.empty())
            return;
        if (is_gpu())
            return backend_table_.launches[mp::mp_find<AllKernels, K>::value](*stage_.grid, &kernel, box);
        if (mesh_ != mesh)
            flush();
        mesh_ = mesh;
        waiting_.push_back({[kernel](Box<3> const& rows, CpuSums& sums) { sweep_rows(kernel, rows, sums); },
                            streams_of(kernel), box,
                            (waiting_.empty() ? 0 : waiting_.back().margin) + (std::same_as<K, Restrict> ? 2 : 1)});
    }

    /// Runs a kernel by itself.
    template <SolverKernel K>
    void run(K const& kernel, Box<3> const& box) {
        flush();
        add(nullptr, kernel, box);
        flush();
    }

    /// Runs the kernels that wait. This must precede any other use of their arrays.
    void flush();

    /// Drops the kernels that wait and the sums that have begun, after an exception.
    void abandon();

    /// Ends the sums of the kernels since the last call, and stores them from this place on. All ranks call it.
    void end_sums(int place);

    /// These wait for the device.
    std::vector<double> read(int place, int count);
    std::vector<double> take_sums();

    double const* sum_at(int place) const { return static_cast<double const*>(sums_->data()) + place; }
    Kernels const& kernels() const { return backend_table_.kernels; }
    GridState const& grid() const { return *stage_.grid; }
    bool is_gpu() const { return is_gpu_; }

    /// Asks again how many threads a CPU has.
    void count_threads();
    Index threads() const { return threads_; }

private:
    BackendTable backend_table_;
    StageState stage_; ///< This describes the sums as the reductions of a stage.
    bool is_gpu_;
    int places_;
    Index threads_ = 1;
    Shared<Allocation> sums_;
    std::vector<Superaccumulator> totals_;
    std::vector<Pass> waiting_;
    void const* mesh_ = nullptr;
};

} // namespace suri::detail::solver
