// Runs the solver's kernels on a CPU, along rows of packs.
#pragma once

#include <suri/solve/backend_table.hpp>
#include <suri/sweep/cpu/binned_accumulator.hpp>

#include <vector>

namespace suri::detail::solver {

using Doubles = Pack<double>;
inline constexpr Index pack_width = Doubles::width;
inline constexpr int most_sums = Assemble::sums;

/// Holds one thread's share of a kernel's sums. Values wait in a buffer, since long runs are far quicker to add.
class CpuSums {
public:
    static constexpr Index capacity = 2048;

    /// Returns room for `count` values, with a pack's margin on either side. `count` is at most half the capacity.
    double* append(int nth, Index count) {
        auto& sum = sums_[nth];
        if (sum.count + count > capacity)
            drain(sum);
        return sum.values + Doubles::width + std::exchange(sum.count, sum.count + count);
    }

    void add(int nth, double value) {
        if (value != 0)
            *append(nth, 1) = value;
    }

    void merge_into(std::vector<Superaccumulator>& totals) {
        for (auto* sum = sums_; auto& total : totals) {
            if (sum->count > 0) {
                drain(*sum);
                sum->exact.merge_into(total);
            }
            ++sum;
        }
    }

private:
    struct Sum {
        BinnedAccumulator exact{Reduction::sum};
        Index count = 0;
        alignas(Doubles) double values[capacity + Index{2} * Doubles::width];
    };

    static void drain(Sum& sum) {
        sum.exact.add(ElementType::float64, sum.values + Doubles::width, std::exchange(sum.count, 0));
    }

    Sum sums_[most_sums];
};

struct AtPack {
    SURI_FN Doubles operator()(double same) const { return same; }
    SURI_FN Doubles operator()(double const* from) const { return Doubles::load(from + i); }

    SURI_FN Doubles operator()(double const* from, Index const* indices) const {
        return gather(from, indices + i, std::make_integer_sequence<int, Doubles::width>{});
    }

    template <int... Lane>
    SURI_FN static Doubles gather(double const* from, Index const* indices, std::integer_sequence<int, Lane...>) {
        return Doubles(typename Doubles::Lanes{from[indices[Lane]]...});
    }

    Index i;
};

/// This row has the indices from `lo` below `hi`. Its packs begin at multiples of their width.
struct PackRow {
    static constexpr bool has_packs = true;
    /// Each pack is stored only once the next has been computed, whose loads would otherwise wait for that store.
    template <class F>
    SURI_FN void assign(double* to, F const& formula) const {
        constexpr int width = Doubles::width;
        Index const last = (hi - 1) & -Index{width};
        Index i = lo & -Index{width};
        Doubles value = formula(AtPack{i});
        if (i < lo && i < last) {
            Doubles const next = formula(AtPack{i + width});
            value.store(to + i, static_cast<int>(lo - i), width);
            value = next;
            i += width;
        }
        for (; i < last; i += width) {
            Doubles const next = formula(AtPack{i + width});
            value.store(to + i);
            value = next;
        }
        if (i >= lo && i + width == hi)
            value.store(to + i);
        else
            value.store(to + i, static_cast<int>(greater(lo - i, 0)), static_cast<int>(hi - i));
    }

    template <class F>
    SURI_FN void sum(int nth, F const& formula) const {
        for (Index first = lo; first < hi; first += CpuSums::capacity / 2) {
            Index const end = lesser(first + CpuSums::capacity / 2, hi);
            PackRow{first, end, sums}.assign(sums.append(nth, end - first) - first, formula);
        }
    }

    template <class F>
    SURI_FN void each(F const& visit) const {
        for (Index i = lo, end = hi; i < end; ++i)
            visit(i);
    }

    Index lo;
    Index hi;
    CpuSums& sums;
};

/// The box must not be empty.
template <SolverKernel K>
void sweep_rows(K const& kernel, Box<3> const& box, CpuSums& sums) {
    for (Index k = box.lo[2]; k < box.hi[2]; ++k) {
        for (Index j = box.lo[1]; j < box.hi[1]; ++j) {
            if constexpr (std::derived_from<K, RowKernel>)
                kernel(j, k, PackRow{box.lo[0], box.hi[0], sums});
            else
                for (Index i = box.lo[0]; i < box.hi[0]; ++i)
                    kernel({i, j, k}, sums);
        }
    }
}

// These kernels have faster forms on a CPU, which give the same bits.
void sweep_rows(AssembleBand const& kernel, Box<3> const& box, CpuSums& sums);
void sweep_rows(FactoriseBand const& kernel, Box<3> const& box, CpuSums& sums);
void sweep_rows(Substitute const& kernel, Box<3> const& box, CpuSums& sums);
void sweep_rows(Relax const& kernel, Box<3> const& box, CpuSums& sums);

/// The box holds fine cells. It computes each coarse cell whose last member lies in the box.
void sweep_rows(Restrict const& kernel, Box<3> const& box, CpuSums& sums);

} // namespace suri::detail::solver
