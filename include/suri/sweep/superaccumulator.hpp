// A superaccumulator holds a reduction in progress as integers. Adding integers is exact, so the result does not depend
// on the order of points, threads or tiles.
#pragma once

#include <suri/analysis/parameter.hpp>
#include <suri/kernel/bits.hpp>

namespace suri::detail {

/// An accumulator whose words are all zero is empty. Two accumulators merge word by word: the word `extreme` takes the
/// maximum, and the others take the sum.
struct Superaccumulator {
    /// A sum is a fixed-point number in units of 2^-1074. Each digit has 32 bits, and the rest of its word holds
    /// carries.
    static constexpr int digits = 68;
    /// This word holds `ordinal_of` the maximum. A minimum is kept as the maximum of the negated values. The words
    /// after it count the values that are not finite.
    static constexpr int extreme = digits;
    static constexpr int nans = digits + 1;
    static constexpr int infinities = digits + 2; ///< The first word counts +∞, and the second −∞.
    static constexpr int size = digits + 4;

    /// Calls `add(word, amount)` for each word that changes when `value` is added to a sum.
    template <class Add>
    SURI_FN static void split(double value, Add const& add) {
        auto const bits = bit_cast<std::uint64_t>(value);
        auto const exponent = static_cast<int>(bits >> 52U & 0x7ffU);
        auto const negative = static_cast<int>(bits >> 63U);
        std::uint64_t mantissa = bits & ((std::uint64_t{1} << 52U) - 1);
        if (exponent == 0x7ff)
            return add(mantissa != 0 ? nans : infinities + negative, 1);
        mantissa |= std::uint64_t{exponent != 0} << 52U;
        int const place = greater(exponent - 1, 0);
        std::uint64_t rest = mantissa >> (32 - place % 32);
        std::uint64_t digit = mantissa << (place % 32) & 0xffff'ffffU;
        for (int word = place / 32; (digit | rest) != 0; ++word, digit = rest & 0xffff'ffffU, rest >>= 32U)
            add(word, negative != 0 ? -static_cast<Index>(digit) : static_cast<Index>(digit));
    }

    /// Maps the doubles to positive integers in the same order.
    SURI_FN static std::uint64_t ordinal_of(double value) {
        auto const bits = bit_cast<std::uint64_t>(value + 0.0); // Adding zero turns -0.0 into 0.0.
        return bits >> 63U != 0 ? ~bits : bits | std::uint64_t{1} << 63U;
    }

    SURI_FN static std::uint64_t merged(int word, std::uint64_t a, std::uint64_t b) {
        return word == extreme ? greater(a, b) : a + b;
    }

    SURI_FN void merge(int word, std::uint64_t other) { words[word] = merged(word, words[word], other); }

    /// Propagates the carries, so that 2^31 accumulators can then be added without overflow.
    void normalise() { carry(1); }

    /// Returns the result, and leaves the accumulator empty.
    SURI_HOST_DEVICE double take(Reduction kind) {
        double result = __builtin_nan("");
        if (words[nans] == 0)
            result = kind == Reduction::sum ? sum() : kind == Reduction::max ? greatest() : 0.0 - greatest();
        for (auto& word : words)
            word = 0;
        return result;
    }

    std::uint64_t words[size];

private:
    SURI_HOST_DEVICE double greatest() const {
        std::uint64_t const ordinal = words[extreme];
        return ordinal == 0 ? -__builtin_huge_val()
                            : bit_cast<double>(ordinal >> 63U != 0 ? ordinal << 1U >> 1U : ~ordinal);
    }

    /// Multiplies the sum by `sign`, and propagates the carries so that each digit is below 2^32. Returns whether the
    /// product is negative.
    SURI_HOST_DEVICE bool carry(Index sign) {
        Index carried = 0;
        for (int i = 0; i < digits; ++i) {
            carried += sign * static_cast<Index>(words[i]);
            words[i] = static_cast<std::uint64_t>(i + 1 < digits ? carried & 0xffff'ffff : carried);
            carried >>= 32;
        }
        return carried < 0;
    }

    SURI_HOST_DEVICE double sum() {
        if (words[infinities] != 0 || words[infinities + 1] != 0)
            return words[infinities + 1] == 0 ? __builtin_huge_val()
                   : words[infinities] == 0   ? -__builtin_huge_val()
                                              : __builtin_nan("");
        bool const negative = carry(1);
        if (negative)
            carry(-1);
        int top = digits - 1;
        while (top >= 0 && words[top] == 0)
            --top;
        if (top < 0)
            return 0;

        // The leading 64 bits round as the full sum would, because their last bit is set if any later bit is (a sticky
        // bit).
        int const zeros = countl_zero(static_cast<std::uint32_t>(words[top]));
        std::uint64_t const third_digit = (top >= 2 ? words[top - 2] : 0) << zeros;
        std::uint64_t leading = (words[top] << 32U | (top >= 1 ? words[top - 1] : 0)) << zeros | third_digit >> 32U;
        leading |= std::uint64_t{(third_digit & 0xffff'ffffU) != 0};
        for (int i = 0; i < top - 2; ++i)
            leading |= std::uint64_t{words[i] != 0};
        int const exponent = 32 * (top - 1) - zeros - 1074;
        double const size_of_sum =
            static_cast<double>(leading) * power_of_two(exponent / 2) * power_of_two(exponent - exponent / 2);
        return negative ? -size_of_sum : size_of_sum;
    }

    SURI_FN static double power_of_two(int exponent) {
        return bit_cast<double>(static_cast<std::uint64_t>(exponent + 1023) << 52U);
    }
};

/// A GPU's blocks add into this many accumulators for each reduction, so that few blocks wait for the same word.
inline constexpr int accumulator_copies = 64;

} // namespace suri::detail
