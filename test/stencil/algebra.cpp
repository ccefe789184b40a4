#include <support/catch.hpp>
#include <support/model.hpp>

namespace test {
namespace {

struct Products {
    SURI_FN constexpr void operator()(auto numbers, auto vectors, auto a, auto b) const {
        auto const matrix = st::Vector{a, b, a * b};
        auto const tensor = symmetric(matrix);
        next(numbers) = st::Vector{dot(a, b()), trace(matrix), contract(tensor, add_diagonal(tensor, 1))};
        next(vectors[0]) = cross(a, b);
        next(vectors[1]) = dot(matrix, b);
        next(vectors[2]) = dot(tensor, a) - diagonal(tensor);
    }
};

} // namespace

TEST_CASE("products of vectors, matrices and tensors") {
    using Values = std::vector<double>;
    auto const grid = st::make_grid<suri::AccSerial>(axis(1), axis(1), axis(1));
    auto const make = [&](double x = 0, double y = 0, double z = 0) {
        auto const v = st::make_vector_field<double>(grid, "v", st::cell);
        st::assign(v.x, x);
        st::assign(v.y, y);
        st::assign(v.z, z);
        return v;
    };
    auto const values = [](auto const& v) { return Values{st::sum(v.x), st::sum(v.y), st::sum(v.z)}; };
    auto const numbers = make();
    std::array const vectors{make(), make(), make()};
    st::run(st::stage(Products{}, numbers, vectors, make(1, 2, 3), make(4, 5, 7)));

    // The matrix has the rows 1 2 3, 4 5 7 and 4 10 21, and the tensor 1 3 3.5, 3 5 8.5 and 3.5 8.5 21.
    CHECK(values(numbers) == Values{35, 27, 1 + 25 + 441 + 2 * (9 + 12.25 + 72.25) + 27});
    CHECK(values(vectors[0]) == Values{-1, 5, -3});
    CHECK(values(vectors[1]) == Values{35, 90, 213});
    CHECK(values(vectors[2]) == Values{16.5, 33.5, 62.5});
}

TEST_CASE("vector and tensor fields have their components where the operators put them") {
    auto const grid = st::make_grid<suri::AccSerial>(axis(2), axis(3), axis(4));
    CHECK(extents(st::make_vector_field<float>(grid, "V", st::faces).y) == Position{2, 4, 4});
    CHECK(extents(st::make_vector_field<float>(grid, "E", st::edges).y) == Position{3, 3, 5});
    CHECK(extents(st::make_vector_field<float>(grid, "A", st::node).y) == Position{3, 4, 5});
    auto const tau = st::make_tensor_field<float>(grid, "tau", st::edges);
    CHECK(extents(tau.zz) == Position{2, 3, 4});
    CHECK(extents(tau.yz) == Position{2, 4, 5});
}

} // namespace test
