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

TEMPLATE_LIST_TEST_CASE("a reduction of no points is its identity", "", AcceleratorsAndMock) {
    auto const field = st::make_field<double>(st::make_grid<TestType>(axis(4), st::Axis{.cells = 0}), "empty");
    st::assign(field, 1);
    CHECK(st::sum(field) == 0);
    CHECK(st::min(field) == std::numeric_limits<double>::infinity());
    CHECK(st::max(field) == -std::numeric_limits<double>::infinity());
}

} // namespace test
