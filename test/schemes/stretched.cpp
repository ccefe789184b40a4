#include "support.hpp"

#if HAS_JIT
#include <suri/jit.hpp>
#endif

#include <numbers>

namespace test {
namespace {

template <int Order>
struct Differentiate {
    SURI_FN constexpr void operator()(auto f, auto g, auto on_cells, auto on_faces) const {
        next(on_cells[0]) = st::cdx<Order>(f);
        next(on_cells[1]) = st::d2dx<Order>(f);
        next(on_cells[2]) = st::ddx<Order>(g);
        next(on_cells[3]) = st::avg_x<Order>(g);
        next(on_cells[4]) = st::upwind_x<Order - 1>(-1.0, f);
        next(on_faces[0]) = st::ddx<Order>(f);
        next(on_faces[1]) = st::avg_x<Order>(f);
        next(on_faces[2]) = st::d2dx<Order>(g);
    }
};

template <int Order>
void check_stretched_orders() {
    constexpr double k = 2 * std::numbers::pi;
    auto const wave = [](double x) { return std::sin(k * x); };
    auto const slope = [](double x) { return k * std::cos(k * x); };
    auto const curve = [](double x) { return -k * k * std::sin(k * x); };
    auto const errors = [&](Index cells) {
        auto const map = [](double s) { return s + 0.08 * std::sin(k * s + 1); };
        auto const grid = st::make_grid<Cpu>(st::stretched(st::Axis{.cells = cells, .periodic = true}, map));
        auto const f = st::make_field<double>(grid, "f");
        auto const g = st::make_field<double>(grid, "g", st::face_x);
        auto const c = st::make_fields<double, 5>(grid, "c");
        auto const s = st::make_fields<double, 3>(grid, "s", st::face_x);
        st::assign(f, wave);
        st::assign(g, wave);
        st::run(st::stage(Differentiate<Order>{}, f, g, c, s));
        return std::array{deviation(c[0], slope),
                          deviation(c[1], curve),
                          deviation(c[2], slope),
                          deviation(c[3], wave),
                          deviation(c[4], [&](double x) { return -slope(x); }),
                          deviation(s[0], slope),
                          deviation(s[1], wave),
                          deviation(s[2], curve)};
    };
    auto const coarse = errors(48);
    auto const fine = errors(96);
    for (std::size_t nth = 0; nth < fine.size(); ++nth) {
        CAPTURE(Order, nth);
        CHECK(std::log2(coarse[nth] / fine[nth]) > (nth == 4 ? Order - 1 : Order) - 0.2);
    }
}

struct Conduct {
    SURI_FN constexpr void operator()(auto T, auto k) const {
        next(T) = T + 2e-4 * (div(harm_to(grad(T), k) * grad(T)) + laplace(T));
    }
};

struct Content {
    SURI_FN constexpr auto operator()(auto T, auto volume) const { return T * volume; }
};

struct Measure {
    SURI_FN constexpr void operator()(auto out, auto r, auto widths, auto of_faces, auto f) const {
        next(out[0]) = r.x(-1, 0);
        next(out[1]) = widths.x;
        next(out[2]) = widths.y;
        next(out[3]) = of_faces.x(1, 0);
        next(out[4]) = d2dxy(f);
    }
};

struct FluxThrough {
    SURI_FN constexpr void operator()(auto q, auto T, auto k) const { next(q) = harm_x(k) * ddx(T); }
};

struct WallPlace {
    SURI_FN constexpr auto operator()(auto r) const { return r.x + 10 * r.y; }
};

struct SlopeOfPosition {
    SURI_FN constexpr void operator()(auto f, auto r) const { next(f) = ddx(r.x); }
};

struct Slopes {
    SURI_FN constexpr void operator()(auto G, auto T) const { next(G) = grad(T); }
};

} // namespace

TEST_CASE("operators keep their orders on a stretched axis") {
    check_stretched_orders<2>();
    check_stretched_orders<6>();
}

TEST_CASE("div(grad) and laplace conserve on any list of faces, in floats too") {
    auto const drift = []<class Real>(Real) {
        auto const grid = st::make_grid<Cpu>(rough_axis(), graded(7));
        auto const T = st::make_field<Real>(grid, "T", st::even());
        auto const k = st::make_field<Real>(grid, "k", st::even());
        st::assign(T, [](double x, double y) { return 2 + std::sin(5 * x * y); });
        st::assign(k, [](double x, double y) { return x + y > 1 ? 0 : 1 + y; });
        double const before = st::sum_of(Content{}, T, st::cell_volume);
        double const peak = st::max(T);
        st::run(st::make_step(st::stage(Conduct{}, T, k)), 200);
        CHECK(st::max(T) < peak - 0.05);
        return std::abs(st::sum_of(Content{}, T, st::cell_volume) / before - 1);
    };
    CHECK(drift(0.0) < 1e-14);
    CHECK(drift(0.0F) < 1e-5);
}

TEST_CASE("a stencil sees true coordinates and widths, and mirror images beyond a wall") {
    auto const grid = st::make_grid<Cpu>(st::stretched({1, 2, 4, 8}), axis(3, false, 0.25));
    auto const out = st::make_fields<double, 5>(grid, "out");
    auto const f = st::make_field<double>(grid, "f", st::extrapolate());
    st::assign(f, [](double x, double y) { return 3 * x * y; });
    st::run(st::stage(Measure{}, out, st::position, st::cell_widths, st::cell_widths(st::face_x), f));
    auto const row = [&](std::size_t nth) { return st::gather(out[nth], {{0, 0}, {3, 1}}); };
    CHECK(row(0) == std::vector{0.5, 1.5, 3.0});
    CHECK(row(1) == std::vector{1.0, 2.0, 4.0});
    CHECK(row(2) == std::vector{0.25, 0.25, 0.25});
    CHECK(row(3) == std::vector{1.5, 3.0, 4.0});
    CHECK(st::min(out[4]) == About(3).within(1e-13));
    CHECK(st::max(out[4]) == About(3).within(1e-13));
    CHECK(st::spacing(grid)[0] == 1);
}

TEST_CASE("a harmonic mean gives the exact flux through layers of any widths") {
    auto const grid = st::make_grid<Cpu>(st::stretched({0, 1, 4}));
    auto const k = st::make_field<double>(grid, "k", st::even());
    auto const T = st::make_field<double>(grid, "T", st::even());
    auto const q = st::make_field<double>(grid, "q", st::face_x);
    st::scatter(k, {2, 5});
    st::scatter(T, {0, 0.5 / 2 + 1.5 / 5});
    st::run(st::stage(FluxThrough{}, q, T, k));
    CHECK(st::gather(q)[1] == About(1).within(1e-15));
}

TEMPLATE_TEST_CASE("walls, sources and receivers use true coordinates", "", Cpu, suri::AccFibers) {
    auto const grid = st::make_grid<TestType>(rough_axis(), graded(5));
    auto const T =
        st::make_field<double>(grid, "T", {.x = st::neumann(1), .y = st::dirichlet(grid, WallPlace{}, st::position)});
    st::assign(T, [](double x, double y) { return x + 10 * y; });
    auto const G = st::make_vector_field<double>(grid, "G", st::faces);
    st::run(st::stage(Slopes{}, G, T));
    for (auto const& [values, slope] : {std::pair{st::gather(G.x), 1}, {st::gather(G.y), 10}})
        for (double const value : values)
            CHECK(value == About(slope).within(1e-12));

    std::vector<suri::Vec<2, double>> const places{{-0.47, 0.3}, {1.99, 0.01}, {0.33, 1}};
    auto const listen = st::receivers(T, places);
    st::run(listen);
    for (std::size_t nth = 0; nth < places.size(); ++nth)
        CHECK(st::traces(listen)[nth] == About(places[nth][0] + 10 * places[nth][1]).within(1e-12));

    auto const S = st::make_field<double>(grid, "S", st::even());
    st::run(st::sources(S, {places[0]}, std::vector{1.0}));
    auto const x = st::coordinates(S, 0);
    double centre = 0;
    for (std::size_t i = 0; double const share : st::gather(S))
        centre += share * x[i++ % x.size()];
    CHECK(centre == About(places[0][0]).within(1e-13));
}

TEST_CASE("a float stage takes stretched positions, near zero or far from it, compiled in or generated") {
    for (double const origin : {0.0, 1e7}) {
        auto const grid = st::make_grid<Cpu>(st::stretched({origin, origin + 0.25, origin + 1, origin + 3}));
        auto const f = st::make_field<float>(grid, "f");
        auto const check_stage = [&](auto const& stage) {
            st::assign(f, 0);
            st::run(stage);
            CHECK(deviation(f, [](double) { return 1.0; }) < 1e-6);
        };
        check_stage(st::stage(SlopeOfPosition{}, f, st::position(st::face_x)));
#if HAS_JIT
        check_stage(suri::jit::stage(SlopeOfPosition{}, f, st::position(st::face_x)));
#endif
    }
}

TEST_CASE("a bad stretching is refused, with the place") {
    auto const ten = st::Axis{.cells = 10};
    CHECK_ERROR(st::stretched(ten, [](double s) { return s * (1.5 - s); }), "must increase", "cell 7 (s = 0.75)",
                "face 8");
    CHECK_ERROR(st::stretched(ten, [](double s) { return std::log(s); }), "face 0 (s = 0)", "finite");
    CHECK_ERROR(st::stretched({0, 1, 1, 2}), "must increase", "face 1", "face 2");
    CHECK_ERROR(st::stretched(ten, {0, 1, 2}), "3 faces for 10 cells");
    CHECK_ERROR(st::stretched(std::vector<double>()), "0 faces");
    CHECK_ERROR(st::stretched(axis(2), {0, 1, 2}, {0.5, 2.5}), "centre of cell 1 lies at 2.5");

    st::Grid<Cpu, 1> const plain = st::make_grid<Cpu>(graded(4));
    auto const T = st::make_field<double>(plain, "T", st::even());
    CHECK_ERROR(st::stage(FluxThrough{}, st::make_field<double>(plain, "q", st::face_x), T, T), "x, which is stretched",
                "auto");
}

} // namespace test
