#include "io/support.hpp"
#include "support.hpp"

namespace test::solving {

struct Stir {
    SURI_FN constexpr void operator()(auto k, auto u) const { next(k) = k + 30 * abs(u); }
};

TEST_CASE("a run with a solve goes on from a checkpoint with the same bits") {
    Scratch const folder;
    auto const run_to = [&](Index steps, io::LoopOptions options) {
        Square const it(12);
        options.steps = steps;
        io::run_loop(io::State(it.u, it.k),
                     st::make_step(it.solver({.tolerance = 1e-4}), st::stage(Stir{}, it.k, it.u)), options);
        return st::gather(it.u);
    };
    std::string const path = folder / "state.h5";
    run_to(2, {.checkpoint = path});
    CHECK((run_to(4, {.restart = path}) == run_to(4, {})));
}

} // namespace test::solving
