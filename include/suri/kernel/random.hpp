// These random numbers depend only on a seed, the number of a stream, and the position in that stream. They do not
// depend on the backend or on the work division.
#pragma once

#include <suri/core/vec.hpp>
#include <suri/kernel/bits.hpp>
#include <suri/kernel/math.hpp>
#include <suri/simd/pack.hpp>

#include <numbers>

namespace suri {

/// This is Philox4x32-10 (Salmon, Moraes, Dror and Shaw, 2011). The seed is its key. The low half of its counter counts
/// groups of four words, and the high half is the stream. It also works as a generator for the distributions of
/// <random>.
class Philox {
public:
    using result_type = std::uint32_t;

    /// Starts at word `4 * group` of the stream.
    template <Ordinal Seed, Ordinal Stream = int, Ordinal Group = int>
    SURI_FN constexpr explicit Philox(Seed seed, Stream stream = 0, Group group = 0)
        : seed_(static_cast<std::uint64_t>(seed)), stream_(static_cast<std::uint64_t>(stream)),
          group_(static_cast<std::uint64_t>(group)) {}

    SURI_FN static constexpr result_type min() { return 0; }
    SURI_FN static constexpr result_type max() { return 0xffffffff; }

    SURI_FN constexpr result_type operator()() {
        if (left_ == 0)
            refill();
        --left_;
        // The words are shifted, because a GPU would keep an indexed array in memory instead of in registers.
        auto const word = static_cast<result_type>(first_);
        first_ = first_ >> 32U | second_ << 32U;
        second_ >>= 32U;
        return word;
    }

private:
    SURI_FN static constexpr std::uint32_t low(std::uint64_t pair) { return static_cast<std::uint32_t>(pair); }
    SURI_FN static constexpr std::uint32_t high(std::uint64_t pair) { return low(pair >> 32U); }

    SURI_FN constexpr void refill() {
        std::uint32_t words[] = {low(group_), high(group_), low(stream_), high(stream_)};
        for (std::uint32_t round = 0; round < 10; ++round) {
            std::uint64_t const from_first = std::uint64_t{0xD2511F53} * words[0];
            std::uint64_t const from_third = std::uint64_t{0xCD9E8D57} * words[2];
            words[0] = high(from_third) ^ words[1] ^ (low(seed_) + round * 0x9E3779B9);
            words[1] = low(from_third);
            words[2] = high(from_first) ^ words[3] ^ (high(seed_) + round * 0xBB67AE85);
            words[3] = low(from_first);
        }
        first_ = words[0] | std::uint64_t{words[1]} << 32U;
        second_ = words[2] | std::uint64_t{words[3]} << 32U;
        left_ = 4;
        ++group_;
    }

    std::uint64_t seed_;
    std::uint64_t stream_;
    std::uint64_t group_;
    std::uint64_t first_ = 0;
    std::uint64_t second_ = 0;
    int left_ = 0;
};

namespace detail {

// The vendors' logarithms and cosines differ in their last bits. The functions below use only operations whose results
// IEEE 754 defines, so they give the same bits everywhere.

template <class T>
inline constexpr int precision = std::same_as<T, float> ? 24 : 53;

/// Returns as many random bits as the significand of a `T` has. That takes one word for a float, and two for a double.
template <class T>
SURI_FN std::uint64_t random_bits(Philox& random) {
    std::uint64_t bits = std::uint64_t{random()} << 32U;
    if constexpr (std::same_as<T, double>)
        bits |= random();
    return bits >> (64 - precision<T>);
}

template <class T>
SURI_FN T times(T a, std::type_identity_t<T> b) {
    return rounded_product(Pack<T, 1>(a), Pack<T, 1>(b))[0];
}

/// Returns the logarithm of `count / 2^precision`. It takes out a power of two to leave an m near 1, and sums the
/// series of log m = 2 atanh((m - 1) / (m + 1)).
template <class T>
SURI_FN T log_of_fraction(std::uint64_t count) {
    int exponent = 63 - countl_zero(count);
    auto power = static_cast<T>(std::uint64_t{1} << exponent);
    auto const value = static_cast<T>(count);
    if (value > times(power, std::numbers::sqrt2_v<T>)) {
        power += power;
        ++exponent;
    }
    T const z = (value - power) / (value + power);
    T series = 0;
    for (int odd = precision<T> > 24 ? 21 : 9; odd > 0; odd -= 2)
        series = times(series, times(z, z)) + T(2) / static_cast<T>(odd);
    return times(series, z) + times(static_cast<T>(exponent - precision<T>), std::numbers::ln2_v<T>);
}

/// Returns the sine of an angle between -π/2 and π/2, from its Taylor series.
template <class T>
SURI_FN T sine(T angle) {
    T series = 1;
    for (int even = precision<T> > 24 ? 22 : 12; even > 0; even -= 2)
        series = 1 - times(series, times(times(angle, angle), T(1) / static_cast<T>(even * (even + 1))));
    return times(series, angle);
}

} // namespace detail

/// Returns a uniform number in [0, 1). A float takes one word of the stream, and a double two.
template <Real T = double>
SURI_FN T uniform(Philox& random) {
    return static_cast<T>(static_cast<std::int64_t>(detail::random_bits<T>(random))) /
           static_cast<T>(Index{1} << detail::precision<T>);
}

/// Returns a normal number with mean 0 and variance 1. It is √(−2 ln(1 − u)) cos(πv), for two uniform numbers u and v.
template <Real T = double>
SURI_FN T normal(Philox& random) {
    auto const count = (std::uint64_t{1} << detail::precision<T>)-detail::random_bits<T>(random);
    T const radius = sqrt(-2 * detail::log_of_fraction<T>(count));
    return detail::times(radius, detail::sine(detail::times(T(0.5) - uniform<T>(random), std::numbers::pi_v<T>)));
}

} // namespace suri
