// Finds where an ice cap is soft, from its thickness after some years. The equations are in equations/ice.hpp.
#include "common/inversion.hpp"
#include "equations/ice.hpp"

namespace st = suri::stencil;
namespace ad = suri::autodiff;

struct Mismatch {
    SURI_FN constexpr void operator()(auto total, auto H, auto observed) const {
        next(total) = pow(H - observed, 2) / 2;
    }
};

double patch(double x, double y, double width) {
    return std::exp(-(x * x + y * y) / (width * width));
}

constexpr auto simulate = []<class Acc>(suri::Queue<Acc> const& queue, example::Run& run) {
    auto const axis = st::Axis{.cells = run.size, .length = 200e3, .origin = -100e3};
    auto grid = st::make_grid(queue.device(), axis, axis);
    auto H = st::make_field<double>(grid, "H", st::even());
    auto bed = st::make_field<double>(grid, "bed", st::even());
    auto observed = st::make_field<double>(grid, "observed");
    auto const at_nodes = [&] { return st::make_field<double>(grid, "softness", st::node); };
    auto softness = at_nodes();
    auto truth = at_nodes();
    st::assign(bed, [](double x, double y) { return 1500 + 40 * std::cos(x / 17e3) * std::sin(y / 23e3); });
    auto const reset = [&] { st::assign(H, [](double x, double y) { return ice::dome(1000, 90e3, x, y); }); };

    double const dt = std::min(1e-8 * std::pow(st::spacing(grid)[0], 2), 1.0);
    auto step = st::make_step(st::stage(ice::SoftFlow{}, H, softness, bed, ice::Climate<>{0.002, 2000, 0.5}, dt));
    auto const advance = [&] { st::run(step, run.steps, {.fused_steps = 1}); };

    auto const soft_patches = [](double x, double y) {
        return 1 + 0.6 * patch(x - 40e3, y - 25e3, 12e3) + 0.4 * patch(x + 15e3, y + 50e3, 10e3) -
               0.5 * patch(x + 45e3, y - 20e3, 12e3);
    };
    st::assign(truth, soft_patches);
    st::assign(softness, soft_patches);
    reset();
    advance();
    st::scatter(observed, st::gather(H));
    reset();
    st::assign(softness, 1);

    auto total = st::make_scalar(grid, "misfit");
    auto mismatch = st::stage(Mismatch{}, st::sum_over(H).into(total), H, observed);
    auto gradient = ad::gradient(step, run.steps, ad::misfit(total, mismatch), ad::wrt(softness));

    auto const compare = [&] {
        st::run(mismatch);
        return st::value(total);
    };
    example::Inversion<Acc, decltype(softness)>{gradient, softness, truth, 0.25, 2, at_nodes, reset, advance, compare}
        .solve(run);
};

int main(int argc, char** argv) {
    example::About const about{.name = "ice_inversion",
                               .description = "The softness of an ice cap, from its thickness",
                               .unit = "cells per axis",
                               .size = 128,
                               .steps = 100,
                               .reference = "three patches, on 256 cells per axis",
                               .reference_size = 256,
                               .reference_steps = 200,
                               .iterations = 60};
    return example::main(argc, argv, about, simulate);
}
