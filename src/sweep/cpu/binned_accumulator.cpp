// Sums blocks of values exactly with SIMD instructions. Adding a value to a large constant rounds the value to that
// constant's last bit, and subtracting again gives exactly what was cut off. Sums of values that are rounded in this
// way are exact too. Two such steps take the 83 bits below a block's largest value, which nearly always leaves nothing.
// Any remainder is summed again in the same way.
#include <suri/sweep/cpu/binned_accumulator.hpp>

#include <suri/core/float_mode.hpp>

#include <algorithm>
#include <cmath>
#include <cstring>

namespace suri::detail {
namespace {

constexpr int block_size = 1024;
constexpr int headroom = 11;     ///< These bits above a value hold the sum of a block and its sign.
constexpr int per_iteration = 8; ///< Each iteration of a loop takes this many values.
constexpr int prefetch_bytes = 2048;

struct Scan {
    double greatest = 0; ///< For a sum, this bounds the magnitudes, and has the exponent of the greatest.
    double leftover = 0; ///< This is the same bound for `rest`.
    double high = 0;     ///< For a minimum or maximum, this is NaN if any value is.
    double low = 0;
};

struct ScanRequest {
    Reduction kind;
    int count;
    int exponent;
    bool prefetch;
    double* rest;
};

double power_of_two(int exponent) {
    return bit_cast<double>(static_cast<std::uint64_t>(exponent + 1023) << 52U);
}

template <class T, int W>
using VectorOf = RegisterOf<T, W, true>;

// No function here passes a vector by value, so the struct can be compiled for wider registers than the rest of the
// file.
template <class T, int W>
struct Scanner {
    using Lanes = typename VectorOf<double, W>::Type;
    using Bits = typename VectorOf<std::int64_t, W>::Type;
    using Halves = typename VectorOf<std::uint32_t, 2 * W>::Type;
    static constexpr int packs = per_iteration / W;

    [[gnu::always_inline]] static Scan scan(T const* values, ScanRequest const& request) {
        return request.kind == Reduction::sum ? sum(values, request) : extreme(values, request);
    }

private:
    [[gnu::always_inline]] static void load(Lanes& to, T const* from) {
        typename VectorOf<T, W>::Type given;
        std::memcpy(&given, from, sizeof given);
        to = __builtin_convertvector(given, Lanes);
    }

    /// Raises `bound` to cover `value`. The maximum of each 32-bit half has the right exponent, and is far quicker than
    /// a maximum of doubles.
    [[gnu::always_inline]] static void raise(Halves& bound, Lanes const& value) {
        auto const size = reinterpret_cast<Halves>(reinterpret_cast<Bits>(value) & INT64_MAX);
        bound = bound > size ? bound : size;
    }

    [[gnu::always_inline]] static double greatest_of(Halves const& bound) {
        std::int64_t bits = 0;
        for (int lane = 0; lane < W; ++lane)
            bits = greater<std::int64_t>(bits, reinterpret_cast<Bits>(bound)[lane]);
        return bit_cast<double>(bits);
    }

    [[gnu::always_inline]] static Scan sum(T const* values, ScanRequest request) {
        double const high_base = 1.5 * power_of_two(request.exponent + headroom);
        double const low_base = 1.5 * power_of_two(request.exponent + 2 * headroom - 53);
        Halves greatest{};
        Halves leftover{};
        Lanes high[packs];
        Lanes low[packs];
        for (int p = 0; p < packs; ++p) {
            high[p] = Lanes{} + high_base;
            low[p] = Lanes{} + low_base;
        }
        for (int i = 0; i < request.count; i += per_iteration) {
            if (request.prefetch)
                prefetch(values + i, prefetch_bytes);
#pragma GCC unroll 4
            for (Index p = 0; p < packs; ++p) {
                Lanes value;
                load(value, values + i + p * W);
                Lanes const with_value = high[p] + value;
                Lanes const cut = value - (with_value - high[p]);
                high[p] = with_value;
                Lanes const with_cut = low[p] + cut;
                Lanes const left = cut - (with_cut - low[p]);
                low[p] = with_cut;
                std::memcpy(request.rest + i + p * W, &left, sizeof left);
                raise(greatest, value);
                raise(leftover, left);
            }
        }

        Lanes highs{};
        Lanes lows{};
        for (int p = 0; p < packs; ++p) {
            highs += high[p] - high_base;
            lows += low[p] - low_base;
        }
        Scan result{.greatest = greatest_of(greatest), .leftover = greatest_of(leftover)};
        for (int lane = 0; lane < W; ++lane) {
            result.high += highs[lane];
            result.low += lows[lane];
        }
        return result;
    }

    [[gnu::always_inline]] static Scan extreme(T const* values, ScanRequest request) {
        double const sign = request.kind == Reduction::min ? -1 : 1;
        Lanes greatest[packs];
        Bits nans{};
        for (auto& lanes : greatest)
            lanes = Lanes{} - HUGE_VAL;
        for (int i = 0; i < request.count; i += per_iteration) {
            if (request.prefetch)
                prefetch(values + i, prefetch_bytes);
#pragma GCC unroll 4
            for (Index p = 0; p < packs; ++p) {
                Lanes value;
                load(value, values + i + p * W);
                value *= sign;
                greatest[p] = greatest[p] > value ? greatest[p] : value;
                nans |= value != value;
            }
        }

        for (int p = 1; p < packs; ++p)
            greatest[0] = greatest[0] > greatest[p] ? greatest[0] : greatest[p];
        Scan result{.greatest = -HUGE_VAL};
        for (int lane = 0; lane < W; ++lane) {
            result.greatest = greater(result.greatest, greatest[0][lane]);
            result.high = nans[lane] != 0 ? std::nan("") : result.high;
        }
        return result;
    }
};

#if defined(__x86_64__) && !defined(__AVX2__)
template <class T>
[[gnu::target("avx2")]] Scan scan_wide(T const* values, ScanRequest const& request) {
    return Scanner<T, 4>::scan(values, request);
}
#endif

/// The result is exact, so it does not depend on which instruction set is chosen here.
template <class T>
Scan scan(T const* values, ScanRequest const& request) {
#if defined(__x86_64__) && !defined(__AVX2__)
    if (__builtin_cpu_supports("avx2"))
        return scan_wide(values, request);
#endif
    return Scanner<T, std::clamp(native_width<double>, 2, per_iteration)>::scan(values, request);
}

/// Returns the exponent of a power of two above `size`, plus `margin`. The lower limit keeps `high_base` and `low_base`
/// normal numbers.
int exponent_above(double size, int margin) {
    auto const biased = static_cast<int>(bit_cast<std::uint64_t>(size) >> 52U);
    return greater(biased - 1022 + margin, -991);
}

} // namespace

template <class T>
void BinnedAccumulator::add_block(T const* values, int count, bool prefetch) {
    alignas(64) double rest[block_size];
    auto found = scan(values, {kind_, count, exponent_, prefetch, rest});
    if (kind_ != Reduction::sum) {
        if (std::isnan(found.high))
            total_.merge(Superaccumulator::nans, 1);
        else
            total_.merge(Superaccumulator::extreme, Superaccumulator::ordinal_of(found.greatest));
        return;
    }

    auto const deposit = [&](double value) {
        Superaccumulator::split(
            value, [&](int word, Index amount) { total_.words[word] += static_cast<std::uint64_t>(amount); });
    };
    if (std::isnan(found.greatest) || found.greatest >= 0x1p1000) {
        std::for_each(values, values + count, deposit);
        return;
    }
    bool const fitted = found.greatest < power_of_two(exponent_);
    exponent_ = exponent_above(found.greatest, 2);
    if (!fitted)
        found = scan(values, {kind_, count, exponent_, false, rest});
    for (;; found = scan(rest, {kind_, count, exponent_above(found.leftover, 0), false, rest})) {
        deposit(found.high);
        deposit(found.low);
        if (found.leftover == 0)
            return;
    }
}

void BinnedAccumulator::add(ElementType type, void const* values, Index count, bool prefetch) {
    FloatModeScope const exact(FloatMode::standard());
    with_element(type, [&]<class T>(T) {
        auto const* next = static_cast<T const*>(values);
        for (Index left = count; left > 0;) {
            auto size = static_cast<int>(lesser(left, block_size));
            if (Real<T> && size >= per_iteration) {
                size -= size % per_iteration;
                if constexpr (Real<T>)
                    add_block(next, size, prefetch);
            } else {
                double padded[block_size];
                auto const padded_size = static_cast<int>(round_up(size, per_iteration));
                std::copy_n(next, size, padded);
                std::fill(padded + size, padded + padded_size, kind_ == Reduction::sum ? 0 : padded[0]);
                add_block(padded, padded_size, false);
            }
            next += size;
            left -= size;
        }
    });
}

Index BinnedAccumulator::non_finite_count() const {
    auto const& words = total_.words;
    return static_cast<Index>(words[Superaccumulator::nans] + words[Superaccumulator::infinities] +
                              words[Superaccumulator::infinities + 1]) +
           (words[Superaccumulator::extreme] == Superaccumulator::ordinal_of(HUGE_VAL) ? 1 : 0);
}

void BinnedAccumulator::merge_into(Superaccumulator& total) const {
    for (int word = 0; word < Superaccumulator::size; ++word)
        total.merge(word, total_.words[word]);
}

} // namespace suri::detail
