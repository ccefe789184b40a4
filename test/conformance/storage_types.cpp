#include <support/accelerators.hpp>

#include <suri/algorithm.hpp>
#include <suri/half.hpp>
#include <suri/short_vec.hpp>

#include <cmath>
#include <utility>

template <>
inline constexpr bool suri::enable_bitwise<std::pair<int, float>> = true;

namespace test {

using suri::Vec;

/// Returns the value of a positive number of 16 bits, from the definition of its format.
inline double value_of_bits(Index bits, int fraction_bits) {
    auto const exponent = static_cast<int>(bits >> fraction_bits);
    int const bias = (1 << (14 - fraction_bits)) - 1;
    Index const fraction = bits % (1 << fraction_bits) + (exponent > 0 ? 1 << fraction_bits : 0);
    return std::ldexp(static_cast<double>(fraction), std::max(exponent, 1) - bias - fraction_bits);
}

struct RoundTrip {
    SURI_FN void operator()(suri::Accelerator auto const& acc, auto given, auto narrow, auto widened) const {
        for (Index const i : suri::elements(acc, given.size())) {
            narrow[i] = given[i];
            widened[i] = narrow[i];
        }
    }
};

template <class T, class Acc>
void check_rounding(suri::Queue<Acc> const& queue, int fraction_bits) {
    Index const infinity = ((Index{1} << (15 - fraction_bits)) - 1) << fraction_bits;
    std::vector<double> given;
    std::vector<Index> expected;
    for (Index bits = 0; bits < infinity; bits += bits < 300 || bits > infinity - 300 ? 1 : 7) {
        double const tie = (value_of_bits(bits, fraction_bits) + value_of_bits(bits + 1, fraction_bits)) / 2;
        given.insert(given.end(),
                     {-value_of_bits(bits, fraction_bits), std::nextafter(tie, 0), tie, std::nextafter(tie, 1e300)});
        expected.insert(expected.end(), {bits + 0x8000, bits, bits + bits % 2, bits + 1});
    }
    given.insert(given.end(), {1e300, -HUGE_VAL, 1e-300, std::nan("")});
    expected.insert(expected.end(), {infinity, infinity + 0x8000, 0});
    auto const narrow = suri::alloc<T>(queue, given.size());
    auto const widened = suri::alloc<float>(queue, given.size());
    suri::launch(queue, narrow.size(), RoundTrip{}, uploaded(queue, given), narrow, widened);

    auto const stored = download(queue, narrow);
    auto const values = download(queue, widened);
    Index wrong = 0;
    for (std::size_t i = 0; i < expected.size(); ++i) {
        double const size =
            expected[i] % 0x8000 == infinity ? HUGE_VAL : value_of_bits(expected[i] % 0x8000, fraction_bits);
        wrong += stored[i].bits() != expected[i] || values[i] != (expected[i] < 0x8000 ? size : -size);
    }
    CHECK(wrong == 0);
    CHECK(std::isnan(values.back()));
}

TEMPLATE_LIST_TEST_CASE("numbers of 16 bits round once, to the nearest or the even", "", Accelerators) {
    check_rounding<suri::Half>(suri::make_queue<TestType>(), 10);
    check_rounding<suri::BFloat16>(suri::make_queue<TestType>(), 7);
}

TEMPLATE_LIST_TEST_CASE("NaNs of 16 bits sort last, and a search passes them by", "", Accelerators) {
    auto const queue = suri::make_queue<TestType>();
    auto const keys = uploaded(queue, tabulate(90, [](Index i) {
                                   return suri::Half(i % 3 == 0 ? std::nan("") : static_cast<double>(90 - i));
                               }));
    suri::sort(queue, keys);
    auto const found = suri::alloc<int>(queue, 3);
    suri::upper_bound(queue, found, keys, uploaded(queue, std::vector<suri::Half>{2, 4.5, 1000}));
    CHECK(download(queue, found) == std::vector{2, 3, 60});
}

struct SmallValues {
    SURI_FN void operator()(suri::Accelerator auto const& acc, auto vectors, auto pairs,
                            std::pair<int, float> extra) const {
        vectors[1] += 2 * vectors[0] - suri::Float4{1, 0, 0, 1} / 2.0;
        vectors[0] = -vectors[0] * vectors[0];
        Vec<2> at{17, -4};
        at += Vec<2, int>{1, 2};
        at *= 2;
        at = -at % 5;
        suri::Half half = 1.5;
        half *= static_cast<float>(suri::pow(2, 3.0F));
        pairs[0] = suri::shuffle(
            acc, std::pair<int, float>{extra.first + static_cast<int>(10 * at[0] + at[1]), half + extra.second}, 0);
    }
};

TEMPLATE_LIST_TEST_CASE("kernels compute with short vectors, positions, and types that were allowed in buffers", "",
                        Accelerators) {
    static_assert(alignof(suri::Float4) == 16 && alignof(suri::Float2) == 8 && sizeof(suri::Float3) == 12 &&
                  alignof(suri::Double4) == 16);
    static_assert(std::same_as<decltype(suri::pow(2, 3)), double> &&
                  std::same_as<decltype(suri::pow(2.0F, 3.0)), float>);
    static_assert(std::same_as<decltype(Vec<1>(3) % 2), Index> && !suri::Bitwise<std::pair<int, int>>);
    auto const queue = suri::make_queue<TestType>();
    auto const vectors = uploaded(queue, std::vector<suri::Float4>{{1, 2, 3, 4}, {10, 20, 30, 40}});
    auto const pairs = filled(queue, Vec{2}, std::pair{7, 0.5F});
    suri::launch(queue, 1, SmallValues{}, vectors, pairs, std::pair{100, 0.25F});
    CHECK((download(queue, vectors) == std::vector<suri::Float4>{{-1, -4, -9, -16}, {11.5, 24, 36, 47.5}}));
    CHECK((download(queue, pairs) == std::vector{std::pair{94, 12.25F}, std::pair{7, 0.5F}}));
}

} // namespace test
