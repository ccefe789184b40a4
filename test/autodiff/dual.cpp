#include "support.hpp"

namespace test {
namespace {

constexpr int dual_functions = 16;

template <class X>
SURI_FN X some_function(Index which, X x) {
    using namespace suri;
    // clang-format off
    switch (which) {
    case 0:  return (x * x - 3) / (2 + x) - x;
    case 1:  return sqrt(x) + 2 * cbrt(x) + 3 * suri::rsqrt(x);
    case 2:  return exp(x) + 2 * exp2(x) + 3 * expm1(x);
    case 3:  return log(x) + 2 * log2(x) + 3 * log10(x) + 4 * log1p(x);
    case 4:  return sin(x) + 2 * cos(x) + 3 * tan(x);
    case 5:  return asin(x) + 2 * acos(x) + 3 * atan(x);
    case 6:  return sinh(x) + 2 * cosh(x) + 3 * tanh(x);
    case 7:  return asinh(x) + 2 * acosh(1 + x) + 3 * atanh(x);
    case 8:  return erf(x) + 2 * erfc(x);
    case 9:  return pow(x, 2.5) + pow(2.0, x) + pow(x, x);
    case 10: return hypot(x, x * x) + atan2(x, 1 - x);
    case 11: return abs(-x) + min(x, x * x) + 2 * max(x, 0.1) + clamp(x, 0.0, 1.0);
    case 12: return x * (floor(9 * x) + ceil(x) + trunc(x) + round(x) + rint(x));
    case 13: return tgamma(x) + tgamma(-2 * x) + tgamma(9 * x);
    case 14: return fmod(7 * x, x * x) + 2 * remainder(7 * x, x * x);
    default: return fma(x, x, -x) + copysign(x, -1.0);
    }
    // clang-format on
}

struct EachFunction {
    template <class X>
    SURI_FN void operator()(auto const& acc, suri::View<X> values) const {
        for (Index const i : suri::elements(acc, dual_functions))
            values(i) = some_function(i, values(i));
    }
};

} // namespace

TEMPLATE_LIST_TEST_CASE("a kernel that is given dual numbers computes its derivative", "", Accelerators) {
    using Dual = suri::Dual<double>;
    auto const queue = suri::make_queue<TestType>();
    auto const values = uploaded(queue, std::vector<Dual>(dual_functions, {0.6, 2}));
    suri::launch(queue, dual_functions, EachFunction{}, values.view());
    auto const found = download(queue, values);
    for (Index i = 0; auto const& [value, derivative] : found) {
        CAPTURE(i);
        check_close(value, some_function(i, 0.6), 1e-14);
        check_close(derivative, (some_function(i, 0.6 + 1e-6) - some_function(i, 0.6 - 1e-6)) / 1e-6, 1e-8);
        ++i;
    }
}

TEST_CASE("dual numbers have the kinks of stencils") {
    suri::Dual<float> const x{0, 1};
    suri::Dual<float> const y{0, 5};
    CHECK(abs(x).derivative == 0);
    CHECK(sqrt(x).derivative == 0);
    CHECK(pow(x, 0.5).derivative == 0);
    CHECK(pow(x, 1 + y).derivative == 1);
    CHECK(min(x, y).derivative == 1);
    CHECK(max(y, x).derivative == 5);
    CHECK(log(suri::Dual<float>(0)).derivative == 0);
}

} // namespace test
