// What a plan sends, and what it costs to make. One process stands for a rank in the middle of a job.
#include "../../example/equations/acoustic.hpp"
#include "../../example/equations/mhd.hpp"
#include "../../example/equations/stokes.hpp"
#include "../compare.hpp"
#include "../solver.hpp"
#include "absent.hpp"

#include <malloc.h>

namespace {

namespace st = suri::stencil;
using Acc = suri::AccOpenMp;
using Absent = suri::detail::Shared<bench::AbsentRanks>;

constexpr suri::Index n = 64;
constexpr suri::Vec<3> few{3, 3, 3};
constexpr suri::Vec<3> many{40, 50, 50};

/// The baseline sends, once in a step, the whole shell of each field that the step updates.
void compare_bytes(benchmark::State& state, Absent const& ranks, auto const& step, suri::Index depth,
                   suri::Index bytes_per_point) {
    st::RunOptions const unfused{.fused_steps = 1}; // Rank 0, which would choose a schedule, is absent.
    st::run(step, 1, unfused);
    ranks->bytes = 0;
    for ([[maybe_unused]] auto iteration : state)
        state.SetIterationTime(bench::seconds([&] { st::run(step, 1, unfused); }));
    auto const shell = static_cast<double>((product(suri::Vec<3>::all(n + 2 * depth)) - n * n * n) * bytes_per_point);
    state.counters["bytes"] = static_cast<double>(ranks->bytes);
    state.counters["baseline_bytes"] = shell;
    bench::report(state, static_cast<double>(ranks->bytes) / shell, bench::at_most(0.5));
}

void bytes_acoustic(benchmark::State& state) {
    Absent const ranks(std::in_place, few);
    auto const grid = bench::grid_among<Acc>(ranks, few, n, false);
    auto const P = st::make_field<float>(grid, "P", st::even());
    auto const V = st::make_vector_field<float>(grid, "V", st::faces, st::odd());
    st::Vector const keep{st::make_field<float>(grid, "keep", st::along_x),
                          st::make_field<float>(grid, "keep", st::along_y),
                          st::make_field<float>(grid, "keep", st::along_z)};
    auto const step =
        st::make_step(st::stage(acoustic::Accelerate{}, V, P, keep, 0.1F),
                      st::stage(acoustic::Compress{}, P, V, st::make_field<float>(grid, "c"), keep, 0.1F));
    compare_bytes(state, ranks, step, 2, 4 * sizeof(float));
}

void bytes_stokes(benchmark::State& state) {
    Absent const ranks(std::in_place, few);
    auto const grid = bench::grid_among<Acc>(ranks, few, n, false);
    auto const flow =
        stokes::make_flow(st::make_field<double>(grid, "P"),
                          st::make_vector_field<double>(grid, "V", st::faces, st::dirichlet(0), st::even()),
                          st::make_tensor_field<double>(grid, "tau", st::edges));
    auto const medium = stokes::make_medium(grid);
    auto const step =
        st::make_step(st::stage(stokes::Stress{}, flow, medium), st::stage(stokes::Move{}, flow, medium.a));
    compare_bytes(state, ranks, step, 1, 10 * sizeof(double));
}

/// Splitting a grid, and planning the MHD step on it.
class Planning {
public:
    explicit Planning(suri::Vec<3> const& parts)
        : parts_(parts), ranks_(std::in_place, parts), fields_(mhd::make_state(split())) {}

    auto operator()() const { return std::pair(split(), mhd::make_step(fields_, {}, 0.1)); }

private:
    st::Grid<Acc, 3> split() const { return bench::grid_among<Acc>(ranks_, parts_, n, true); }

    suri::Vec<3> parts_;
    Absent ranks_;
    mhd::State<st::Field<double, 3, Acc>> fields_;
};

void planning_time(benchmark::State& state) {
    Planning const large(many);
    Planning const small(few);
    bench::compare(state, bench::at_most(2), large, small);
}

void planning_memory(benchmark::State& state) {
    auto const heap_bytes = [](Planning const& plan) {
        auto const before = mallinfo2();
        auto const kept = plan();
        auto const after = mallinfo2();
        return static_cast<double>(after.uordblks + after.hblkhd - before.uordblks - before.hblkhd);
    };
    double large = 0;
    for ([[maybe_unused]] auto iteration : state)
        state.SetIterationTime(bench::seconds([&] { large = heap_bytes(Planning(many)); }));
    state.counters["bytes"] = large;
    bench::report(state, large / heap_bytes(Planning(few)), bench::at_most(2));
}

SURI_COMPARISON(bytes_acoustic, 1);
SURI_COMPARISON(bytes_stokes, 1);
SURI_COMPARISON(planning_time, 101);
SURI_COMPARISON(planning_memory, 2);

} // namespace
