#include <support/accelerators.hpp>
#include <support/model.hpp>

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

namespace test {

TEMPLATE_LIST_TEST_CASE("sum, min and max count every point once, and no ghost or padding", "", AcceleratorsAndMock) {
    std::mt19937 random(5);
    // Rows shorter than a pack, longer than a segment, and more of them than there are groups.
    for (auto const& [x, y, z] : {Position{1, 2, 1}, Position{9001, 2, 2}, Position{3, 71, 67}, Position{37, 5, 3}}) {
        auto const grid = st::make_grid<TestType>(axis(x), axis(y), axis(z));
        for (double const level : {-20.0, 20.0}) {
            Model model({axis(x), axis(y), axis(z)}, 1, neumann(3));
            model.randomise(random);
            model.update([&](Index i, Index j, Index k) { return model(i, j, k) + level; });
            auto const field = model.to_field<float>(grid, st::face_y);
            auto const points = model.points();
            CHECK(st::sum(field) == std::accumulate(points.begin(), points.end(), 0.0));
            CHECK(st::min(field) == std::ranges::min(points));
            CHECK(st::max(field) == std::ranges::max(points));
        }
    }
}

TEMPLATE_LIST_TEST_CASE("floats are summed in double precision", "", AcceleratorsAndMock) {
    auto const field = st::make_field<float>(st::make_grid<TestType>(axis(100'000)), "tenths");
    st::assign(field, 0.1);
    CHECK(st::sum(field) == 100'000 * double{0.1F});
}

TEMPLATE_LIST_TEST_CASE("a NaN anywhere makes every reduction NaN", "", AcceleratorsAndMock) {
    auto const field = st::make_field<double>(st::make_grid<TestType>(axis(13), axis(7)), "T");
    for (int const place : {0, 5, 12, 47, 90}) {
        st::assign(field, [&, i = 0](double x, double) mutable { return i++ == place ? std::nan("") : x; });
        CHECK(std::isnan(st::sum(field)));
        CHECK(std::isnan(st::min(field)));
        CHECK(std::isnan(st::max(field)));
    }
}

TEMPLATE_LIST_TEST_CASE("a sum is the exact one, rounded once, in any order", "", AcceleratorsAndMock) {
    std::mt19937_64 random(7);
    auto const field = st::make_field<double>(st::make_grid<TestType>(axis(301), axis(7)), "terms");
    for (int const unit : {-1074, -70, 0, 900}) {
        // Whole multiples of one unit, whose sum a wide integer holds, and pairs of any size that cancel.
        __int128_t exact = 0;
        std::vector<double> terms;
        while (terms.size() < 1107) {
            auto const digits = static_cast<Index>(random()) / 2048;
            auto const shift = static_cast<int>(random() % 60);
            exact += digits * (__int128_t{1} << shift);
            terms.push_back(std::ldexp(static_cast<double>(digits), shift + unit));
        }
        for (int pair = 0; pair < 500; ++pair) {
            double const term = std::ldexp(static_cast<double>(random()), static_cast<int>(random() % 2090) - 1130);
            terms.insert(terms.end(), {term, -term});
        }
        for (int order = 0; order < 2; ++order) {
            std::ranges::shuffle(terms, random);
            st::scatter(field, terms);
            CHECK(st::sum(field) == std::ldexp(static_cast<double>(exact), unit));
        }
    }
}

TEMPLATE_LIST_TEST_CASE("a sum rounds ties to even, and overflows only in its result", "", AcceleratorsAndMock) {
    auto const field = st::make_field<double>(st::make_grid<TestType>(axis(3)), "terms");
    auto const sum = [&](std::vector<double> const& terms) {
        st::scatter(field, terms);
        return st::sum(field);
    };
    double const most = std::numeric_limits<double>::max();
    double const infinity = std::numeric_limits<double>::infinity();
    CHECK(sum({1, 0x1p-53, 0}) == 1);
    CHECK(sum({1, 0x1p-53, 0x1p-1074}) == 1 + 0x1p-52);
    CHECK(sum({most, most, -most}) == most);
    CHECK(sum({-most, -most, 1}) == -infinity);
    CHECK(sum({-most, -most, infinity}) == infinity);
    CHECK(std::isnan(sum({infinity, 1, -infinity})));
}

struct Measure {
    SURI_FN constexpr void operator()(auto total, auto least, auto greatest, auto T) const {
        next(total) = T * T;
        next(least) = ddx(T);
        next(greatest) = T(0, 1);
    }
};

struct Negative {
    SURI_FN constexpr auto operator()(auto T) const { return -T; }
};

TEMPLATE_LIST_TEST_CASE("one pass makes several reductions, each over its own points", "", AcceleratorsAndMock) {
    std::mt19937 random(9);
    std::vector const axes{axis(700), axis(11)};
    Model model(axes, -1, dirichlet(20));
    model.randomise(random);
    model.update([&](Index i, Index j, Index) { return model(i, j) + static_cast<double>(i - 9 * j); });
    suri::Box<2> const box{{3, 2}, {290, 9}};
    std::array<double, 3> expected{0, 1e9, -1e9};
    for (Index j = 0; j < 11; ++j) {
        for (Index i = 0; i <= 700; ++i) {
            expected[0] += i < 700 ? model(i, j) * model(i, j) : 0;
            expected[1] = std::min(expected[1], model(i, j) - model(i - 1, j));
            expected[2] = box.contains({i, j}) ? std::max(expected[2], model(i, j + 1)) : expected[2];
        }
    }

    auto const grid = st::make_grid<TestType>(axes[0], axes[1]);
    auto const T = model.to_field<float>(grid);
    auto const total = st::sum_over(T);
    auto const least = st::min_over(grid, st::face_x);
    auto const greatest = st::max_over(within(T, box));
    CHECK(st::reduce(Measure{}, total, least, greatest, T) == expected);
    CHECK(st::min_of(Negative{}, within(T, {{3, 3}, {290, 10}})) == -expected[2]);

    std::array const results{st::make_scalar(grid, "a"), st::make_scalar(grid, "b"), st::make_scalar(grid, "c")};
    auto const step = st::make_step(
        st::stage(Measure{}, total.into(results[0]), least.into(results[1]), greatest.into(results[2]), T));
    st::run(step, 2);
    CHECK(std::array{st::value(results[0]), st::value(results[1]), st::value(results[2])} == expected);

    st::assign(within(T, {{100, 5}, {101, 6}}), std::nan(""));
    st::run(step);
    for (auto const& result : results)
        CHECK(std::isnan(st::value(result)));
}

TEMPLATE_LIST_TEST_CASE("a reduction of no points is its identity", "", AcceleratorsAndMock) {
    auto const field = st::make_field<double>(st::make_grid<TestType>(axis(4), st::Axis{.cells = 0}), "empty");
    st::assign(field, 1);
    CHECK(st::sum(field) == 0);
    CHECK(st::min(field) == std::numeric_limits<double>::infinity());
    CHECK(st::max(field) == -std::numeric_limits<double>::infinity());
}

} // namespace test
