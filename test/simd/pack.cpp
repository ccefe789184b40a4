// Built once for each instruction set. Every lane is compared with scalar arithmetic.
#include <support/catch.hpp>

#include <suri/simd/math.hpp>

#include <boost/mp11/list.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <random>
#include <vector>

#ifdef EXPECTED_BYTES
static_assert(sizeof(suri::Pack<double>) == EXPECTED_BYTES && suri::native_width<float> == EXPECTED_BYTES / 4);
#endif

namespace {

using suri::Pack;
using RealPacks = boost::mp11::mp_list<Pack<float>, Pack<double>, Pack<double, 1>, Pack<float, 2>, Pack<double, 16>>;
using AllPacks = boost::mp11::mp_push_back<RealPacks, Pack<int>, Pack<std::int64_t>>;

template <class P>
P random_pack(unsigned seed) {
    std::mt19937 random(seed);
    std::array<typename P::Element, P::width> values{};
    for (auto& value : values)
        value = static_cast<typename P::Element>((static_cast<double>(random() % 2000) + 7.3) / 7 *
                                                 (random() % 2 == 0 ? 1 : -1));
    return P::load(values.data());
}

} // namespace

TEMPLATE_LIST_TEST_CASE("packs compute lane by lane", "", AllPacks) {
    using T = typename TestType::Element;
    auto const a = random_pack<TestType>(1);
    auto const b = select(TestType::iota() == 1, a, random_pack<TestType>(2));
    auto c = a;
    c += b;
    c *= 2;
    c -= a;
    c /= b;
    T total = 0;
    for (int i = 0; i < TestType::width; ++i) {
        CHECK((a + b)[i] == a[i] + b[i]);
        CHECK((3 - a)[i] == 3 - a[i]);
        CHECK((-a * b)[i] == -a[i] * b[i]);
        CHECK(c[i] == ((a[i] + b[i]) * 2 - a[i]) / b[i]);
        CHECK(min(a, b)[i] == std::min(a[i], b[i]));
        CHECK(max(a, b)[i] == std::max(a[i], b[i]));
        CHECK(abs(a)[i] == std::abs(a[i]));
        CHECK((a < b)[i] == (a[i] < b[i]));
        CHECK((a <= b)[i] == (a[i] <= b[i]));
        CHECK((a > b)[i] == (a[i] > b[i]));
        CHECK((a >= b)[i] == (a[i] >= b[i]));
        CHECK((a == b)[i] == (a[i] == b[i]));
        CHECK((a != b)[i] == (a[i] != b[i]));
        CHECK(((a > 0 && b > 0) || !(a < b))[i] == ((a[i] > 0 && b[i] > 0) || a[i] >= b[i]));
        CHECK(Pack<double, TestType::width>(a)[i] == static_cast<double>(a[i]));
        total += a[i];
    }
    CHECK(sum(a) == total);
    CHECK(any(TestType::iota() == TestType::width - 1));
    CHECK_FALSE(any(TestType::iota() < 0));
    CHECK(all(TestType::iota() >= 0));
    CHECK_FALSE(all(TestType::iota() > 0));
}

TEMPLATE_LIST_TEST_CASE("functions of packs are those of the C library", "", RealPacks) {
    using T = typename TestType::Element;
    auto const a = abs(random_pack<TestType>(3)) / 64;
    auto const near = [](T found, T expected) {
        return found == expected ||
               std::abs(found - expected) <= 4 * std::numeric_limits<T>::epsilon() * std::abs(expected);
    };
    for (int i = 0; i < TestType::width; ++i) {
        T const volatile x = a[i];
        CHECK(sqrt(a)[i] == std::sqrt(x));
        CHECK(near(exp(a)[i], std::exp(x)));
        CHECK(near(log(a)[i], std::log(x)));
        CHECK(near(sin(a)[i], std::sin(x)));
        CHECK(near(cos(a)[i], std::cos(x)));
        CHECK(near(pow(a, 1.5)[i], std::pow(x, T(1.5))));
        CHECK(std::signbit(TestType(-0.0)[i]));
        CHECK_FALSE(std::signbit(abs(TestType(-0.0))[i]));
    }
}

TEMPLATE_LIST_TEST_CASE("each function of the C library gives every lane its value", "", RealPacks) {
    using T = typename TestType::Element;
    for (T const start : {T(-0.9), T(0.1), T(1.2)}) {
        TestType const a = start + TestType::iota() / 64;
        TestType const b = a + 0.3;
        auto const check = [](char const* name, T found, T wanted) {
            CAPTURE(name, found, wanted);
            CHECK((std::isnan(wanted)
                       ? std::isnan(found)
                       : std::abs(found - wanted) <= 5 * std::numeric_limits<T>::epsilon() * std::abs(wanted)));
        };
        for (int lane = 0; lane < TestType::width; ++lane) {
#define CHECK_LANE(name, arity, ...)                                                                                   \
    check(#name, name(SURI_OPERANDS_##arity(, ))[lane], std::name(SURI_OPERANDS_##arity(, [lane])));
            SURI_MATH_FUNCTIONS(CHECK_LANE)
#undef CHECK_LANE
            CHECK(fma(a, b, -a)[lane] == std::fma(a[lane], b[lane], -a[lane]));
        }
    }
}

// Rows end in partial packs, and a schedule may cut them anywhere.
TEMPLATE_LIST_TEST_CASE("a lane's bits do not depend on the other lanes, however strange", "", RealPacks) {
    using T = typename TestType::Element;
    using Limits = std::numeric_limits<T>;
    auto const all_of = [](TestType a) {
        TestType const b = a + 0.3;
        std::vector<T> results{pow(a, a)[0]};
#define FIRST_LANE(name, arity, ...) results.push_back(name(SURI_OPERANDS_##arity(, ))[0]);
        SURI_MATH_FUNCTIONS(FIRST_LANE)
#undef FIRST_LANE
        std::ranges::replace_if(results, [](T x) { return std::isnan(x); }, T{7});
        return results;
    };
    for (T const other :
         {T(1e9), T(-1e30), T(0), T(0.4), T(-3), Limits::denorm_min(), Limits::infinity(), Limits::quiet_NaN()})
        for (int i = -100; i < 200; ++i)
            REQUIRE(all_of(select(TestType::iota() == 0, TestType(T(i) / 23), TestType(other))) == all_of(T(i) / 23));
    CHECK(exp(TestType(-Limits::infinity()))[0] == 0);
    CHECK(std::isnan(log(TestType(-1))[0]));
    CHECK(pow(TestType(-2), 3.0)[0] == -8);
}

TEMPLATE_LIST_TEST_CASE("mul_add is fused where it can be, and a rounded product never", "", RealPacks) {
    using T = typename TestType::Element;
    // (1 + e)(1 - e) rounds to 1, so only a fused operation sees the e².
    T const volatile e = std::numeric_limits<T>::epsilon();
    TestType const a = 1 + e;
    TestType const b = 1 - e;
    CHECK(all(mul_add(a, b, -1) == (suri::detail::has_fma ? -e * e : 0)));
    CHECK(all(suri::detail::rounded_product(a, b) - 1 == 0));
}

TEMPLATE_LIST_TEST_CASE("partial loads and stores touch only their lanes", "", AllPacks) {
    using T = typename TestType::Element;
    constexpr int width = TestType::width;
    auto const a = random_pack<TestType>(4);
    for (int last = 1; last <= width; ++last) {
        std::vector<T> exact(static_cast<std::size_t>(last)); // a sanitizer sees any access beyond it
        a.store(exact.data(), 0, last);
        auto const loaded = TestType::load(exact.data(), last);
        for (int i = 0; i < width; ++i)
            CHECK(loaded[i] == a[i < last ? i : 0]);

        for (int first = 0; first <= last; ++first) {
            std::array<T, width> memory{};
            a.store(memory.data(), first, last);
            auto const lane = TestType::iota();
            CHECK(all(TestType::load(memory.data()) == select(lane >= first && lane < last, a, 0)));
        }
    }
}

TEMPLATE_LIST_TEST_CASE("a streaming store writes the whole pack", "", RealPacks) {
    auto const a = random_pack<TestType>(5);
    alignas(128) std::array<typename TestType::Element, TestType::width> memory{};
    suri::detail::stream(memory.data(), a);
    suri::detail::finish_streaming();
    CHECK(all(TestType::load(memory.data()) == a));
}
