// Whole programs give on any split what they give in a lone process.
#include "groups.hpp"

#include <cmath>

namespace test {
namespace {

struct Heated {
    SURI_FN constexpr auto operator()(auto r, auto t, auto other) const {
        return sin(r.x + 2 * r.y + t) + other(1, -1) - other(-2, 0);
    }
};

struct Cooled {
    SURI_FN constexpr auto operator()(auto T) const { return -0.3 * T(1, 1); }
};

struct Flow {
    SURI_FN constexpr void operator()(auto T, auto U, auto mask, auto profile, auto r) const {
        auto const k = cached(1 + T * T * cos(r.x));
        rate(T) = 0.01 * (st::laplace<8>(T) + d2dxy(k) + avg_x(U)) * profile(1, 0);
        rate(U) = select(mask(-1, 0) > 0, avg_x(T)(), 0);
    }
};

struct Largest {
    SURI_FN constexpr void operator()(auto largest, auto U) const { next(largest) = abs(U); }
};

struct ChooseStep {
    SURI_FN constexpr void operator()(auto dt, auto largest) const { next(dt) = 0.1 / (1 + largest); }
};

struct Ping {
    SURI_FN constexpr auto operator()(auto t, auto number) const { return cos(t + number.x); }
};

/// All of the language at once. Ranks other than the root get only the traces and the sums.
template <class Acc>
std::pair<Values, Values> simulate(st::Split const& split, std::vector<st::Axis> const& axes) {
    auto const grid = grid_of<2, Acc>(split, axes);
    auto const mask = st::make_field<std::uint8_t>(grid, "mask", st::even());
    auto const other = st::make_field<float>(grid, "other");
    auto const profile = st::make_field<double>(grid, "profile", st::along_x, st::odd());
    auto const heated = st::dirichlet(grid, Heated{}, st::position, st::current_time, other);
    auto const T = st::make_field<double>(
        grid, "T", {.x_low = heated, .y_high = heated, .others = st::neumann(grid, Cooled{}, st::itself)});
    auto const U = st::make_field<double>(grid, "U", st::face_x, st::neumann(grid, Cooled{}, st::itself));
    std::mt19937 random(1);
    st::assign(mask, [&](double, double) mutable { return random() % 2; });
    st::assign(T, [&](double, double) { return std::uniform_real_distribution()(random); });
    st::assign(other, [](double x, double y) { return std::sin(x * y); });
    st::assign(profile, [](double x) { return std::cos(x); });

    auto const dt = st::make_scalar(grid, "dt");
    auto const largest = st::make_scalar(grid, "largest");
    std::vector<suri::Vec<2, double>> const points{{0.0, 0.1}, {5.0, 5.0}, {4.9, 3.3}, {axes[0].length, 7.2}};
    auto const listen = st::receivers(U, points);
    auto const step =
        st::make_step(st::stage(Largest{}, st::max_over(U).into(largest), U), st::stage(ChooseStep{}, dt, largest),
                      st::rk4(dt, st::stage(Flow{}, T, U, mask, profile, st::position)),
                      st::sources(T, points, Ping{}, st::current_time, st::point_index), listen);
    st::run(step, 2);
    st::assign(within(other, {{0, 0}, {2, 9}}), 0.25);
    st::run(step);

    auto everywhere = st::traces(listen);
    everywhere.insert(everywhere.end(), {st::sum(U), st::min(T), st::sum(profile), st::current_time(grid)});
    auto fields = st::gather(T);
    for (auto const& more : {st::gather(U), st::gather(profile)})
        fields.insert(fields.end(), more.begin(), more.end());
    return {fields, everywhere};
}

struct Smooth {
    SURI_FN constexpr void operator()(auto T) const { next(T) = T + 0.1 * st::laplace<8>(T); }
};

} // namespace

TEMPLATE_LIST_TEST_CASE("walls with functors, integrators, masks, profiles, sources and receivers", "", BothShapes) {
    for (unsigned seed = 0; seed < 12; ++seed) {
        auto const ranks = group_of(8 - static_cast<int>(seed % 5));
        std::mt19937 random(seed);
        std::vector const axes{axis(seed % 3 == 0 ? 75 : 10, seed % 4 == 1), axis(10, seed % 4 == 2)};
        auto const [fields, everywhere] = simulate<TestType>(random_split(ranks, 2, random), axes);
        auto const alone = simulate<TestType>({.ranks = st::this_rank()}, axes);
        CAPTURE(seed);
        CHECK((fields == on_root(ranks, alone.first)));
        CHECK(everywhere == alone.second);
    }
}

TEST_CASE("a stencil of eighth order on ten cells by ten, which nine ranks share", "[.nine]") {
    auto const result = [](st::Ranks const& ranks) {
        auto const T = st::make_field<double>(
            st::make_grid<suri::AccDefault>({.ranks = ranks}, axis(10), axis(10, true)), "T", st::neumann(1));
        st::assign(T, [](double x, double y) { return std::sin(x * y); });
        st::run(st::make_step(st::stage(Smooth{}, T)), 3);
        return st::gather(T);
    };
    REQUIRE(st::rank_count() == 9);
    CHECK((result(st::all_ranks()) == on_root(st::all_ranks(), result(st::this_rank()))));
}

TEST_CASE("501 cells, a region that one rank owns, and a stencil of eighth order") {
    auto const result = [](st::Ranks const& ranks) {
        auto const T = st::make_field<float>(st::make_grid<suri::AccDefault>({.ranks = ranks}, axis(501, true)), "T");
        st::assign(T, [](double x) { return std::sin(x); });
        st::run(st::make_step(st::stage(Smooth{}, within(T, {500, 501})), st::stage(Smooth{}, T)), 3);
        return st::gather(T);
    };
    for (int const size : {6, 4, 7}) {
        auto const ranks = group_of(size);
        CHECK((result(ranks) == on_root(ranks, result(st::this_rank()))));
    }
}

} // namespace test
