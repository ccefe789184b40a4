#include <support/catch.hpp>

#include <suri/kernel/random.hpp>

#include <algorithm>
#include <cmath>
#include <numbers>
#include <random>
#include <vector>

static_assert(std::uniform_random_bit_generator<suri::Philox>);

TEMPLATE_TEST_CASE("a normal draw is the Box-Muller transform of two uniform ones", "", float, double) {
    suri::Philox for_normal(5, 6);
    suri::Philox for_uniform(5, 6);
    long double worst = 0;
    for (int i = 0; i < 100'000; ++i) {
        long double const u = suri::uniform<TestType>(for_uniform);
        long double const v = suri::uniform<TestType>(for_uniform);
        long double const radius = std::sqrt(-2 * std::log(1 - u));
        long double const expected = radius * std::cos(std::numbers::pi_v<long double> * v);
        worst = std::max(worst, std::abs(suri::normal<TestType>(for_normal) - expected) / radius);
    }
    CHECK(worst < 4 * std::numeric_limits<TestType>::epsilon());
}

TEMPLATE_TEST_CASE("draws from neighbouring streams pass the Kolmogorov-Smirnov test", "", float, double) {
    constexpr int count = 50'000;
    std::vector<double> uniforms;
    std::vector<double> normals;
    for (int stream = 0; stream < count; ++stream) {
        suri::Philox random(1, stream);
        uniforms.push_back(suri::uniform<TestType>(random));
        normals.push_back(std::erfc(-suri::normal<TestType>(random) / std::numbers::sqrt2) / 2);
    }
    for (auto* const quantiles : {&uniforms, &normals}) {
        std::ranges::sort(*quantiles);
        double distance = 0;
        for (std::size_t i = 0; i < count; ++i)
            distance = std::max(distance, std::abs((*quantiles)[i] - static_cast<double>(i) / count));
        CHECK(distance * std::sqrt(count) < 1.95); // p = 0.001
    }
}
