#include <support/accelerators.hpp>
#include <support/model.hpp>

#include <cmath>
#include <numbers>

namespace test {

/// The same text serves terms, values and plain doubles.
SURI_FN constexpr auto formula(auto a, auto b, auto c) {
    auto const smooth = sqrt(abs(a * b - c)) + exp(-a / 4) * sin(b) - cos(a) / (2 + tanh(+b)) + log(1 + a * a);
    return smooth + pow(abs(b), c) - c * min(a, b) + max(a, 0.5 * c) * (1 - c / 3);
}

struct Functions {
    SURI_FN constexpr void operator()(auto terms, auto values, auto a, auto b, auto c) const {
        next(terms) = formula(a, b, c);
        next(values) = formula(a(), b, c);
    }
};

struct Choices {
    SURI_FN constexpr void operator()(auto result, auto a, auto b, auto c) const {
        auto code = select(a < b, 1, 0)() + select(a <= b, 2, 0) + select(a() > b, 4, 0) + select(a >= b(), 8, 0);
        code += select(a == b || c < 0, 16, 0);
        code -= select(a != b && !(c > 0), 32, -64);
        code *= 2;
        code /= 4;
        auto power = c;
        for (int i = 0; i < 2; ++i)
            power *= c;
        next(result) = mul_add(code, power, a);
    }
};

template <class T, class Acc>
void check_pointwise(double tolerance) {
    std::mt19937 random(7);
    Model a({axis(203)}, -1, {});
    Model b = a;
    a.randomise(random);
    b.randomise(random);
    auto const grid = st::make_grid<Acc>(axis(203));
    auto const A = a.to_field<T>(grid);
    auto const B = b.to_field<T>(grid);
    auto const results = std::array{st::make_field<T>(grid, "terms"), st::make_field<T>(grid, "values"),
                                    st::make_field<T>(grid, "choices")};
    st::run(st::make_step(st::stage(Functions{}, results[0], results[1], A, B, 1.5),
                          st::stage(Choices{}, results[2], A, B, 2)));

    auto const terms = st::gather(results[0]);
    auto const values = st::gather(results[1]);
    auto const choices = st::gather(results[2]);
    for (std::size_t i = 0; i < terms.size(); ++i) {
        double const x = a(static_cast<Index>(i));
        double const y = b(static_cast<Index>(i));
        double const expected = std::sqrt(std::abs(x * y - 1.5)) + std::exp(-x / 4) * std::sin(y) -
                                std::cos(x) / (2 + std::tanh(y)) + std::log(1 + x * x) + std::pow(std::abs(y), 1.5) -
                                1.5 * std::min(x, y) + std::max(x, 0.75) / 2;
        REQUIRE(std::abs(terms[i] - expected) < tolerance);
        REQUIRE(std::abs(values[i] - expected) < tolerance);
        REQUIRE(choices[i] == ((x < y ? 3 : x == y ? 26 : 12) + 64) * 4 + x);
    }
}

TEMPLATE_LIST_TEST_CASE("functions and choices agree with plain C++, on terms and on values", "", AcceleratorsAndMock) {
    check_pointwise<double, TestType>(1e-13);
    check_pointwise<float, TestType>(5e-5);
}

inline constexpr double gravity = 8;

struct Idioms {
    static constexpr int three = 3;

    SURI_FN constexpr void operator()(auto constants, auto powers, auto a, auto c) const {
        using std::max;
        using std::min;
        decltype(a()) parts[2];
        parts[0] += gravity * a;
        parts[1] = three;
        next(constants) = max(parts[0], parts[1]) - min(a(), a()) + select(a < gravity, three, gravity);
        next(powers) = pow(a, 0) + pow(a, 1) + pow(a(), 6) + pow(a, three) + pow(c, -2) * sqrt(c);
    }
};

TEMPLATE_LIST_TEST_CASE("named constants, arrays of values, std::max and whole powers work", "", AcceleratorsAndMock) {
    auto const grid = st::make_grid<TestType>(axis(13));
    auto const a = st::make_field<float>(grid, "a");
    auto const constants = st::make_field<float>(grid, "constants");
    auto const powers = st::make_field<float>(grid, "powers");
    st::assign(a, [](double x) { return x - 3.5; });
    st::run(st::make_step(st::stage(Idioms{}, constants, powers, a, 4)));
    std::vector<float> expected_constants;
    std::vector<float> expected_powers;
    for (int x = -3; x < 10; ++x) {
        expected_constants.push_back(static_cast<float>(std::max(8 * x, 3) - x + (x < 8 ? 3 : 8)));
        expected_powers.push_back(static_cast<float>(1 + x + std::pow(x, 6) + std::pow(x, 3) + 0.125));
    }
    CHECK(st::gather(constants) == expected_constants);
    CHECK(st::gather(powers) == expected_powers);
}

struct Operators {
    SURI_FN constexpr void operator()(auto flux, auto curl, auto nested, auto T, auto k) const {
        next(flux) = ddx(avg_x(k) * ddx(T)) + ddy(avg_y(k) * ddy(T)) + ddz(ddz(T) * avg_z(k));
        next(curl) = avg_x(avg_y(ddx(ddy(T)))) - 3 * avg_z(ddz(2 * T + k));
        next(nested) = laplace(laplace(T) * k) + (k * T)(1, 0, -1);
    }
};

TEMPLATE_LIST_TEST_CASE("operators compose, each with its own axis's spacing", "", AcceleratorsAndMock) {
    std::mt19937 random(3);
    std::vector const axes{axis(21, true, 0.5), axis(6, true, 2), axis(9, true, 4)};
    Model t(axes, -1, {});
    Model k = t;
    t.randomise(random);
    k.randomise(random);
    auto const grid = st::make_grid<TestType>(axes[0], axes[1], axes[2]);
    auto const make = [&] { return st::make_field<double>(grid, "result"); };
    auto const results = std::array{make(), make(), make()};
    st::run(st::make_step(st::stage(Operators{}, results[0], results[1], results[2], t.to_field<double>(grid),
                                    k.to_field<double>(grid))));

    auto const check = [&](auto const& field, auto const& expected) {
        Model result = t;
        result.update(expected);
        CHECK(st::gather(field) == result.points());
    };
    check(results[0], [&](Index x, Index y, Index z) {
        auto const gain = [&](Index i, Index j, Index l) {
            return (k(i, j, l) + k(x, y, z)) / 2 * (t(i, j, l) - t(x, y, z));
        };
        return 4 * (gain(x - 1, y, z) + gain(x + 1, y, z)) + (gain(x, y - 1, z) + gain(x, y + 1, z)) / 4 +
               (gain(x, y, z - 1) + gain(x, y, z + 1)) / 16;
    });
    check(results[1], [&](Index x, Index y, Index z) {
        return (t(x + 1, y + 1, z) - t(x + 1, y - 1, z) - t(x - 1, y + 1, z) + t(x - 1, y - 1, z)) / 4 -
               3 * (2 * t(x, y, z + 1) + k(x, y, z + 1) - 2 * t(x, y, z - 1) - k(x, y, z - 1)) / 8;
    });
    auto const laplace = [](auto const& f, Index x, Index y, Index z) {
        return 4 * (f(x - 1, y, z) + f(x + 1, y, z)) + (f(x, y - 1, z) + f(x, y + 1, z)) / 4 +
               (f(x, y, z - 1) + f(x, y, z + 1)) / 16 - 8.625 * f(x, y, z);
    };
    check(results[2], [&](Index x, Index y, Index z) {
        auto const inner = [&](Index i, Index j, Index l) { return laplace(t, i, j, l) * k(i, j, l); };
        return laplace(inner, x, y, z) + k(x + 1, y, z - 1) * t(x + 1, y, z - 1);
    });
}

struct Heat {
    SURI_FN constexpr void operator()(auto T, auto dt) const { next(T) = T + dt * laplace(T); }
};

/// The largest error of a decaying mode between two walls, against the exact solution.
template <class Acc>
double mode_error(Index cells, st::Boundary const& walls, double phase) {
    using std::numbers::pi;
    auto const T = st::make_field<double>(st::make_grid<Acc>(st::Axis{.cells = cells}), "T", walls);
    st::assign(T, [&](double x) { return 2 + std::sin(pi * x + phase); });
    double const h = 1 / static_cast<double>(cells);
    st::run(st::make_step(st::stage(Heat{}, T, h * h / 4)), cells * cells / 4);
    double error = 0;
    double x = h / 2;
    for (double const value : st::gather(T)) {
        error = std::max(error, std::abs(value - 2 - std::sin(pi * x + phase) * std::exp(-pi * pi / 16)));
        x += h;
    }
    return error;
}

TEMPLATE_LIST_TEST_CASE("diffusion between walls converges at second order", "", AcceleratorsAndMock) {
    for (auto const& [walls, phase] :
         {std::pair(st::dirichlet(2), 0.0), std::pair(st::neumann(0), std::numbers::pi / 2)})
        CHECK(std::abs(mode_error<TestType>(16, walls, phase) / mode_error<TestType>(32, walls, phase) - 4) < 0.05);
}

TEMPLATE_LIST_TEST_CASE("what a float cannot hold is refused, and a double can", "", AcceleratorsAndMock) {
    auto const galaxy = st::make_grid<TestType>(axis(4, true, 3e22));
    auto const small = st::make_field<float>(st::make_grid<TestType>(axis(4, true)), "T");
    CHECK_ERROR(st::stage(Heat{}, st::make_field<float>(galaxy, "T"), 1), "\"Heat\"", "spacing 3e+22", "double fields");
    CHECK_ERROR(st::stage(Heat{}, small, 1e39), "argument 2, 1e+39", "float");
    CHECK_ERROR(st::make_field<float>(galaxy, "T", st::dirichlet(1e39)), "boundary value 1e+39");
    CHECK_NOTHROW(st::stage(Heat{}, st::make_field<double>(galaxy, "T"), 1e39));
}

struct Cancel {
    SURI_FN constexpr void operator()(auto result, auto a, auto tiny) const {
        next(result) = (a + tiny - a) + (a + 1e-10 - a);
    }
};

TEMPLATE_LIST_TEST_CASE("numbers and literals take the precision of the widest field", "", AcceleratorsAndMock) {
    auto const grid = st::make_grid<TestType>(axis(19));
    auto const one = st::make_field<float>(grid, "one");
    auto const narrow = st::make_field<float>(grid, "narrow");
    auto const wide = st::make_field<double>(grid, "wide");
    st::assign(one, 1);
    st::assign(narrow, 1);
    st::run(st::make_step(st::stage(Cancel{}, narrow, one, 1e-10), st::stage(Cancel{}, wide, one, 1e-10)));
    CHECK(st::gather(narrow) == std::vector<float>(19, 0));
    CHECK(st::gather(wide) == std::vector<double>(19, 2 * (1 + 1e-10 - 1)));
}

struct Contractible {
    SURI_FN constexpr void operator()(auto result, auto a, auto b) const {
        auto const p = a() * b(1, 0);
        auto const q = a(0, 1) * b();
        next(result) = select(a > b, p + q, p - a) + ddy(avg_y(a) * ddy(b)) + (q - b);
    }
};

TEMPLATE_LIST_TEST_CASE("a point's bits do not depend on its place in a pack or a column", "", AcceleratorsAndMock) {
    constexpr Index n = 23;
    auto const grid = st::make_grid<TestType>(axis(n, true, 0.3), axis(n, true, 0.7));
    auto const compute = [&](Index shift) {
        auto const noise = [&](double seed) {
            auto const field = st::make_field<double>(grid, "noise");
            st::assign(field, [&, i = Index{0}](double, double) mutable {
                auto const [x, y] = position_of(i++, suri::Vec{n, n}) + shift;
                return std::sin(seed * static_cast<double>(x % n + y % n * n));
            });
            return field;
        };
        auto const result = st::make_field<double>(grid, "result");
        st::run(st::make_step(st::stage(Contractible{}, result, noise(1.1), noise(2.3))));
        return st::gather(result);
    };
    auto const plain = compute(0);
    for (Index const shift : {1, 2, 3, 9}) {
        Index i = 0;
        for (double const value : compute(shift)) {
            auto const [x, y] = position_of(i++, suri::Vec{n, n}) + shift;
            REQUIRE(value == plain[static_cast<std::size_t>(x % n + y % n * n)]);
        }
    }
}

} // namespace test
