// Bit counts, maths, complex and random numbers, computed in kernels.
#include <support/accelerators.hpp>

#include <suri/complex.hpp>
#include <suri/random.hpp>

#include <bit>
#include <cmath>
#include <complex>

namespace test {

using suri::Vec;

struct CountBits {
    SURI_FN void operator()(suri::Accelerator auto const& acc, auto words, auto out) const {
        for (Index const i : suri::elements(acc, words.extents()))
            out[i] = suri::popcount(words[i]) * 10000 + suri::countl_zero(words[i]) * 100 + suri::countr_zero(words[i]);
    }
};

template <class Acc, class T>
void check_bits(std::vector<T> const& words) {
    auto const queue = suri::make_queue<Acc>();
    auto const out = filled(queue, Vec{words.size()}, 0);
    suri::launch(queue, words.size(), CountBits{}, uploaded(queue, words), out);
    CHECK(download(queue, out) == tabulate(std::ssize(words), [&](Index i) {
              T const word = words[static_cast<std::size_t>(i)];
              return std::popcount(word) * 10000 + std::countl_zero(word) * 100 + std::countr_zero(word);
          }));
}

TEMPLATE_LIST_TEST_CASE("bits are counted as by <bit>", "", Accelerators) {
    check_bits<TestType, std::uint8_t>({0, 1, 0x28, 0xff});
    check_bits<TestType, std::uint32_t>({0, 1, 0x00f0a000, 0x80000000});
    check_bits<TestType, std::uint64_t>({0, 1, 0x00f0a00000000000, ~0ULL});
}

// The same calls in two namespaces.
#define REAL_FUNCTIONS(in, x, y)                                                                                       \
    {in::sqrt(x),     in::cbrt(x),     in::exp(x),     in::exp2(x),         in::expm1(x),       in::log(x),            \
     in::log2(x),     in::log10(x),    in::log1p(x),   in::sin(x),          in::cos(x),         in::tan(x),            \
     in::asin(x),     in::acos(x),     in::atan(x),    in::sinh(x),         in::cosh(x),        in::tanh(x),           \
     in::asinh(x),    in::acosh(-y),   in::atanh(x),   in::erf(x),          in::erfc(x),        in::tgamma(x),         \
     in::floor(y),    in::ceil(y),     in::trunc(y),   in::round(y),        in::rint(y),        in::pow(x, y),         \
     in::atan2(x, y), in::hypot(x, y), in::fmod(y, x), in::remainder(y, x), in::copysign(x, y), in::fma(x, y, x),      \
     in::abs(y),      in::min(x, y),   in::max(x, y),  in::clamp(x, y, -x)}

#define COMPLEX_FUNCTIONS(in, a, b, x)                                                                                 \
    {a + b,                                                                                                            \
     a - b,                                                                                                            \
     a * b,                                                                                                            \
     a / b,                                                                                                            \
     b / a,                                                                                                            \
     -a,                                                                                                               \
     a + x,                                                                                                            \
     x - a,                                                                                                            \
     a * x,                                                                                                            \
     x * a,                                                                                                            \
     a / x,                                                                                                            \
     x / a,                                                                                                            \
     in::conj(a),                                                                                                      \
     in::abs(a),                                                                                                       \
     in::arg(a),                                                                                                       \
     in::norm(a),                                                                                                      \
     in::polar(x, x),                                                                                                  \
     in::exp(a),                                                                                                       \
     in::log(a),                                                                                                       \
     in::sqrt(a),                                                                                                      \
     in::sqrt(b),                                                                                                      \
     in::pow(a, b),                                                                                                    \
     in::sin(a),                                                                                                       \
     in::cos(a),                                                                                                       \
     (a * huge) / (b * huge),                                                                                          \
     in::sqrt(a - a)}

template <class T>
constexpr T huge_of = static_cast<T>(sizeof(T) == 4 ? 1e30 : 1e300);

struct Evaluate {
    template <class T>
    SURI_FN void operator()(suri::Accelerator auto const&, T x, T y, suri::Complex<T> a, suri::Complex<T> b, auto reals,
                            auto complexes) const {
        T const values[] = REAL_FUNCTIONS(suri, x, y);
        int i = 0;
        for (T const value : values)
            reals[i++] = value;
        T const infinity = x / (y + T(2.5));
        T sine = 0;
        T cosine = 0;
        suri::sincos(x, &sine, &cosine);
        bool const classified = suri::abs(sine / cosine - suri::tan(x)) < 1e-6 && suri::lround(y) == -3 &&
                                suri::llround(x) == 0 && suri::isinf(-infinity) && suri::isnan(infinity * 0) &&
                                suri::isfinite(x) && !suri::isinf(x) && !suri::isnan(infinity) &&
                                !suri::isfinite(infinity * 0);
        reals[i] = classified ? suri::rsqrt(x) : 0;

        T const huge = huge_of<T>;
        suri::Complex<T> const results[] = COMPLEX_FUNCTIONS(suri, a, b, x);
        i = 0;
        for (auto result : results) {
            result *= b;
            result += 1;
            result -= 1;
            complexes[i++] = result /= b;
        }
    }
};

template <class Acc, class T>
void check_maths() {
    T const x = 0.375;
    T const y = -2.5;
    T const huge = huge_of<T>;
    std::complex<T> const a(-0.75, -1.25);
    std::complex<T> const b(2, 0.5);
    std::vector<T> reals = REAL_FUNCTIONS(std, x, y);
    reals.push_back(1 / std::sqrt(x));
    std::vector<std::complex<T>> const complexes = COMPLEX_FUNCTIONS(std, a, b, x);

    auto const queue = suri::make_queue<Acc>();
    auto const real_out = suri::alloc<T>(queue, reals.size());
    auto const complex_out = suri::alloc<suri::Complex<T>>(queue, complexes.size());
    suri::launch(queue, 1, Evaluate{}, x, y, suri::Complex<T>(a), suri::Complex<T>(b), real_out, complex_out);
    T const tolerance = 16 * std::numeric_limits<T>::epsilon();
    std::size_t i = 0;
    for (T const found : download(queue, real_out)) {
        CAPTURE(i, found);
        CHECK(std::abs(found - reals[i]) <= tolerance * std::abs(reals[i]));
        ++i;
    }
    i = 0;
    for (std::complex<T> const found : download(queue, complex_out)) {
        CAPTURE(i, found);
        CHECK(std::abs(found - complexes[i]) <= tolerance * std::abs(complexes[i]));
        ++i;
    }
}

TEMPLATE_LIST_TEST_CASE("real and complex functions agree with the standard library", "", Accelerators) {
    check_maths<TestType, float>();
    check_maths<TestType, double>();
}

struct Quotients {
    SURI_FN void operator()(suri::Accelerator auto const& acc, auto numbers, auto out) const {
        for (auto const [i, j] : suri::elements(acc, out.extents()))
            out(i, j) = numbers[i] / numbers[j];
    }
};

TEMPLATE_LIST_TEST_CASE("complex division treats zeros and infinities as std::complex does", "", Accelerators) {
    std::vector<std::complex<double>> const numbers{{0, 0},  {-0.0, 0},     {1, 0},
                                                    {-2, 4}, {HUGE_VAL, 1}, {-HUGE_VAL, HUGE_VAL}};
    auto const queue = suri::make_queue<TestType>();
    auto const out = suri::alloc<suri::Complex<double>>(queue, 6, 6);
    suri::launch(queue, out.extents(), Quotients{},
                 uploaded(queue, std::vector<suri::Complex<double>>(numbers.begin(), numbers.end())), out);
    auto const same = [](double a, double b) {
        return a == b || std::abs(a - b) < 1e-15 || (std::isnan(a) && std::isnan(b));
    };
    for (std::size_t i = 0; auto const found : download(queue, out)) {
        auto const wanted = numbers[i % 6] / numbers[i / 6];
        CAPTURE(i++, found.real(), found.imag(), wanted);
        CHECK((same(found.real(), wanted.real()) && same(found.imag(), wanted.imag())));
    }
}

TEST_CASE("Complex and std::complex mix in either order") {
    auto const mix = [](auto z, auto narrow) {
        std::complex<double> s(2, -1);
        s += z;
        s *= narrow;
        z -= s;
        s /= z;
        z = std::complex<float>(0.5, 3);
        narrow *= s;
        z += narrow;
        narrow = z;
        s -= s * z + pow(s, z) / pow(2.0, z) + double{real(narrow)};
        // A zero keeps its sign, and so chooses the root.
        return s + sqrt(conj(decltype(z)(-5)) + 1.0) + sqrt(1.0 - decltype(z)(10));
    };
    std::complex<double> const found = mix(suri::Complex(1.0, 2.0), suri::Complex(0.25F, 1.0F));
    CHECK(std::abs(found - mix(std::complex(1.0, 2.0), std::complex(0.25F, 1.0F))) < 1e-6);
}

static_assert(suri::max(0, 2.5) == 2.5 && std::same_as<decltype(suri::min(1.0F, 0.5)), float>);

struct Words {
    SURI_FN void operator()(suri::Accelerator auto const&, suri::Philox random, auto out) const {
        for (int i = 0; i < out.extents()[0]; ++i)
            out[i] = random();
    }
};

TEMPLATE_LIST_TEST_CASE("Philox gives Random123's published vectors", "", Accelerators) {
    auto const queue = suri::make_queue<TestType>();
    auto const words = [&](suri::Philox const& random, int count) {
        auto const out = suri::alloc<std::uint32_t>(queue, count);
        suri::launch(queue, 1, Words{}, random, out);
        return download(queue, out);
    };
    using List = std::vector<std::uint32_t>;
    CHECK(words(suri::Philox(0), 4) == List{0x6627e8d5, 0xe169c58d, 0xbc57ac4c, 0x9b00dbd8});
    CHECK(words(suri::Philox(-1, -1, -1), 4) == List{0x408f276d, 0x41c83b0e, 0xa20bc7c6, 0x6d5451fd});
    // From one group earlier, to cover the step of the counter.
    auto const later = words(suri::Philox(0x299f31d0a4093822, 0x0370734413198a2e, 0x85a308d3243f6a88 - 1), 8);
    CHECK(List(later.begin() + 4, later.end()) == List{0xd16cfe09, 0x94fdcceb, 0x5001e420, 0x24126ea1});
}

struct Draw {
    SURI_FN static Vec<4, double> of(Index stream) {
        suri::Philox random(2024, stream);
        double const first = suri::uniform(random);
        double const second = suri::uniform<float>(random);
        double const third = suri::normal(random);
        return {first, second, third, suri::normal<float>(random)};
    }

    SURI_FN void operator()(suri::Accelerator auto const& acc, auto out) const {
        for (auto i : suri::elements(acc, out.extents()))
            out(i) = of(i);
    }
};

TEMPLATE_LIST_TEST_CASE("uniform and normal draws have the host's bits", "", Accelerators) {
    auto const queue = suri::make_queue<TestType>();
    auto const out = suri::alloc<Vec<4, double>>(queue, 5000);
    suri::launch(queue, 5000, Draw{}, out);
    CHECK((download(queue, out) == tabulate(5000, &Draw::of)));
}

} // namespace test
