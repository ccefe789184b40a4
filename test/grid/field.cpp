#include <support/accelerators.hpp>
#include <support/model.hpp>

#include <cmath>
#include <limits>
#include <numeric>

namespace test {

constexpr double nan = std::numeric_limits<double>::quiet_NaN();
constexpr double infinity = std::numeric_limits<double>::infinity();

TEMPLATE_LIST_TEST_CASE("a field starts at zero, with one more face on a walled axis", "", AcceleratorsAndMock) {
    auto const grid = st::make_grid<TestType>(axis(4, true, 0.5), axis(3, false, 2));
    CHECK((st::cells(grid) == suri::Vec{4, 3}));
    CHECK((st::spacing(grid) == suri::Vec<2, double>{0.5, 2.0}));
    CHECK(st::gather(st::make_field<float>(grid, "c")) == std::vector<float>(12));
    CHECK((st::extents(st::make_field<double>(grid, "u", st::face_x)) == suri::Vec{4, 3}));
    CHECK((st::extents(st::make_field<double>(grid, "v", st::face_y)) == suri::Vec{4, 4}));
}

TEMPLATE_LIST_TEST_CASE("assign passes the positions of cell centres and faces", "", AcceleratorsAndMock) {
    auto const grid = st::make_grid<TestType>(st::Axis{.cells = 2, .length = 4, .origin = -1}, axis(2), axis(1));
    auto const code = [](double x, double y, double z) { return x + 100 * y + 10000 * z; };
    auto const cells = st::make_field<double>(grid, "cells");
    auto const faces = st::make_field<float>(grid, "faces", st::face_x);
    st::assign(cells, code);
    st::assign(faces, code);
    CHECK(st::gather(cells) == std::vector<double>{5050, 5052, 5150, 5152});
    CHECK(st::gather(faces) == std::vector<float>{5049, 5051, 5053, 5149, 5151, 5153});
    CHECK(st::gather(faces, {{1, 1, 0}, {3, 2, 1}}) == std::vector<float>{5151, 5153});
    CHECK_ERROR(st::gather(faces, {{0, 0, 0}, {4, 1, 1}}), "gather of \"faces\"", "{3, 2, 1}");
    st::assign(cells, 7);
    CHECK(st::gather(cells) == std::vector<double>(4, 7));
}

TEMPLATE_LIST_TEST_CASE("assign goes through a large field in order", "", AcceleratorsAndMock) {
    auto const field = st::make_field<float>(st::make_grid<TestType>(axis(1500), axis(800)), "large");
    float calls = 0;
    st::assign(field, [&](double, double) { return calls++; });
    std::vector<float> expected(std::size_t{1500} * 800);
    std::iota(expected.begin(), expected.end(), 0.0F);
    CHECK((st::gather(field) == expected));
}

TEMPLATE_LIST_TEST_CASE("a condition sets the wall faces", "", AcceleratorsAndMock) {
    auto const grid = st::make_grid<TestType>(axis(3, false, 0.5));
    auto const fixed = st::make_field<double>(grid, "fixed", st::face_x, st::dirichlet(5));
    auto const sloped = st::make_field<double>(grid, "sloped", st::face_x, st::neumann(2));
    CHECK(st::sum(fixed) == 10);
    st::assign(fixed, nan);
    st::assign(sloped, [](double x) { return 20 * x; });
    CHECK(st::gather(fixed).front() == 5);
    CHECK(st::gather(fixed).back() == 5);
    CHECK(st::gather(sloped) == std::vector<double>{9, 10, 20, 21});
}

TEMPLATE_LIST_TEST_CASE("a bad grid or field names the argument", "", AcceleratorsAndMock) {
    auto const grid = [](st::Axis const& y) { return st::make_grid<TestType>(axis(4), y); };
    CHECK_ERROR(grid({.cells = -3}), "axis y", "-3 cells");
    CHECK_ERROR(grid({.cells = 3, .length = 0}), "axis y", "length 0");
    CHECK_ERROR(grid({.cells = 3, .length = -1}), "length -1");
    CHECK_ERROR(grid({.cells = 3, .length = nan}), "length nan");
    CHECK_ERROR(grid({.cells = 3, .length = infinity}), "length inf");
    CHECK_ERROR(grid({.cells = 3, .origin = nan}), "origin nan");
    CHECK_ERROR(grid({.cells = std::numeric_limits<Index>::max()}), "overflow");
    CHECK_ERROR(st::make_field<double>(grid({.cells = Index{1} << 44}), "vast"), "\"vast\"", "cannot allocate");
    CHECK_ERROR(st::make_field<double>(grid(axis(3)), "T", st::dirichlet(nan)), "\"T\"", "nan");
    CHECK_ERROR(st::make_field<double>(grid(axis(1)), "V", st::face_y, st::dirichlet(0)), "\"V\"", "at least 2");
}

} // namespace test
