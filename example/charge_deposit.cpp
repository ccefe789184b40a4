// The deposit of a particle-in-cell code: each particle spreads its charge over the four nodes around it, linearly.
// The particles carry a wave along x on a periodic square, which the density on the grid must show.
#include "common/example.hpp"

#include <suri/algorithm.hpp>
#include <suri/random.hpp>

#include <numbers>

constexpr int particles_per_cell = 64;
constexpr double two_pi = 2 * std::numbers::pi;

/// Positions are in cells. A shift of -0.2 sin(kx) / k gives the density a mode of 2 J₁(0.2) cos(kx).
struct Load {
    SURI_FN void operator()(suri::Accelerator auto const& acc, double cells, auto x, auto y) const {
        for (suri::Index const i : suri::elements(acc, x.extents())) {
            suri::Philox random(7, i);
            suri::Index const cell = i / particles_per_cell;
            double const row = suri::floor(static_cast<double>(cell) / cells);
            double const at_rest = static_cast<double>(cell) - row * cells + suri::uniform(random);
            x[i] = at_rest - 0.2 * suri::sin(two_pi * at_rest / cells) * cells / two_pi;
            y[i] = row + suri::uniform(random);
        }
    }
};

struct Deposit {
    SURI_FN void operator()(suri::Accelerator auto const& acc, double charge, auto x, auto y, auto density) const {
        auto const [nx, ny] = density.extents();
        for (auto p : suri::elements(acc, x.extents())) {
            auto const i = static_cast<suri::Index>(x[p]);
            auto const j = static_cast<suri::Index>(y[p]);
            double const right = x[p] - static_cast<double>(i);
            double const up = y[p] - static_cast<double>(j);
            suri::atomic_add(acc, &density(i % nx, j % ny), charge * (1 - right) * (1 - up));
            suri::atomic_add(acc, &density((i + 1) % nx, j % ny), charge * right * (1 - up));
            suri::atomic_add(acc, &density(i % nx, (j + 1) % ny), charge * (1 - right) * up);
            suri::atomic_add(acc, &density((i + 1) % nx, (j + 1) % ny), charge * right * up);
        }
    }
};

struct Wave {
    SURI_FN void operator()(suri::Accelerator auto const& acc, auto wave) const {
        auto const cells = static_cast<double>(wave.extents()[0]);
        suri::elements(acc, wave.extents(),
                       [&](auto at) { wave[at] = suri::cos(two_pi * static_cast<double>(at[0]) / cells); });
    }
};

constexpr auto simulate = [](auto const& queue, example::Run& run) {
    auto density = suri::alloc<double>(queue, {.label = "density"}, run.size, run.size);
    auto const nodes = product(density.extents());
    auto x = suri::alloc<double>(queue, {.label = "x"}, particles_per_cell * nodes);
    auto y = suri::alloc<double>(queue, {.label = "y"}, particles_per_cell * nodes);
    suri::launch(queue, x.extents(), Load{}, static_cast<double>(run.size), x, y);
    suri::fill(queue, density, 0);

    run.repeat(queue, [&] {
        suri::fill(queue, density, 0);
        suri::launch(queue, x.extents(), Deposit{}, 1.0 / particles_per_cell, x, y, density);
    });

    auto wave = suri::alloc<double>(queue, density.extents());
    suri::launch(queue, wave.extents(), Wave{}, wave);
    double const mode = suri::transform_reduce(queue, 0.0, suri::Plus{}, suri::Times{}, density, wave);
    run.report("mean_density", suri::reduce(queue, density) / static_cast<double>(nodes));
    run.report("amplitude", 2 * mode / static_cast<double>(nodes));
};

int main(int argc, char** argv) {
    return example::main(argc, argv, {"charge_deposit", "A cloud-in-cell charge deposit", "cells per axis", 256, 10},
                         simulate);
}
