// Against the test results of PTsolvers' PseudoTransientDiffusion.jl and PseudoTransientStokes.jl.
#include "../../example/stokes2d.hpp"

#include <support/accelerators.hpp>

#include <fstream>

namespace test {

namespace st = suri::stencil;

/// Compares all of the published samples, if their file is at hand. Its rows are "i,j,value".
void compare_samples(auto const& field, std::string const& name) {
    std::ifstream file(REFERENCE_DIR "/" + name);
    if (std::string header; !std::getline(file, header))
        return;
    auto const values = st::gather(field);
    int samples = 0;
    char comma = 0;
    double expected = 0;
    for (Index i = 0, j = 0; file >> i >> comma >> j >> comma >> expected; ++samples) {
        CAPTURE(i, j);
        REQUIRE(std::abs(values[static_cast<std::size_t>(i + j * extents(field)[0])] - expected) < 1e-12);
    }
    CHECK(samples == 144);
}

double sample(auto const& field, suri::Vec<2> const& at) {
    return st::gather(field, {at, at + 1})[0];
}

struct Remember {
    SURI_FN constexpr void operator()(auto old, auto H) const { next(old) = H; }
};

struct Flux {
    SURI_FN constexpr void operator()(auto q, auto f, auto H, auto theta) const {
        next(f) = -grad(H);
        next(q) = (theta * q - grad(H)) / (1 + theta);
    }
};

struct Balance {
    SURI_FN constexpr void operator()(auto H, auto old, auto q, auto b, auto dt) const {
        next(H) = (H + b * (old / dt - div(q))) / (1 + b / dt);
    }
};

struct SquaredResidual {
    SURI_FN constexpr auto operator()(auto H, auto old, auto f, auto dt) const {
        return pow((H - old) / dt + div(f), 2);
    }
};

TEMPLATE_LIST_TEST_CASE("pseudo-transient diffusion gives the published result", "", Accelerators) {
    using std::numbers::pi;
    double const length = 10;
    double const dt = 0.2;
    st::Axis const axis{.cells = 64, .length = length, .origin = -5};
    auto const grid = st::make_grid<TestType>(axis, axis);
    auto const H = st::make_field<double>(grid, "H");
    auto const old = st::make_field<double>(grid, "old");
    auto const q = st::make_vector_field<double>(grid, "q", st::faces);
    auto const f = st::make_vector_field<double>(grid, "f", st::faces);
    st::assign(H, [](double x, double y) { return std::exp(-x * x - y * y); });

    double const speed = st::spacing(grid)[0] / std::numbers::sqrt2;
    double const reynolds = pi + std::sqrt(pi * pi + length * length / dt);
    auto const step = st::make_step(st::stage(Flux{}, inner(q), inner(f), H, length / (speed * reynolds)),
                                    st::stage(Balance{}, inner(H), old, q, speed * length / reynolds, dt));
    auto const residual = [&] { return std::sqrt(st::sum_of(SquaredResidual{}, inner(H), old, f, dt)) / 62; };
    Index iterations = 0;
    for (int i = 0; i < 5; ++i) {
        st::run(st::stage(Remember{}, old, H));
        iterations += st::iterate(step, {.tolerance = 1e-8, .limit = 1000}, residual).iterations;
    }
    CHECK(iterations == 390);
    CHECK(std::abs(sample(H, {29, 29}) - 0.2101993680835326) < 1e-12);
    compare_samples(H, "diffusion_2d_linear.csv");
}

TEST_CASE("Stokes flow round an inclusion gives the published result") {
    auto const inclusion = stokes::make_inclusion(suri::Device<suri::AccDefault>(), 63);
    auto const residual = [&] { return stokes::residual(inclusion.first); };
    CHECK(st::iterate(inclusion.second, {.tolerance = 1e-8, .limit = 5000, .every = 500}, residual).iterations == 1500);
    CHECK(std::abs(sample(inclusion.first.P, {29, 23}) - 1.095684142307686) < 1e-12);
    compare_samples(inclusion.first.P, "stokes_2d.csv");
}

} // namespace test
