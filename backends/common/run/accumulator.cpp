// Adding a value to a large constant rounds it to that constant's last bit, and subtracting again gives what was cut off,
// exactly. Sums of values so rounded are exact too. Two such steps take the 83 bits below a block's largest value, which
// nearly always leaves nothing; what they leave goes round again.
#include "accumulator.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>

namespace suri::detail {
namespace {

constexpr int block_size = 1024;
constexpr int headroom = 11; ///< bits above a value, for the sum of a block and its sign
constexpr int group = 8;     ///< values for each turn of a loop

struct Scan {
    double greatest = 0; ///< for a sum, in magnitude
    double leftover = 0; ///< the greatest magnitude in `rest`
    double high = 0;     ///< NaN if a value is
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

// Vectors are never arguments here, so that this can be compiled for registers that the rest of the file lacks.
template <class T, int W>
[[gnu::always_inline]] inline Scan scan_lanes(T const* values, ScanRequest const& request) {
    using Lanes = typename VectorOf<double, W>::Type;
    using Bits = typename VectorOf<std::int64_t, W>::Type;
    using Given = typename VectorOf<T, W>::Type;
    constexpr int packs = group / W;
    auto const [kind, count, exponent, ahead, rest] = request;
    double const high_base = 1.5 * power_of_two(exponent + headroom);
    double const low_base = 1.5 * power_of_two(exponent + 2 * headroom - 53);
    double const sign = kind == Reduction::min ? -1 : 1;
    Lanes greatest[packs];
    Lanes leftover[packs]{};
    Lanes high[packs];
    Lanes low[packs];
    for (int p = 0; p < packs; ++p) {
        greatest[p] = Lanes{} - HUGE_VAL;
        high[p] = Lanes{} + high_base;
        low[p] = Lanes{} + low_base;
    }

    auto const each_pack = [&, count = count, ahead = ahead](auto const& use) __attribute__((always_inline)) {
        for (int i = 0; i < count; i += group) {
            if (ahead)
                prefetch(values + i, 2048);
#pragma GCC unroll 4
            for (int p = 0; p < packs; ++p) {
                Given given;
                std::memcpy(&given, values + i + p * W, sizeof given);
                Lanes const value = __builtin_convertvector(given, Lanes);
                use(p, i + p * W, value);
            }
        }
    };
    if (kind == Reduction::sum) {
        each_pack([&, rest = rest](int p, int i, Lanes const& value) __attribute__((always_inline)) {
            auto const size = reinterpret_cast<Lanes>(reinterpret_cast<Bits>(value) & INT64_MAX);
            greatest[p] = greatest[p] > size ? greatest[p] : size;
            Lanes const with_value = high[p] + value;
            Lanes const cut = value - (with_value - high[p]);
            high[p] = with_value;
            Lanes const with_cut = low[p] + cut;
            Lanes const left = cut - (with_cut - low[p]);
            low[p] = with_cut;
            std::memcpy(rest + i, &left, sizeof left);
            auto const left_size = reinterpret_cast<Lanes>(reinterpret_cast<Bits>(left) & INT64_MAX);
            leftover[p] = leftover[p] > left_size ? leftover[p] : left_size;
        });
    } else {
        each_pack([&](int p, int, Lanes const& value) __attribute__((always_inline)) {
            Lanes const signed_value = sign * value;
            greatest[p] = greatest[p] > signed_value ? greatest[p] : signed_value;
            // NOLINTNEXTLINE(misc-redundant-expression): all bits are set for a NaN, and make another
            high[p] = reinterpret_cast<Lanes>(reinterpret_cast<Bits>(high[p]) | (value != value));
        });
    }

    Scan result{.greatest = -HUGE_VAL};
    for (int p = 0; p < packs; ++p) {
        for (int lane = 0; lane < W; ++lane) {
            result.greatest = greater(result.greatest, greatest[p][lane]);
            result.leftover = greater(result.leftover, leftover[p][lane]);
            result.high += high[p][lane] - high_base;
            result.low += low[p][lane] - low_base;
        }
    }
    return result;
}

#ifdef __x86_64__
template <class T>
[[gnu::target("avx2")]] Scan scan_wide(T const* values, ScanRequest const& request) {
    return scan_lanes<T, 4>(values, request);
}
#endif

/// The result is exact, so it is the same whichever instructions this finds.
template <class T>
Scan scan(T const* values, ScanRequest const& request) {
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx2"))
        return scan_wide(values, request);
#endif
    return scan_lanes<T, 2>(values, request);
}

/// Of a power of two above `size`, with `margin` more, within the range that keeps both bases normal.
int exponent_above(double size, int margin) {
    auto const biased = static_cast<int>(bit_cast<std::uint64_t>(size) >> 52U);
    return greater(biased - 1022 + margin, -991);
}

} // namespace

template <class T>
void Accumulator::add_block(T const* values, int count, bool prefetch) {
    alignas(64) double rest[block_size];
    auto found = scan(values, {kind_, count, exponent_, prefetch, rest});
    if (kind_ != Reduction::sum) {
        if (std::isnan(found.high))
            tally_.merge(Tally::nans, 1);
        else
            tally_.merge(Tally::extreme, Tally::rank_of(found.greatest));
        return;
    }

    auto const deposit = [&](double value) {
        Tally::split(value, [&](int word, Index amount) { tally_.words[word] += static_cast<std::uint64_t>(amount); });
    };
    if (std::isnan(found.high) || found.greatest >= 0x1p1000) {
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

void Accumulator::add(ElementType type, void const* values, Index count, bool prefetch) {
    with_element(type, [&]<class T>(T) {
        auto const* next = static_cast<T const*>(values);
        for (Index left = count; left > 0;) {
            auto size = static_cast<int>(lesser(left, block_size));
            if (Real<T> && size >= group) {
                size -= size % group;
                if constexpr (Real<T>)
                    add_block(next, size, prefetch);
            } else {
                double padded[block_size];
                auto const whole = static_cast<int>(round_up(size, group));
                std::copy_n(next, size, padded);
                std::fill(padded + size, padded + whole, kind_ == Reduction::sum ? 0 : padded[0]);
                add_block(padded, whole, false);
            }
            next += size;
            left -= size;
        }
    });
}

void Accumulator::merge_into(Tally& total) const {
    for (int word = 0; word < Tally::size; ++word)
        total.merge(word, tally_.words[word]);
}

} // namespace suri::detail
