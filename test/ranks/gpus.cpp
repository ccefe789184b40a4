// What several ranks ask of a GPU's runtime and of MPI.
#include "../../backends/mpi/gpus.hpp"
#include "groups.hpp"

#include <support/mock_gpu.hpp>
#include <support/setting.hpp>

namespace test {
namespace {

struct Survey {
    SURI_FN constexpr void operator()(auto T, auto total, auto least, auto most) const {
        next(total) = T;
        next(least) = T;
        next(most) = T;
    }
};

} // namespace

TEST_CASE("a GPU's reductions on several ranks take one wait and one allreduce") {
    suri::detail::Shared<Spy> const spy(std::in_place, st::all_ranks(), false);
    auto const grid = st::make_grid<AccMockGpu>({.ranks = st::Ranks(spy)}, axis(16), axis(16));
    auto const T = st::make_field<double>(grid, "T");
    st::assign(T, [](double x, double y) { return x - y * y; });
    auto const total = st::make_scalar(grid, "total");
    auto const least = st::make_scalar(grid, "least");
    auto const most = st::make_scalar(grid, "most");
    auto const step = st::make_step(
        st::stage(Survey{}, T, st::sum_over(T).into(total), st::min_over(T).into(least), st::max_over(T).into(most)));
    auto const count = [&](Index steps) {
        suri::Vec<2> const before(MockApi::state.waits.load(), spy->combinations);
        st::run(step, steps);
        return suri::Vec<2>(MockApi::state.waits.load(), spy->combinations) - before;
    };
    count(1);
    auto const in_one = count(1);
    CHECK(count(2) - in_one == suri::Vec<2>(1, 1));
    // The sum of (j + ½)² for j below 16 is 1364.
    CHECK(st::value(total) == 16 * 128 - 16 * 1364);
    CHECK(st::value(least) == 0.5 - 15.5 * 15.5);
    CHECK(st::value(most) == 15.5 - 0.25);
}

TEST_CASE("messages go through the host if Slurm hides the other ranks' GPUs") {
    using suri::detail::mpi::sends_directly;
    auto const is_direct = [] { return sends_directly(true, 1, 4); };
    CHECK(!sends_directly(false, 1, 4));
    for (auto const& [name, value] : {std::pair("SLURM_GPUS_PER_TASK", "1"),
                                      {"SLURM_GPU_BIND", "closest"},
                                      {"SLURM_TRES_BIND", "gres/gpu:per_task:1"},
                                      {"SLURM_TRES_PER_TASK", "cpu=8,gres/gpu=1"}}) {
        Setting const binding(name, value);
        CHECK(!is_direct());
        CHECK(sends_directly(true, 1, 1));
        for (auto const& [cure, setting] : {std::pair("SURI_MPI_STAGING", "0"),
                                            {"SLURM_GRES_FLAGS", "allow-task-sharing"},
                                            {"SLURM_TRES_BIND", "gres/gpu:none"}}) {
            Setting const cured(cure, setting);
            CHECK(is_direct());
        }
    }
    Setting const processors("SLURM_TRES_PER_TASK", "cpu=8");
    CHECK(is_direct());
    Setting const staging("SURI_MPI_STAGING", "1");
    CHECK(!is_direct());
}

} // namespace test
