// One stage that shifts many fields, against a stage for each field. Neither side fuses its steps.
#include "workload.hpp"

namespace {

namespace st = suri::stencil;

struct ShiftOne {
    SURI_FN constexpr void operator()(auto f) const { next(f) = f(0, -1, 0); }
};

struct ShiftAll {
    SURI_FN constexpr void operator()(auto fields) const {
        for (auto const& f : fields)
            next(f) = f(0, -1, 0);
    }
};

template <std::size_t Count>
void workload_many_outputs(benchmark::State& state) {
    constexpr int steps = 200 / Count;
    auto const grid = bench::make_cube<bench::OneThread>(bench::at_run_time(100));
    auto const make = [&](std::size_t) {
        auto const field = st::make_field<double>(grid, "f", st::even());
        st::assign(field, plain::ripple);
        return field;
    };
    auto const together = bench::array_of<Count>(make);
    auto const apart = bench::array_of<Count>(make);
    auto const one_stage = st::make_step(st::stage(ShiftAll{}, together));
    auto const a_stage_each =
        std::apply([](auto const&... f) { return st::make_step(st::stage(ShiftOne{}, f)...); }, apart);
    bench::compare(
        state, bench::at_least(0.9), [&] { st::run(one_stage, steps, bench::step_by_step); },
        [&] { st::run(a_stage_each, steps, bench::step_by_step); });
    bench::require(state, st::gather(together.back()) == st::gather(apart.back()), "the results differ");
}

SURI_COMPARISON(workload_many_outputs<9>, 7);
SURI_COMPARISON(workload_many_outputs<19>, 7);

} // namespace
