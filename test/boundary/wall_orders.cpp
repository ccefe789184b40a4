// The heat equation between walls, against exact solutions, at two resolutions.
#include <support/catch.hpp>
#include <support/model.hpp>

#include <cmath>
#include <numbers>

namespace test {
namespace {

using std::numbers::pi;
using Line = st::Grid<suri::AccSerial, 1>;

template <int Order>
struct Conduct {
    SURI_FN constexpr void operator()(auto T) const { rate(T) = st::laplace<Order>(T); }
};

// The exact solution is exp(−k² t) sin(k x + phase).
struct Value {
    SURI_FN constexpr auto operator()(auto r, auto t) const { return exp(-4 * t) * sin(2 * r.x + 0.5); }
};

struct Slope {
    SURI_FN constexpr auto operator()(auto r, auto t) const { return 2 * exp(-4 * t) * cos(2 * r.x + 0.5); }
};

/// The slope too, if T is right.
struct Robin {
    SURI_FN constexpr auto operator()(auto T, auto r, auto t) const { return Slope{}(r, t) + T - Value{}(r, t); }
};

template <int Order = 2>
double order_with(auto location, auto const& walls, double k = 2, double phase = 0.5) {
    constexpr double end = 0.05;
    auto const error = [&](Index cells) {
        auto const grid = st::make_grid<suri::AccSerial>(st::Axis{.cells = cells});
        auto const T = st::make_field<double>(grid, "T", location, walls(grid));
        auto const exact = st::make_field<double>(grid, "exact", location);
        st::assign(T, [&](double x) { return std::sin(k * x + phase); });
        st::assign(exact, [&](double x) { return std::exp(-k * k * end) * std::sin(k * x + phase); });
        Index const steps = cells * cells / 2;
        st::run(st::rk4(end / static_cast<double>(steps), st::stage(Conduct<Order>{}, T)), steps);
        auto const found = st::gather(T);
        auto const expected = st::gather(exact);
        double largest = 0;
        for (std::size_t i = 0; i < found.size(); ++i)
            largest = std::max(largest, std::abs(found[i] - expected[i]));
        return largest;
    };
    return std::log2(error(24) / error(48));
}

auto constant(st::Boundary const& boundary) {
    return [=](Line const&) { return boundary; };
}

} // namespace

TEST_CASE("conditions that follow a solution through time have their order") {
    auto const value = [](Line const& grid) { return st::dirichlet(grid, Value{}, st::position, st::current_time); };
    auto const slope = [](Line const& grid) { return st::neumann(grid, Slope{}, st::position, st::current_time); };
    auto const outside = [](Line const& grid) { return st::outside(grid, Value{}, st::position, st::current_time); };
    auto const robin = [](Line const& grid) {
        return st::neumann(grid, Robin{}, st::itself, st::position, st::current_time);
    };
    auto const both = [&](Line const& grid) { return st::Walls{.x_low = slope(grid), .x_high = value(grid)}; };
    CHECK(std::abs(order_with(st::cell, value) - 2) < 0.1);
    CHECK(std::abs(order_with(st::cell, slope) - 2) < 0.1);
    CHECK(std::abs(order_with(st::cell, both) - 2) < 0.1);
    CHECK(std::abs(order_with(st::face_x, value) - 2) < 0.1);
    CHECK(std::abs(order_with(st::face_x, slope) - 1) < 0.1);
    CHECK(std::abs(order_with(st::cell, outside) - 1) < 0.1);
    CHECK(std::abs(order_with(st::cell, robin) - 1) < 0.1);
}

TEST_CASE("mirrors keep the operator's order") {
    CHECK(std::abs(order_with<6>(st::cell, constant(st::odd()), 2 * pi, 0) - 6) < 0.1);
    CHECK(std::abs(order_with<6>(st::cell, constant(st::even()), 2 * pi, pi / 2) - 6) < 0.1);
    CHECK(std::abs(order_with<6>(st::face_x, constant(st::odd()), 2 * pi, 0) - 6) < 0.1);
    CHECK(std::abs(order_with<6>(st::face_x, constant(st::even()), 2 * pi, pi / 2) - 6) < 0.1);
}

} // namespace test
