// A force drives a fluid along a periodic channel, and past a cylinder that sheds vortices. The populations f of the
// D3Q19 lattice stream to their neighbours, bounce back from solid cells, and relax towards equilibrium at two rates.
// The cells and the steps have length 1.
#include "common/stencil_run.hpp"

namespace st = suri::stencil;

struct Link {
    int x, y, z;
    double weight;
};

/// Returns one of the 19 velocities. Link 18 − q is the opposite of link q.
SURI_FN constexpr Link link_of(std::size_t q) {
    constexpr int half[10][3] = {{1, 0, 0}, {0, 1, 0},  {0, 0, 1}, {1, 1, 0},  {1, -1, 0},
                                 {1, 0, 1}, {1, 0, -1}, {0, 1, 1}, {0, 1, -1}, {0, 0, 0}};
    std::size_t const nth = q < 9 ? q : 18 - q;
    int const sign = q < 9 ? 1 : -1;
    double const weight = nth < 3 ? 1.0 / 18 : nth < 9 ? 1.0 / 36 : 1.0 / 3;
    return {sign * half[nth][0], sign * half[nth][1], sign * half[nth][2], weight};
}

struct StreamAndCollide {
    SURI_FN constexpr void operator()(auto f, auto V, auto solid, auto even_rate, auto odd_rate, auto force) const {
        std::array<decltype(f[0]()), 19> g;
        for (std::size_t q = 0; q < 19; ++q) {
            auto const c = link_of(q);
            g[q] = select(solid() + solid(-c.x, -c.y, -c.z) != 0, f[18 - q](), f[q](-c.x, -c.y, -c.z));
        }
        auto rho = g[9];
        for (std::size_t q = 0; q < 9; ++q)
            rho += g[q] + g[18 - q];
        auto const net = [&](std::size_t q) { return g[q] - g[18 - q]; };
        auto const volume = select(solid() != 0, 0, 1 / rho);
        auto const u = volume * (net(0) + net(3) + net(4) + net(5) + net(6) + force / 2);
        auto const v = volume * (net(1) + net(3) - net(4) + net(7) + net(8));
        auto const w = volume * (net(2) + net(5) - net(6) + net(7) - net(8));
        next(V) = st::Vector{u, v, w};

        // The part that opposite links share sets the viscosity, and the part in which they differ feels the force.
        auto const at_rest = 1 - 1.5 * (u * u + v * v + w * w);
        next(f[9]) = g[9] + even_rate * (link_of(9).weight * rho * at_rest - g[9]);
        for (std::size_t q = 0; q < 9; ++q) {
            auto const c = link_of(q);
            auto const along = c.x * u + c.y * v + c.z * w;
            auto const even = even_rate * (c.weight * rho * (at_rest + 4.5 * along * along) - 0.5 * (g[q] + g[18 - q]));
            auto const odd = odd_rate * (3 * c.weight * rho * along - 0.5 * net(q)) +
                             3 * c.weight * c.x * (1 - odd_rate / 2) * force;
            next(f[q]) = g[q] + even + odd;
            next(f[18 - q]) = g[18 - q] + even - odd;
        }
    }
};

constexpr auto simulate = [](auto const& queue, example::StencilRun& run) {
    auto const axis = [](suri::Index cells, bool periodic) {
        return st::Axis{.cells = cells, .length = static_cast<double>(cells), .periodic = periodic};
    };
    auto const grid = st::make_grid(queue.device(), axis((run.reference ? 1 : 4) * run.size, true),
                                    axis(run.size, false), axis(4, true));
    auto const H = static_cast<double>(run.size);
    double const speed = run.reference ? 0.01 : 0.1; // in the middle of an empty channel
    double const nu = run.reference ? 0.1 : 0.01;
    double const force = (run.reference ? 1 : 4) * 8 * nu * speed / (H * H); // The cylinder's drag takes the excess.
    auto const parabola = [&](double, double y, double) { return 4 * speed * y * (H - y) / (H * H); };
    auto const cylinder = [&](double x, double y, double) {
        return !run.reference && std::hypot(x - 0.7 * H, y - 0.47 * H) < 0.1 * H;
    };

    auto const solid = st::make_field<std::uint8_t>(grid, "solid", st::outside(1));
    st::assign(solid, cylinder);
    auto const V = st::make_vector_field<double>(grid, "V", st::cell);
    auto const f = st::make_fields<double, 19>(grid, "f", st::outside(0));
    for (std::size_t q = 0; q < 19; ++q)
        st::assign(f[q], [&](double x, double y, double z) { // The reference case starts from rest.
            return link_of(q).weight * (1 + (run.reference ? 0 : 3 * link_of(q).x * parabola(x, y, z)));
        });
    auto const mass = [&] {
        double total = 0;
        for (auto const& population : f)
            total += st::sum(population);
        return total;
    };

    // With the product 3/16 of the two relaxation times, each less 1/2, a flat wall lies exactly half way along a link.
    double const even_time = 3 * nu;
    double const odd_time = 3.0 / 16 / even_time;
    auto const step =
        st::make_step(st::stage(StreamAndCollide{}, f, V, solid, 1 / (even_time + 0.5), 1 / (odd_time + 0.5), force));

    run.watch("fastest", [&] { return st::max(V.x); });
    run.watch("mass_drift", [&, first = mass()] { return mass() / first - 1; });
    run.show(V.x);
    run.advance({f, V}, step, 19 * example::updated(f[0]) + 3 * example::read_only(V.x) + example::read_only(solid), 1);
    if (run.reference) {
        auto const exact = st::make_field<double>(grid, "exact");
        st::assign(exact, parabola);
        run.report("profile_error", st::max_of(example::Distance{}, V.x, exact) / speed);
    }
};

int main(int argc, char** argv) {
    example::About const about{"lattice_boltzmann",
                               "Flow round a cylinder, on the D3Q19 lattice",
                               "cells across the channel",
                               96,
                               6000,
                               true,
                               "Poiseuille flow in the empty channel",
                               16,
                               8000};
    return example::main<example::StencilRun>(argc, argv, about, simulate);
}
