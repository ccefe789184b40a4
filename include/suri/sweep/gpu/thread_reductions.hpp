// A GPU thread's share of a stage's reductions, which stays in registers until the thread ends, and the kernels that
// finish a reduction.
#pragma once

#include <suri/kernel/atomic.hpp>
#include <suri/kernel/elements.hpp>
#include <suri/kernel/warp.hpp>
#include <suri/sweep/superaccumulator.hpp>

namespace suri::detail {

/// Holds an exact sum as three doubles of falling magnitude. In the rare case that they cannot hold a value, the
/// remainder goes straight to the superaccumulator.
template <class A>
class ThreadSum {
public:
    SURI_FN void add(A const& acc, Superaccumulator* accumulator, double value) {
        if (value > -0x1p990 && value < 0x1p990) { // In this range, no part can overflow.
            for (double& part : parts_) {
                double const total = part + value;
                double const taken = total - part;
                value = (part - (total - taken)) + (value - taken);
                part = total;
            }
        }
        deposit(acc, accumulator, value);
    }

    SURI_FN void finish(A const& acc, Superaccumulator* accumulator) {
        for (int distance = warp_size(acc) / 2; distance > 0; distance /= 2) {
            ThreadSum const other = shuffle_down(acc, *this, distance);
            if (lane(acc) < distance)
                for (double const part : other.parts_)
                    add(acc, accumulator, part);
        }
        if (lane(acc) == 0)
            for (double const part : parts_)
                deposit(acc, accumulator, part);
    }

private:
    SURI_FN static void deposit(A const& acc, Superaccumulator* accumulator, double value) {
        if (value != 0)
            Superaccumulator::split(value, [&](int word, Index amount) SURI_ALWAYS_INLINE {
                atomic_add(acc, &accumulator->words[word], static_cast<std::uint64_t>(amount));
            });
    }

    double parts_[3]{};
};

template <class A, int Sign>
class ThreadExtreme {
public:
    SURI_FN void add(A const& /*acc*/, Superaccumulator* /*accumulator*/, double value) { keep(Sign * value); }

    SURI_FN void finish(A const& acc, Superaccumulator* accumulator) {
        for (int distance = warp_size(acc) / 2; distance > 0; distance /= 2)
            keep(shuffle_down(acc, greatest_, distance));
        if (lane(acc) != 0)
            return;
        if (greatest_ != greatest_)
            atomic_add(acc, &accumulator->words[Superaccumulator::nans], 1);
        else
            atomic_max(acc, &accumulator->words[Superaccumulator::extreme], Superaccumulator::ordinal_of(greatest_));
    }

private:
    // A NaN replaces `greatest_`, and then stays, because no comparison with it holds.
    SURI_FN void keep(double value) { greatest_ = value > greatest_ || value != value ? value : greatest_; }

    double greatest_ = -__builtin_huge_val();
};

template <class A, int Slot, Reduction Kind>
struct ThreadReduction
    : std::conditional_t<Kind == Reduction::sum, ThreadSum<A>, ThreadExtreme<A, Kind == Reduction::max ? 1 : -1>> {};

template <class S, class A, class Slots = typename S::Slots>
class ThreadReductions;

template <class S, class A, int... Slots>
class ThreadReductions<S, A, std::integer_sequence<int, Slots...>> {
public:
    /// `accumulators` has `accumulator_copies` entries for each reduction, in the order of their slots.
    SURI_FN ThreadReductions(A const& acc, Superaccumulator* accumulators) : acc_(acc), accumulators_(accumulators) {}

    template <int Slot>
    SURI_FN void add(double value) {
        part<Slot>().add(acc_, accumulator<Slot>(), value);
    }

    /// All threads of a warp must call it.
    SURI_FN void finish() { (finish_slot<Slots>(), ...); }

private:
    template <int Slot>
    using Part = ThreadReduction<A, Slot, S::template Leaf<Slot>::reduction>;

    struct Parts : Part<Slots>... {};

    template <int Slot>
    SURI_FN Part<Slot>& part() {
        return parts_;
    }

    template <int Slot>
    SURI_FN Superaccumulator* accumulator() const {
        constexpr Index preceding = (int{Slots < Slot && S::template Leaf<Slots>::role == Role::reduction} + ...);
        auto const block = index<Grid, Blocks>(acc_);
        return accumulators_ + preceding * accumulator_copies +
               (block[0] + 8 * block[1] + block[2]) % accumulator_copies;
    }

    template <int Slot>
    SURI_FN void finish_slot() {
        if constexpr (S::template Leaf<Slot>::role == Role::reduction)
            part<Slot>().finish(acc_, accumulator<Slot>());
    }

    A const& acc_;
    Superaccumulator* accumulators_;
    Parts parts_;
};

/// Merges and empties the copies of each reduction's accumulator, with a thread for each word. The merged accumulators
/// go to `totals`, `spacing` apart.
struct MergeAccumulators {
    template <Accelerator A>
    SURI_FN void operator()(A const& acc, Superaccumulator* accumulators, Index reductions, Superaccumulator* totals,
                            Index spacing) const {
        for (Index const element : elements(acc, reductions * Superaccumulator::size)) {
            Index const reduction = element / Superaccumulator::size;
            auto const word = static_cast<int>(element % Superaccumulator::size);
            auto* const copies = accumulators + reduction * accumulator_copies;
            // All loads come before the stores, so that they are in flight together.
            std::uint64_t total = 0;
            for (int copy = 0; copy < accumulator_copies; ++copy)
                total = Superaccumulator::merged(word, total, copies[copy].words[word]);
            for (int copy = 0; copy < accumulator_copies; ++copy)
                copies[copy].words[word] = 0;
            totals[reduction * spacing].words[word] = total;
        }
    }
};

struct TakeResult {
    template <Accelerator A>
    SURI_FN void operator()(A const& /*acc*/, Superaccumulator* accumulator, Reduction kind, double* result) const {
        *result = accumulator->take(kind);
    }
};

} // namespace suri::detail
