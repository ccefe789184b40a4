// Each operator's error on a smooth field, at two resolutions.
#include <support/catch.hpp>
#include <support/model.hpp>

#include <cmath>
#include <numbers>

namespace test {
namespace {

st::Axis ring(Index cells) {
    return {.cells = cells, .length = 2 * std::numbers::pi, .origin = 0.3, .periodic = true};
}

/// `squared_errors(cells)` gives the means of squares, and each must fall with its order.
template <std::size_t N>
void check_orders(auto const& squared_errors, Index cells, std::array<int, N> const& orders) {
    std::array<double, N> const coarse = squared_errors(cells);
    std::array<double, N> const fine = squared_errors(2 * cells);
    for (std::size_t which = 0; which < N; ++which) {
        double const order = std::log2(coarse[which] / fine[which]) / 2;
        CAPTURE(which, order, orders[which]);
        CHECK(std::abs(order - orders[which]) < 0.05 * orders[which]);
    }
}

template <std::size_t N>
auto means_of(auto const& functor, auto const& grid, auto const&... args) {
    auto const sums = [&]<std::size_t... I>(std::index_sequence<I...>) {
        return std::array{((void)I, st::sum_over(grid))...};
    }(std::make_index_sequence<N>{});
    auto means = st::reduce(functor, sums, args...);
    for (double& mean : means)
        mean /= static_cast<double>(product(cells(grid)));
    return means;
}

SURI_FN constexpr auto square(auto const& x) {
    if constexpr (requires { x.x; })
        return dot(x(), x());
    else
        return x() * x();
}

/// `f` is sin x on cells, and `g` on faces.
template <int O>
struct OnALine {
    SURI_FN constexpr void operator()(auto errors, auto f, auto g, auto centre, auto face) const {
        auto const x = centre.x;
        next(errors[0]) = square(st::ddx<O>(f) - cos(face.x));
        next(errors[1]) = square(st::ddx<O>(g) - cos(x));
        next(errors[2]) = square(st::cdx<O>(f) - cos(x));
        next(errors[3]) = square(st::d2dx<O>(g) + sin(face.x));
        next(errors[4]) = square(st::avg_x<O>(f) - sin(face.x));
        next(errors[5]) = square(st::avg_x<O>(g) - sin(x));
        next(errors[6]) = square(st::upwind_x<O - 1>(-2, f) + 2 * cos(x));
        next(errors[7]) = square(st::dissipation<O>(f));
    }
};

/// f = sin x sin y sin z, and V = (sin y sin z, sin x sin y, sin y sin z).
template <int O, bool Staggered>
struct InSpace {
    SURI_FN constexpr void operator()(auto errors, auto f, auto V, auto r) const {
        auto const s = sin(r);
        auto const c = cos(r);
        auto const exact_grad = st::Vector{c.x * s.y * s.z, s.x * c.y * s.z, s.x * s.y * c.z};
        auto const exact_div = s.x * c.y + s.y * c.z;
        auto const exact_curl = st::Vector{c.y * s.z, s.y * c.z, c.x * s.y - c.y * s.z};
        if constexpr (Staggered) {
            // Means of a higher order bring the results back to the cells.
            next(errors[0]) = square(st::avg_to<O + 2>(f, st::grad<O>(f)) - exact_grad);
            next(errors[1]) = square(st::div<O>(V) - exact_div);
            next(errors[2]) = square(st::avg_to<O + 2>(f, st::curl<O>(V)) - exact_curl);
            next(errors[3]) = square(st::avg_to<O + 2>(f, st::strain_rate<O>(V).xy) - (c.y * s.z + c.x * s.y) / 2);
            next(errors[4]) =
                square(st::avg_x<O + 2>(st::div<O>(st::strain_rate<O>(V)).x) - (c.x * c.y - 2 * s.y * s.z) / 2);
        } else {
            next(errors[0]) = square(st::cgrad<O>(f) - exact_grad);
            next(errors[1]) = square(st::cdiv<O>(V) - exact_div);
            next(errors[2]) = square(st::ccurl<O>(V) - exact_curl);
            next(errors[3]) = square(st::laplace<O>(f) + 3 * f);
            next(errors[4]) = square(st::grad_div<O>(V) - st::Vector{c.x * c.y, c.y * c.z - s.x * s.y, -s.y * s.z});
        }
    }
};

template <int O, bool Staggered>
void check_in_space() {
    auto const errors = [](Index n) {
        auto const grid = st::make_grid<suri::AccSerial>(ring(n), ring(n + n / 4), ring(n + n / 2));
        auto const f = st::make_field<double>(grid, "f");
        auto const V = [&] {
            if constexpr (Staggered)
                return st::make_vector_field<double>(grid, "V", st::faces);
            else
                return st::make_vector_field<double>(grid, "V", st::cell);
        }();
        st::assign(f, [](double x, double y, double z) { return std::sin(x) * std::sin(y) * std::sin(z); });
        st::assign(V.x, [](double, double y, double z) { return std::sin(y) * std::sin(z); });
        st::assign(V.y, [](double x, double y, double) { return std::sin(x) * std::sin(y); });
        st::assign(V.z, [](double, double y, double z) { return std::sin(y) * std::sin(z); });
        return means_of<5>(InSpace<O, Staggered>{}, grid, f, V, st::position);
    };
    check_orders(errors, Staggered ? 32 : 16, std::array{O, O, O, O, O});
}

struct ThirdDerivative {
    static constexpr double weights[] = {-1, 3, -3, 1};
    static constexpr int derivative = 3;
};

struct Backward {
    static constexpr double weights[] = {0.5, -2, 1.5, 0, 0};
    static constexpr int derivative = 1;
};

/// f = 2 + sin x sin y.
struct OnAPlane {
    SURI_FN constexpr void operator()(auto errors, auto f, auto r, auto corner) const {
        auto const [x, y] = r;
        auto const exact_xy = cos(x) * cos(y);
        auto const flow = st::Vector{cos(y), sin(x)};
        auto const carried = flow.x * cos(x) * sin(y) + flow.y * sin(x) * cos(y);
        auto const stream = curl(sin(corner.y) + cos(corner.x)); // that flow, on faces
        next(errors[0]) = square(d2dxy(f) - exact_xy);
        next(errors[1]) = square(st::d2dxy<6>(f) - exact_xy);
        next(errors[2]) = square(st::d2dxy<10>(f) - exact_xy);
        next(errors[3]) = square(harm_to(corner.x, f) - 2 - sin(corner.x) * sin(corner.y));
        next(errors[4]) = square(st::upwind<3>(flow, f) - carried);
        next(errors[5]) = square(div(stream * donor(stream, f)) - carried);
        next(errors[6]) = square(st::weigh_y<Backward>(f) - sin(x) * cos(y));
        next(errors[7]) = square(avg_x(st::weigh_x<ThirdDerivative>(f)) + cos(x) * sin(y));
        next(errors[8]) = square(curl(stream) - sin(corner.y) - cos(corner.x));
    }
};

struct Rough {
    SURI_FN constexpr void operator()(auto out, auto f) const {
        next(out[0]) = harm_x(f)(1);
        next(out[1]) = local_min(f);
        next(out[2]) = local_max(f);
        next(out[3]) = upwind_x(2, f);
        next(out[4]) = upwind_x(-2, f);
        next(out[5]) = donor_x(avg_x(f) - 2, f)(1);
    }
};

struct Damp {
    SURI_FN constexpr void operator()(auto f) const { next(f) = st::dissipation<4>(f); }
};

struct Twice {
    SURI_FN constexpr void operator()(auto out, auto f) const { next(out) = st::ddx<4>(st::ddx<4>(f)); }
};

} // namespace

TEMPLATE_TEST_CASE_SIG("operators along an axis have their order", "", ((int O), O), 2, 4, 6, 8, 10, 12) {
    auto const errors = [](Index n) {
        auto const grid = st::make_grid<suri::AccSerial>(ring(n));
        auto const f = st::make_field<double>(grid, "f");
        auto const g = st::make_field<double>(grid, "g", st::face_x);
        st::assign(f, [](double x) { return std::sin(x); });
        st::assign(g, [](double x) { return std::sin(x); });
        return means_of<8>(OnALine<O>{}, grid, f, g, st::position, st::position(st::face_x));
    };
    check_orders(errors, 12, std::array{O, O, O, O, O, O, O - 1, O + 1});
}

TEST_CASE("the operators of vector calculus have their order") {
    check_in_space<2, true>();
    check_in_space<4, true>();
    check_in_space<6, false>();
}

TEST_CASE("mixed derivatives, harmonic means, transport and a user's tables have their order") {
    auto const errors = [](Index n) {
        auto const grid = st::make_grid<suri::AccSerial>(ring(n), ring(n + n / 2));
        auto const f = st::make_field<double>(grid, "f");
        st::assign(f, [](double x, double y) { return 2 + std::sin(x) * std::sin(y); });
        return means_of<9>(OnAPlane{}, grid, f, st::position, st::position(st::node));
    };
    check_orders(errors, 24, std::array{2, 6, 10, 2, 3, 1, 2, 2, 2});
}

TEST_CASE("on a rough field, operators take the neighbours that they should") {
    using Values = std::vector<double>;
    auto const grid = st::make_grid<suri::AccSerial>(axis(4, true, 0.5));
    auto const make = [&] { return st::make_field<double>(grid, "f"); };
    auto const f = make();
    std::array const out{make(), make(), make(), make(), make(), make()};
    st::scatter(f, {0, 4, 4, 1});
    st::run(st::stage(Rough{}, out, f));
    CHECK(st::gather(out[0]) == Values{0, 4, 1.6, 0});
    CHECK(st::gather(out[1]) == Values{0, 0, 1, 0});
    CHECK(st::gather(out[2]) == Values{4, 4, 4, 4});
    CHECK(st::gather(out[3]) == Values{-4, 16, 0, -12});
    CHECK(st::gather(out[4]) == Values{-16, 0, 12, 4});
    CHECK(st::gather(out[5]) == Values{4, 4, 4, 0});

    st::scatter(f, {1, -1, 1, -1});
    st::run(st::stage(Damp{}, f));
    CHECK(st::gather(f) == Values{-2, 2, -2, 2});
}

TEST_CASE("the fourth-order derivative, twice, is exact for a cubic on faces") {
    auto const grid = st::make_grid<suri::AccSerial>(axis(12, false, 0.25));
    auto const f = st::make_field<double>(grid, "f", st::face_x);
    auto const out = inner(st::make_field<double>(grid, "out", st::face_x), 3);
    st::assign(f, [](double x) { return x * x * x - x * x; });
    st::run(st::stage(Twice{}, out, f));
    auto const found = st::gather(out);
    REQUIRE(found.size() == 7);
    for (std::size_t i = 0; i < found.size(); ++i)
        CHECK(std::abs(found[i] - (1.5 * static_cast<double>(i + 3) - 2)) < 1e-13);
}

} // namespace test
