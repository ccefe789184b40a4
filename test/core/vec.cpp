#include <support/catch.hpp>

#include <suri/core/box.hpp>

#include <limits>

using suri::Box;
using suri::Index;
using suri::Vec;

static_assert(std::is_convertible_v<Vec<2, int>, Vec<2>> && !std::is_convertible_v<Vec<2>, Vec<2, int>>);
static_assert(!std::is_constructible_v<Vec<2>, double, double> && !std::is_convertible_v<Vec<2>, Index>);

TEST_CASE("arithmetic on vectors works axis by axis") {
    Vec const a{7, -2, 9};
    CHECK((a + Vec{1, 2, 3} == Vec{8, 0, 12}));
    CHECK((10 - a == Vec{3, 12, 1}));
    CHECK((a * a / 2 == Vec{24, 2, 40}));
    CHECK((a != Vec{7, -2, 8}));
    CHECK((min(a, Vec<3>::all(8)) == Vec{7, -2, 8}));
    CHECK((max(a, Vec<3>{}) == Vec{7, 0, 9}));
    CHECK((0.5 * Vec<2, double>{1, 3} == Vec<2, double>{0.5, 1.5}));
    CHECK(product(a) == -126);
    auto const [x, y, z] = a;
    CHECK(100 * x + 10 * y + z == 689);
}

TEST_CASE("a vector of one axis serves as a number") {
    Vec<1> const i = 5;
    Index const after = i + 1;
    CHECK(after == 6);
    CHECK((i == 5 && i < 6 && i % 2 == 1));
}

TEST_CASE("ceil_div rounds up, also at the type's maximum") {
    CHECK(suri::ceil_div(0, 4) == 0);
    CHECK(suri::ceil_div(8, 4) == 2);
    CHECK(suri::ceil_div(std::size_t{9}, 4) == 3);
    CHECK(suri::ceil_div(std::numeric_limits<Index>::max(), 2) == Index{1} << 62);
}

TEST_CASE("boxes hold the points from lo up to hi") {
    Box<2> const a{{0, 0}, {4, 3}};
    Box<2> const b{{2, 1}, {7, 2}};
    Box<2> const apart{{9, 9}, {10, 10}};
    CHECK(a.contains({3, 0}));
    CHECK_FALSE(a.contains({4, 0}));
    CHECK((intersection(a, b) == Box<2>{{2, 1}, {4, 2}}));
    CHECK((hull(a, b) == Box<2>{{0, 0}, {7, 3}}));
    CHECK(intersection(a, apart).empty());
    CHECK(product(intersection(a, apart).extents()) == 0);
    CHECK((hull(Box<2>{}, apart) == apart));
}
