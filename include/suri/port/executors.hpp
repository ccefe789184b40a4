// The loops that run a translated stage: a CPU's rows, and a GPU's kernels.
#pragma once

#include <suri/algorithm/collectives.hpp>
#include <suri/grid/grid_state.hpp>
#include <suri/kernel/atomic.hpp>
#include <suri/kernel/elements.hpp>
#include <suri/port/call.hpp>
#include <suri/sweep/cpu/binned_accumulator.hpp>

#include <cstring>

namespace suri::detail::port {

inline constexpr int max_totals = 16;

/// A stage writes its point's contribution to each reduction as `totals[n] = value`.
struct Contributions {
    double* first;
    Index pitch;

    SURI_FN double& operator[](int number) const { return first[number * pitch]; }
};

template <class Stage>
Stage stage_of(Call const& call) {
    Stage stage;
    std::memcpy(static_cast<void*>(&stage), call.stage.data(), sizeof stage);
    return stage;
}

/// Reduces a sweep's contributions, a piece of a row at a time. A sum is rounded only within each `group` of points
/// along x. No tile cuts a group, so the result depends neither on the tiles nor on the threads.
class RowTotals {
public:
    static constexpr int length = 256;
    static constexpr int group = 16;

    RowTotals(Call const& call, Superaccumulator* totals);
    RowTotals(RowTotals const&) = delete;
    RowTotals& operator=(RowTotals const&) = delete;
    ~RowTotals();

    /// Takes `length` values for each reduction, of which those for the points from `first` to `last` are set.
    void add(double* values, Index first, Index last);

private:
    struct Part {
        explicit Part(Reduction its_kind) : kind(its_kind), accumulator(its_kind) {}

        void flush() { accumulator.add(ElementType::float64, sums, std::exchange(count, 0)); }

        Reduction kind;
        BinnedAccumulator accumulator;
        Index count = 0;
        double sums[length];
    };

    bool sums_magnitudes_;
    Superaccumulator* totals_;
    std::vector<Part> parts_;
};

// `Call::check_independence` has shown that the points of a row do not depend on each other.
#if defined(__clang__)
#define SURI_DETAIL_INDEPENDENT _Pragma("clang loop vectorize(assume_safety)")
#elif defined(__CUDACC__)
#define SURI_DETAIL_INDEPENDENT
#else
#define SURI_DETAIL_INDEPENDENT _Pragma("GCC ivdep")
#endif

template <Mode M, class Stage>
SURI_ALWAYS_INLINE inline void sweep_row(Stage const& stage, Index first, Index last, Index j, Index k,
                                         double* values) {
    if constexpr ((Stage::axes & x) == 0) {
        stage(0, j, k, {values, RowTotals::length});
    } else if constexpr (M == Mode::fast) {
        SURI_DETAIL_INDEPENDENT
        for (Index i = first; i < last; ++i)
            stage(i, j, k, {values + (i - first), RowTotals::length});
    } else {
        for (Index i = first; i < last; ++i)
            stage(i, j, k, {values + (i - first), RowTotals::length});
    }
}

#undef SURI_DETAIL_INDEPENDENT

template <Mode M, class Stage>
SURI_ALWAYS_INLINE inline void sweep_box(Call const& call, Box<3> const& box, Superaccumulator* totals) {
    // This is a copy, so that the compiler knows that no store changes it.
    auto stage = stage_of<Stage>(call);
    auto const [lo, hi] = box;
    if constexpr (Stage::reductions == 0) {
        for (Index k = lo[2]; k < hi[2]; ++k)
            for (Index j = lo[1]; j < hi[1]; ++j)
                sweep_row<M>(stage, lo[0], hi[0], j, k, nullptr);
    } else {
        RowTotals sink(call, totals);
        double values[std::size_t{Stage::reductions * RowTotals::length}];
        for (Index k = lo[2]; k < hi[2]; ++k) {
            for (Index j = lo[1]; j < hi[1]; ++j) {
                for (Index first = lo[0], last = 0; first < hi[0]; first = last) {
                    last = lesser((first & -RowTotals::group) + RowTotals::length, hi[0]);
                    sweep_row<M>(stage, first, last, j, k, values);
                    sink.add(values, first, last);
                }
            }
        }
    }
}

template <class Stage>
void sweep_fast(Call const& call, Box<3> const& box, Superaccumulator* totals) {
    sweep_box<Mode::fast, Stage>(call, box, totals);
}

template <class Stage>
void sweep_carefully(Call const& call, Box<3> const& box, Superaccumulator* totals) {
    sweep_box<Mode::careful, Stage>(call, box, totals);
}

struct SweepPoints {
    template <Accelerator A, class Stage>
    SURI_FN void operator()(A const& acc, Stage const& stage, Vec<3> lo, Vec<3> extents) const {
        for (auto const at : elements(acc, extents)) {
            auto const point = lo + at;
            stage(point[0], point[1], point[2], {nullptr, 0});
        }
    }
};

/// A block reduces its points in a fixed order, and the blocks' results are then combined exactly.
struct ReducePoints {
    Reduction kinds[max_totals];
    bool sums_magnitudes;

    template <Accelerator A, class Stage>
    SURI_FN void operator()(A const& acc, Stage const& stage, Vec<3> lo, Vec<3> extents,
                            Superaccumulator* totals) const {
        constexpr int count = Stage::reductions;
        double own[std::size_t{count}];
        for (int n = 0; n < count; ++n)
            own[n] = kinds[n] == Reduction::sum ? 0 : -__builtin_huge_val();
        for (Index const number : elements(acc, product(extents))) {
            auto const point = lo + unflatten(number, extents);
            double values[std::size_t{count}];
            stage(point[0], point[1], point[2], {values, 1});
            for (int n = 0; n < count; ++n) {
                bool const negates =
                    kinds[n] == Reduction::sum ? sums_magnitudes && values[n] < 0 : kinds[n] == Reduction::min;
                own[n] = Combine{kinds[n]}(own[n], negates ? -values[n] : values[n]);
            }
        }
        for (int n = 0; n < count; ++n) {
            double const value = block_reduce(acc, own[n], Combine{kinds[n]});
            auto* const words = totals[n].words;
            if (thread_number(acc) == 0 && kinds[n] == Reduction::sum)
                Superaccumulator::split(value, AddWord<A>{acc, words});
            else if (thread_number(acc) == 0)
                atomic_max(acc, words + Superaccumulator::extreme, Superaccumulator::ordinal_of(value));
        }
    }

private:
    struct Combine {
        Reduction kind;

        SURI_FN double operator()(double a, double b) const { return kind == Reduction::sum ? a + b : greater(a, b); }
    };

    template <class A>
    struct AddWord {
        A const& acc;
        std::uint64_t* words;

        SURI_FN void operator()(int word, Index amount) const {
            atomic_add(acc, words + word, static_cast<std::uint64_t>(amount));
        }
    };
};

template <Backend Acc, class Stage>
void launch_stage(Call const& call, GridState const& grid, [[maybe_unused]] Superaccumulator* totals) {
    auto const& queue = queue_of<Acc>(grid);
    auto const box = call.box();
    if constexpr (Stage::reductions == 0) {
        launch(queue, box.extents(), SweepPoints{}, stage_of<Stage>(call), box.lo, box.extents());
    } else {
        constexpr Index threads = 128;
        ReducePoints kernel{{}, call.sums_magnitudes};
        for (std::size_t n = 0; n < call.totals.size(); ++n)
            kernel.kinds[n] = call.totals[n].kind;
        WorkDiv<1> const work{.blocks = lesser(ceil_div(product(box.extents()), 8 * threads), 4096),
                              .threads = threads};
        launch(queue, work, kernel, stage_of<Stage>(call), box.lo, box.extents(), totals);
    }
}

template <class Stage>
void bind_stage(Call& call) {
    call.bind<Stage>();
}

template <Backend Acc, template <Mode> class Stage>
constexpr StageCode code_of(char const* name) {
    using Careful = Stage<Mode::careful>;
    if constexpr (Acc::shape == Shape::gpu)
        return {.name = name, .bind = &bind_stage<Careful>, .launch = &launch_stage<Acc, Careful>};
    else if constexpr ((Careful::axes & x) == 0) // No vector code would run.
        return {name, &bind_stage<Careful>, &sweep_carefully<Careful>, &sweep_carefully<Careful>};
    else
        return {name, &bind_stage<Careful>, &sweep_fast<Stage<Mode::fast>>, &sweep_carefully<Careful>};
}

/// Copies what a stage has written to scratch memory into the array.
template <Number T>
struct CopyOf {
    template <Mode M>
    struct Stage {
        static constexpr int axes = x | y | z;
        static constexpr int reductions = 0;

        Array<M, T, axes> to;
        Array<M, T, axes> from;

        /// `Runtime` fills the views itself.
        void bind(Call& /*call*/) {}
        SURI_FN void operator()(Index i, Index j, Index k, Contributions /*totals*/) const {
            to.set(from(i, j, k), i, j, k);
        }
    };
};

} // namespace suri::detail::port
