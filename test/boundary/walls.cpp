#include <support/accelerators.hpp>
#include <support/model.hpp>

namespace test {
namespace {

using Values = std::vector<double>;

struct Across {
    SURI_FN constexpr auto operator()(auto r, auto scale) const { return scale * (r.x + 10 * r.y); }
};

struct Same {
    SURI_FN constexpr auto operator()(auto field) const { return field; }
};

/// The field with one layer of ghosts.
Values with_ghosts(auto const& field) {
    auto const open = st::access(field, st::read, 1);
    Values values(static_cast<std::size_t>(product(open.view().extents())));
    suri::copy(open.queue(), values, open.view());
    suri::wait(open.queue());
    return values;
}

} // namespace

TEMPLATE_LIST_TEST_CASE("each side has its own condition, and at a corner that of y applies to the ghosts of x", "",
                        AcceleratorsAndMock) {
    auto const grid = st::make_grid<TestType>(axis(2), axis(2));
    auto const T = st::make_field<double>(
        grid, "T", {.x = st::dirichlet(10), .x_high = st::neumann(1), .y_high = st::outside(7), .others = st::odd()});
    st::scatter(T, {1, 2, 3, 4});
    CHECK(with_ghosts(T) == Values{-19, -1, -2, -3, 19, 1, 2, 3, 17, 3, 4, 5, 7, 7, 7, 7});
}

TEMPLATE_LIST_TEST_CASE("a vector has one condition across walls, and another along them", "", AcceleratorsAndMock) {
    auto const grid = st::make_grid<TestType>(axis(2), axis(2));
    auto const V = st::make_vector_field<double>(grid, "V", st::faces, st::dirichlet(5), st::even());
    st::assign(V, 1);
    CHECK(st::gather(V.y) == Values{5, 5, 1, 1, 5, 5});
    CHECK(with_ghosts(V.x) == Values{9, 5, 1, 5, 9, 9, 5, 1, 5, 9, 9, 5, 1, 5, 9, 9, 5, 1, 5, 9});
}

TEMPLATE_LIST_TEST_CASE("a functor gives the value at each point of a wall, from what its arguments now hold", "",
                        AcceleratorsAndMock) {
    auto const grid = st::make_grid<TestType>(axis(2), axis(2, true));
    auto const scale = st::make_scalar(grid, "scale", 1);
    auto const V = st::make_field<float>(grid, "V", st::face_x, st::dirichlet(grid, Across{}, st::position, scale));
    CHECK(st::gather(V) == std::vector<float>{5, 0, 7, 15, 0, 17});
    st::assign(scale, 2);
    CHECK(st::sum(V) == 88);

    auto const other = st::make_field<double>(grid, "other");
    auto const T = st::make_field<double>(grid, "T", st::outside(grid, Same{}, other));
    st::scatter(other, {1, 2, 3, 4});
    CHECK(with_ghosts(T) == Values{3, 0, 0, 4, 1, 0, 0, 2, 3, 0, 0, 4, 1, 0, 0, 2});
    st::assign(other, 8);
    CHECK(with_ghosts(T)[4] == 8);
}

TEMPLATE_LIST_TEST_CASE("a functor of y also runs over the ghosts of x, at their own positions", "",
                        AcceleratorsAndMock) {
    auto const grid = st::make_grid<TestType>(axis(1), axis(1));
    auto const T = st::make_field<double>(grid, "T", st::outside(grid, Across{}, st::position, 1));
    CHECK(with_ghosts(T) == Values{-0.5, 0.5, 1.5, 5, 0, 6, 9.5, 10.5, 11.5});
}

TEMPLATE_LIST_TEST_CASE("a missing or impossible condition names the field", "", AcceleratorsAndMock) {
    auto const grid = st::make_grid<TestType>(axis(2), axis(2));
    auto const elsewhere = st::outside(st::make_grid<TestType>(axis(2), axis(2)), Across{}, st::position, 1);
    CHECK_ERROR(with_ghosts(st::make_field<double>(grid, "T", {.x = st::even(), .y_low = st::even()})),
                "\"T\" 1 cell beyond the high y wall");
    CHECK_ERROR(st::make_field<double>(grid, "T", {.z_low = st::even()}), "\"T\"", "no such axis");
    CHECK_ERROR(st::make_field<double>(grid, "T", elsewhere), "\"T\"", "another grid");
    CHECK_ERROR(
        st::make_field<double>(grid, "V", st::face_x, st::outside(grid, Same{}, st::make_field<double>(grid, "T"))),
        "y wall of \"V\"", "avg_x");
    CHECK_ERROR(st::make_field<std::uint8_t>(grid, "mask", st::outside(256)), "\"mask\"", "256");
}

} // namespace test
