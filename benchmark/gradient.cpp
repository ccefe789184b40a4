// The time of a gradient over that of the same steps, taken one at a time.
#include "ice.hpp"
#include "memory.hpp"

#include <suri/autodiff.hpp>

namespace {

namespace st = suri::stencil;
namespace ad = suri::autodiff;
using Acc = suri::AccOpenMp;

struct Square {
    SURI_FN constexpr void operator()(auto total, auto H) const { next(total) = H * H; }
};

/// The ice cap of `ice_inversion`.
struct IceCap {
    explicit IceCap(long n) : axis{.cells = n, .length = 200e3, .origin = -100e3} {
        st::assign(H, [](double x, double y) { return ice::dome(1000, 90e3, x, y); });
        st::assign(bed, [](double x, double y) { return 1500 + 40 * std::cos(x / 17e3) * std::sin(y / 23e3); });
        st::assign(softness, 1);
    }

    auto fixed_step() const {
        return st::make_step(
            st::stage(ice::SoftFlow{}, H, softness, bed, climate, 1e-8 * std::pow(st::spacing(grid)[0], 2)));
    }

    auto gradient(auto const& step, long steps, auto const& input, ad::Options const& options = {}) const {
        return ad::gradient(step, steps, ad::misfit(total, st::stage(Square{}, st::sum_over(H).into(total), H)),
                            ad::wrt(input), options);
    }

    static constexpr ice::Climate<> climate{0.002, 2000, 0.5};
    st::Axis axis;
    st::Grid<Acc, 2> grid = st::make_grid<Acc>(axis, axis);
    st::Field<double, 2, Acc> H = st::make_field<double>(grid, "H", st::even());
    st::Field<double, 2, Acc> bed = st::make_field<double>(grid, "bed", st::even());
    decltype(st::make_field<double>(grid, "", st::node)) softness = st::make_field<double>(grid, "softness", st::node);
    st::Scalar<Acc> total = st::make_scalar(grid, "total");
};

/// The plain run has an ice cap of its own, whose halo no adjoint has widened.
void compare_with_run(benchmark::State& state, double most, ad::Gradient<Acc> const& gradient, auto const& step,
                      long steps) {
    bench::compare(
        state, bench::at_most(most), [&] { update(gradient); }, [&] { st::run(step, steps, bench::step_by_step); });
}

template <long Size, long Steps>
void with_all_states(benchmark::State& state) {
    IceCap const cap(Size);
    compare_with_run(state, 6, cap.gradient(cap.fixed_step(), Steps, cap.softness), IceCap(Size).fixed_step(), Steps);
}

void gradient_256(benchmark::State& state) {
    with_all_states<256, 200>(state);
}

void gradient_512(benchmark::State& state) {
    with_all_states<512, 100>(state);
}

void gradient_2048(benchmark::State& state) {
    with_all_states<2048, 20>(state);
}

void gradient_adaptive(benchmark::State& state) {
    auto const step_of = [](IceCap const& cap) {
        return ice::make_step(cap.grid, cap.H, cap.bed, st::make_scalar(cap.grid, "dt"), cap.climate, 1, HUGE_VAL);
    };
    IceCap const cap(256);
    compare_with_run(state, 6, cap.gradient(step_of(cap), 200, cap.bed), step_of(IceCap(256)), 200);
}

void gradient_budget(benchmark::State& state) {
    IceCap const cap(256);
    compare_with_run(state, 10, cap.gradient(cap.fixed_step(), 1000, cap.softness, {.states = 20}),
                     IceCap(256).fixed_step(), 1000);
}

/// What 1000 steps take beyond a single one, over their budget.
void gradient_memory(benchmark::State& state) {
    IceCap const cap(1024);
    auto const step = cap.fixed_step();
    double ratio = 0;
    for ([[maybe_unused]] auto iteration : state) {
        if (!bench::reset_peak_memory(state))
            return;
        suri::Index const budget = 20 * cap.gradient(step, 1, cap.softness).cost().state_bytes;
        double const for_one = bench::peak_memory();
        state.SetIterationTime(bench::seconds([&] { cap.gradient(step, 1000, cap.softness, {.bytes = budget}); }));
        ratio = (bench::peak_memory() - for_one) / static_cast<double>(budget);
    }
    bench::report(state, ratio, bench::at_most(1));
}

SURI_COMPARISON(gradient_256, 20);
SURI_COMPARISON(gradient_512, 12);
SURI_COMPARISON(gradient_2048, 6);
SURI_COMPARISON(gradient_adaptive, 20);
SURI_COMPARISON(gradient_budget, 6);
SURI_COMPARISON(gradient_memory, 1);

} // namespace
