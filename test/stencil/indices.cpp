// Index notation against loops over plain arrays.
#include <support/catch.hpp>

#include <suri/stencil.hpp>

#include <cmath>

namespace test {
namespace {

struct InIndices {
    SURI_FN constexpr void operator()(auto out, auto g, auto v, auto f) const {
        using namespace suri::stencil::letters;
        auto const dv = cgrad(v)();
        auto const dg = cgrad(g)();
        auto const gu = inverse(g());
        auto const nest = tensor(k, sym(i, j))(gu(k, l) * (dg(l, i, j) + dg(l, j, i) - dg(i, j, l)) / 2);
        auto const curl = tensor(i)(epsilon(i, j, k) * dv(k, j));
        next(out[0]) = scalar(nest(k, i, k) * v(i));
        next(out[1]) = scalar(-dv(i, i) + f * (g(i, j) * v(i) * v(j)) + 1);
        next(out[2]) = curl.y;
        next(out[3]) = tensor(sym(i, j))(hessian(f)()(i, j) - 3 * delta(i, j)).zz + hessian(f).yz();
        next(out[4]) = tensor(i, j)(g(i, k) * dv(k, j)).z.x;
        next(out[5]) = determinant(g);
    }
};

struct InAPlane {
    SURI_FN constexpr void operator()(auto h, auto g) const {
        using namespace suri::stencil::letters;
        auto const gu = inverse(g());
        next(h) = tensor(sym(i, j))(gu(i, k) * g(k, j) + g(i, j) * determinant(g));
    }
};

} // namespace

TEST_CASE("a letter that stands twice is summed over", "[stencil]") {
    namespace st = suri::stencil;
    // All is linear or quadratic around the middle point, so the differences are exact.
    auto const metric = [](int a, int b, double const* x) {
        return (a == b ? 3 + a : 0.5) + 0.1 * ((a + 1) * (b + 1) * x[0] + (a + b) * x[1] - x[2]);
    };
    auto const flow = [](int a, double const* x) { return 1 + a + x[(a + 1) % 3] * (a + 2) - x[a]; };
    st::Axis const axis{.cells = 3, .length = 3, .origin = -1.5};
    auto const grid = st::make_grid<suri::AccSerial>(axis, axis, axis);
    auto const field = [&](auto value) {
        auto const made = st::make_field<double>(grid, "field", st::even());
        st::assign(made, [&](double x, double y, double z) { return value(std::array{x, y, z}.data()); });
        return made;
    };
    auto const g = [&](int a, int b) { return field([&](double const* x) { return metric(a, b, x); }); };
    auto const v = [&](int a) { return field([&](double const* x) { return flow(a, x); }); };
    std::array const out{v(0), v(0), v(0), v(0), v(0), v(0)};
    st::run(st::stage(InIndices{}, out, st::Tensor{g(0, 0), g(1, 1), g(2, 2), g(0, 1), g(0, 2), g(1, 2)},
                      st::Vector{v(0), v(1), v(2)},
                      field([](double const* x) { return 2 + 4 * x[2] * x[2] + 7 * x[1] * x[2]; })));

    double const centre[3]{};
    double const unit[3][3] = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}};
    auto const det = [&](double const* along, double step) {
        double const x[] = {step * along[0], step * along[1], step * along[2]};
        double sum = 0;
        for (int a = 0; a < 3; ++a)
            sum += metric(0, a, x) * (metric(1, (a + 1) % 3, x) * metric(2, (a + 2) % 3, x) -
                                      metric(1, (a + 2) % 3, x) * metric(2, (a + 1) % 3, x));
        return sum;
    };
    auto const dv = [&](int a, int b) { return flow(a, unit[b]) - flow(a, centre); };
    double expected[] = {0, 1, dv(0, 2) - dv(2, 0), 8 - 3 + 7, 0, det(centre, 0)};
    for (int a = 0; a < 3; ++a) {
        expected[0] += flow(a, centre) * std::log(det(unit[a], 1e-4) / det(unit[a], -1e-4)) / 4e-4; // ∂ ln √det
        expected[1] -= dv(a, a);
        for (int b = 0; b < 3; ++b)
            expected[1] += 2 * metric(a, b, centre) * flow(a, centre) * flow(b, centre);
        expected[4] += metric(2, a, centre) * dv(a, 0);
    }
    for (std::size_t n = 0; n < out.size(); ++n) {
        CAPTURE(n, expected[n]);
        CHECK(std::abs(st::gather(out[n])[13] - expected[n]) < 1e-8);
    }
}

TEST_CASE("letters run to two in a plane", "[stencil]") {
    namespace st = suri::stencil;
    auto const grid = st::make_grid<suri::AccSerial>(st::Axis{.cells = 1}, st::Axis{.cells = 1});
    auto const g = st::make_tensor_field<double>(grid, "g", st::cell);
    auto const h = st::make_tensor_field<double>(grid, "h", st::cell);
    st::assign(g.xx, 5);
    st::assign(g.yy, 4);
    st::assign(g.xy, 2);
    st::run(st::stage(InAPlane{}, h, g));
    CHECK(std::array{st::sum(h.xx), st::sum(h.yy), st::sum(h.xy)} == std::array{81.0, 65.0, 32.0});
}

} // namespace test
