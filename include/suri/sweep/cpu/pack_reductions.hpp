// Reduces a CPU sweep's packs in registers, without rounding. What the registers cannot take exactly is appended to a
// list, and so are the registers themselves at the end. Reducing that short list then gives the exact result.
#pragma once

#include <suri/sweep/binding.hpp>

namespace suri::detail {

inline constexpr double infinite_double = __builtin_bit_cast(double, std::uint64_t{0x7ff} << 52U);

template <int W>
SURI_ALWAYS_INLINE inline void append_pack(Pack<double, W> value, double*& list) {
    value.store(list);
    list += W;
}

/// Keeps two partial sums in each lane. Each starts from a base that is so large that adding a value rounds it to the
/// base's last bit, and subtracting again gives exactly what was cut off. The low sum takes what the high sum cuts off.
/// Together they hold values down to about 10⁻⁷ of the greatest.
template <int W>
class PackSum {
    using Doubles = Pack<double, W>;
    using Instructions = detail::Instructions<double, W>;

public:
    /// `packs` is a power of two that bounds the number of packs to come. If it is 0, every pack goes to the list.
    SURI_ALWAYS_INLINE explicit PackSum(double packs) : packs_(packs) { start(packs > 0 ? least_scale : 0); }

    /// A pack waits for two more to arrive, so that its sum runs alongside their computation and does not follow its
    /// own. One long chain of instructions would fill the processor's window.
    SURI_ALWAYS_INLINE void add(Doubles value, double*& list) {
        add_now(older_, list);
        older_ = newer_;
        newer_ = value;
    }

    SURI_ALWAYS_INLINE void finish(double*& list) const {
        append_pack(older_, list);
        append_pack(newer_, list);
        append_sums(list);
    }

private:
    /// These limits keep the bases finite and normal.
    static constexpr double least_scale = 0x1p-800;
    static constexpr double greatest_scale = 0x1p900;

    SURI_ALWAYS_INLINE void add_now(Doubles value, double*& list) {
        value = as_rounded(value);
        Doubles const high = as_rounded(high_ + value);
        Doubles const cut = as_rounded(value - as_rounded(high - high_));
        Doubles const low = as_rounded(low_ + cut);
        Doubles const taken = as_rounded(low - low_);
        if (Instructions::all_less_and_equal(abs(value).lanes(), bound_.lanes(), taken.lanes(), cut.lanes()))
            [[likely]] {
            high_ = high;
            low_ = low;
        } else {
            append_pack(value, list);
            if (packs_ > 0)
                rescale(list);
        }
    }

    SURI_ALWAYS_INLINE void append_sums(double*& list) const {
        append_pack(high_ - high_base(), list);
        append_pack(low_ - low_base(), list);
    }

    /// Under -ffast-math, a compiler would otherwise cancel the terms.
    SURI_ALWAYS_INLINE static Doubles as_rounded(Doubles value) { return Doubles(Instructions::opaque(value.lanes())); }

    SURI_ALWAYS_INLINE Doubles high_base() const { return bound_ * (4 * packs_); }
    SURI_ALWAYS_INLINE Doubles low_base() const { return bound_ * (0x1p-48 * packs_ * packs_); }

    /// Starts again with other bases if the pack at the end of the list is too large for them, or far too small.
    SURI_ALWAYS_INLINE void rescale(double*& list) {
        double greatest = least_scale;
        for (double const* lane = list - W; lane != list; ++lane)
            greatest = greater(greatest, __builtin_fabs(*lane));
        if (greatest > greatest_scale || (greatest < bound_[0] && greatest > 0x1p-20 * bound_[0]))
            return;
        append_sums(list);
        start(greatest);
    }

    SURI_ALWAYS_INLINE void start(double scale) {
        bound_ = 16 * scale;
        high_ = high_base();
        low_ = low_base();
    }

    double packs_;
    Doubles bound_; ///< The registers take only values that are smaller than this.
    Doubles high_;
    Doubles low_;
    Doubles older_;
    Doubles newer_;
};

template <int W, Reduction Kind>
class PackExtreme {
    using Doubles = Pack<double, W>;

public:
    SURI_ALWAYS_INLINE explicit PackExtreme(double packs) : ceiling_(packs > 0 ? infinite_double : -infinite_double) {}

    SURI_ALWAYS_INLINE void add(Doubles value, double*& list) {
        if (Instructions<double, W>::all_less(value.lanes(), ceiling_.lanes())) [[likely]]
            extreme_ = Kind == Reduction::max ? max(extreme_, value) : min(extreme_, value);
        else
            append_pack(value, list);
    }

    SURI_ALWAYS_INLINE void finish(double*& list) const { append_pack(extreme_, list); }

private:
    Doubles ceiling_; ///< A NaN is not below this, and so goes to the list.
    Doubles extreme_ = Kind == Reduction::max ? -infinite_double : infinite_double;
};

template <int Slot, int W, Reduction Kind>
struct PackReduction {
    SURI_ALWAYS_INLINE PackReduction(double packs, double** const lists, int index)
        : registers(packs), kept_at(lists + index), list(*kept_at) {}

    SURI_ALWAYS_INLINE void finish() {
        registers.finish(list);
        *kept_at = list;
    }

    std::conditional_t<Kind == Reduction::sum, PackSum<W>, PackExtreme<W, Kind>> registers;
    double** kept_at;
    double* list;
};

template <int Slot, int W>
struct PackReduction<Slot, W, Reduction::none> {
    SURI_ALWAYS_INLINE PackReduction(double /*packs*/, double** /*lists*/, int /*index*/) {}
    SURI_ALWAYS_INLINE void finish() {}
};

template <class S, class = typename S::Slots>
class PackReductions;

/// This is the sink for the contributions to all of a stage's reductions. A GPU thread uses `ThreadReductions` instead.
template <class S, int... Slots>
class PackReductions<S, std::integer_sequence<int, Slots...>>
    : PackReduction<Slots, native_width<double>, S::template Leaf<Slots>::reduction>... {
    static constexpr int width = native_width<double>;

    template <int Slot>
    using Part = PackReduction<Slot, width, S::template Leaf<Slot>::reduction>;

    template <int Slot>
    static constexpr int index_of = ((Slots < Slot && S::template Leaf<Slots>::role == Role::reduction ? 1 : 0) + ...);

public:
    SURI_ALWAYS_INLINE PackReductions(SweepOptions const& options, Box<3> const& box)
        : Part<Slots>(packs_in(options, box), options.lists, index_of<Slots>)... {}

    template <int Slot, class T, int W>
    SURI_ALWAYS_INLINE void add(Pack<T, W> values) {
        Part<Slot>& part = *this;
        if constexpr (std::same_as<T, double>) {
            part.registers.add(values, part.list);
        } else {
            T halves[std::size_t{W}];
            values.store(halves);
            part.registers.add(Pack<double, width>(Pack<T, width>::load(halves)), part.list);
            part.registers.add(Pack<double, width>(Pack<T, width>::load(halves + width)), part.list);
        }
    }

    /// Takes only the lanes from `first` to `last`.
    template <int Slot, class T, int W>
    SURI_ALWAYS_INLINE void add(Pack<T, W> values, int first, int last) {
        constexpr Reduction kind = S::template Leaf<Slot>::reduction;
        constexpr double neutral = kind == Reduction::sum   ? 0
                                   : kind == Reduction::min ? infinite_double
                                                            : -infinite_double;
        auto const lane = Pack<T, W>::iota();
        add<Slot>(select(lane >= first && lane < last, values, neutral));
    }

    SURI_ALWAYS_INLINE void finish() { (Part<Slots>::finish(), ...); }

private:
    SURI_ALWAYS_INLINE static double packs_in(SweepOptions const& options, Box<3> const& box) {
        auto const [nx, ny, nz] = box.extents();
        // Each end of a row may add a pack of floats, which makes two packs of doubles.
        auto const packs = static_cast<std::uint64_t>((nx / width + 4) * ny * nz) | 1U;
        return options.in_standard_mode ? static_cast<double>(std::uint64_t{1} << (64 - __builtin_clzll(packs))) : 0;
    }
};

} // namespace suri::detail
