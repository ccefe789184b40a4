// The model's choice against the best of a sweep over schedules. It writes what it has timed to sweep.csv, for
// plots.py.
#include "../../example/equations/stokes.hpp"
#include "../compare.hpp"
#include "cases.hpp"

#include <suri/run/scheduler.hpp>

#include <algorithm>
#include <cstdio>
#include <fstream>

namespace {

namespace st = suri::stencil;
using Acc = suri::AccOpenMp;
using suri::Index;

constexpr int steps = 24;

struct Blur {
    SURI_FN constexpr void operator()(auto T) const { next(T) = avg_x(avg_x(avg_y(avg_y(T)))); }
};

struct Conduct {
    SURI_FN constexpr void operator()(auto T, auto k) const { next(T) = T + 0.1 * k * laplace(T); }
};

template <int Order>
struct Smooth {
    SURI_FN constexpr void operator()(auto T) const { next(T) = T + 0.05 * st::laplace<Order>(T); }
};

template <class T>
auto ones(auto const& grid) {
    auto const field = st::make_field<T>(grid, "T", st::even());
    st::assign(field, 1);
    return field;
}

class Sweep {
public:
    Sweep() { table_ << "case,schedule,predicted,measured,operations,bytes,steps\n"; }

    /// `make(axis)` gives the step on a cube or a square. Its fields take `bytes` for each point.
    void add(char const* name, int rank, double bytes, auto const& make) {
        for (double const megabytes : {40, 120, 360}) {
            double const side = std::round(std::pow(megabytes * 1e6 / bytes, 1.0 / rank));
            auto const step = make(st::Axis{.cells = static_cast<Index>(side), .length = side});
            measure(suri::detail::join({name, " ", static_cast<Index>(side)}), *suri::detail::state_of(step),
                    [&](st::Tiles const& tiles) {
                        return bench::seconds([&] {
                                   st::run(step, steps, {.fused_steps = tiles.steps == 0 ? 1 : 0, .tiles = tiles});
                               }) /
                               steps;
                    });
        }
    }

    std::vector<double> ratios;

private:
    static std::vector<st::Tiles> schedules(int rank, Index side) {
        std::vector<st::Tiles> all(1);
        for (int const depth : {2, 4, 8, 12, 24}) {
            if (rank == 2)
                all.insert(all.end(), {{depth, 0, 8}, {depth, 0, 32}});
            for (Index const thickness : {2, 8}) {
                for (Index const cuts : {2, 4, 8, 16}) {
                    Index const size = (side + Index{rank == 2 ? 16 : 1} * depth) / cuts + 1;
                    all.push_back(rank == 2 ? st::Tiles{depth, size, 2 * thickness}
                                            : st::Tiles{depth, 0, size, thickness});
                }
            }
        }
        return all;
    }

    /// The sweep's leaders owe some of their lead to luck, so they take turns again, with the model's choice.
    void measure(std::string const& name, suri::detail::Plan const& plan,
                 std::function<double(st::Tiles const&)> const& time) {
        auto const measured = model_of(suri::detail::kernels_of<Acc>(), plan, suri::detail::overflow);
        auto const& model = *measured;
        auto const record = [&](char const* kind, st::Tiles const& tiles, double seconds) {
            Index operations = 0;
            Index bytes = 0;
            for (auto const& planned : plan.stages) {
                operations += operations_per_point(*planned.stage) * product(plan.grid->cells());
                bytes += bytes_per_point(*planned.stage) * product(plan.grid->cells());
            }
            table_ << name << ',' << kind << ' ' << tiles.x << ' ' << tiles.y << ' ' << tiles.z << ','
                   << model.predict(tiles).seconds << ',' << seconds << ',' << operations << ',' << bytes << ','
                   << tiles.steps << '\n';
        };
        auto const chosen = model.candidates(steps)[0].tiles;
        time(chosen);
        std::vector<std::pair<double, st::Tiles>> swept;
        for (auto const& tiles : schedules(plan.grid->dimensions, plan.grid->axes[0].cells))
            if (fit_to_grid(plan, tiles) == tiles)
                record("swept", tiles, swept.emplace_back(time(tiles), tiles).first);
        std::ranges::sort(swept, {}, [](auto const& entry) { return entry.first; });

        std::vector<double> own;
        std::vector<double> against[3];
        for (int round = 0; round < 5; ++round) {
            own.push_back(time(chosen));
            for (std::size_t leader = 0; leader < 3; ++leader)
                against[leader].push_back(time(swept[leader].second) / own.back());
        }
        record("chosen", chosen, bench::median(own));
        ratios.push_back(
            std::min({bench::median(against[0]), bench::median(against[1]), bench::median(against[2]), 1.0}));
        std::printf("%s: %.2f\n", name.c_str(), ratios.back());
        std::fflush(stdout);
    }

    std::ofstream table_{SURI_BINARY_DIR "/sweep.csv"};
};

void model_sweep(benchmark::State& state) {
    auto const square = [](st::Axis const& axis) { return st::make_grid<Acc>(axis, axis); };
    auto const cube = [](st::Axis const& axis) { return st::make_grid<Acc>(axis, axis, axis); };
    Sweep sweep;
    auto const all = [&] {
        sweep.add("Jacobi", 2, 16,
                  [&](auto axis) { return st::make_step(st::stage(bench::Jacobi{}, ones<double>(square(axis)))); });
        sweep.add("nine points", 2, 8,
                  [&](auto axis) { return st::make_step(st::stage(Blur{}, ones<float>(square(axis)))); });
        sweep.add("Stokes", 2, 72, [&](auto axis) {
            auto const grid = square(axis);
            auto const flow = stokes::make_flow(
                ones<double>(grid), st::make_vector_field<double>(grid, "V", st::faces, st::dirichlet(0), st::even()),
                st::make_tensor_field<double>(grid, "tau", st::edges));
            stokes::Medium<decltype(flow.P)> const medium{ones<double>(grid), ones<double>(grid), ones<double>(grid)};
            return st::make_step(st::stage(stokes::Stress{}, flow, medium), st::stage(stokes::Move{}, flow, medium.a));
        });
        sweep.add("diffusion", 3, 16,
                  [&](auto axis) { return st::make_step(st::stage(Smooth<2>{}, ones<double>(cube(axis)))); });
        sweep.add("periodic conduction", 3, 24, [&](auto axis) {
            axis.periodic = true;
            auto const grid = cube(axis);
            return st::make_step(st::stage(Conduct{}, ones<double>(grid), ones<double>(grid)));
        });
        sweep.add("fourth order", 3, 8,
                  [&](auto axis) { return st::make_step(st::stage(Smooth<4>{}, ones<float>(cube(axis)))); });
        sweep.add("eighth order", 3, 16,
                  [&](auto axis) { return st::make_step(st::stage(Smooth<8>{}, ones<double>(cube(axis)))); });
        sweep.add("acoustic", 3, 20, [&](auto axis) { return bench::make_acoustic<Acc>(axis.cells).second; });
    };
    for ([[maybe_unused]] auto iteration : state)
        state.SetIterationTime(bench::seconds(all));
    double logarithms = 0;
    for (double const ratio : sweep.ratios)
        logarithms += std::log(ratio);
    double const worst = std::ranges::min(sweep.ratios);
    std::printf("the worst: ratio %.3f, target >= 0.75: %s\n", worst, worst >= 0.75 ? "met" : "MISSED");
    bench::report(state, std::exp(logarithms / static_cast<double>(sweep.ratios.size())), bench::at_least(0.9));
}

SURI_COMPARISON(model_sweep, 1);

} // namespace
