// A GPU's generated fused kernel gives the bits of single steps, on AccFibers and on real GPUs.
#include "support.hpp"

#include <support/rich_step.hpp>

namespace test {
namespace {

#if SURI_GPU_COMPILER
using Gpu = suri::AccDefault;
#else
using Gpu = suri::AccFibers;
#endif

struct Diffuse {
    SURI_FN constexpr void operator()(auto T, auto by) const { next(T) = T + by * laplace(T); }
};

/// It reads edges and corners, and ghosts three cells deep.
struct Smear {
    SURI_FN constexpr void operator()(auto T, auto label) const {
        next(T) = (T(-2, 1, 0) + T(1, 1, 1) + T(0, -1, -2) + T(-1, 2, 2)) / 4 + label(1, 0, -1) / 64;
        next(label) = label(0, -1, 1) + 1;
    }
};

struct FarAcross {
    SURI_FN constexpr void operator()(auto T, auto slab) const { next(T) = T() + slab(0, -3, 0) + slab(0, 3, 0); }
};

struct Total {
    SURI_FN constexpr void operator()(auto total, auto T) const { next(total) = T; }
};

auto plate(Index nx, Index ny) {
    return noisy(st::make_field<double>(st::make_grid<Gpu>(axis(nx), axis(ny)), "T", st::neumann(0.3)), 1);
}

} // namespace

TEST_CASE("a GPU's fused kernel gives the bits of single steps", "[fused]") {
    char const* const given = std::getenv("SURI_TEST_SEEDS");
    unsigned const seeds = given != nullptr ? static_cast<unsigned>(std::stoul(given)) : thorough ? 15 : 2;
    unsigned fused = 0;
    for (unsigned seed = 0; seed < seeds; ++seed) {
        CAPTURE(seed);
        auto const simulate = seed % 5 >= 3 ? rich::simulate_on_gpu<Gpu, 3> : rich::simulate_on_gpu<Gpu, 2>;
        auto const expected = simulate(seed, {}, {.fused_steps = 1}, rich::Owner::suri);
        for (auto const owner : {rich::Owner::suri, rich::Owner::host}) {
            auto const found = simulate(seed, {}, {.tiles = rich::random_tiles(seed)}, owner);
            REQUIRE((found.fields == expected.fields));
            REQUIRE(found.others == expected.others);
            fused += static_cast<unsigned>(found.fused_steps);
        }
    }
    CHECK(fused > seeds);
}

TEST_CASE("inner, side and general rounds meet without a seam", "[fused]") {
    for (unsigned seed = 0; seed < (thorough ? 4 : 1); ++seed) {
        auto const result = [&](st::RunOptions const& options) {
            auto const grid = st::make_grid<Gpu>(axis(37, seed == 1), axis(35, seed == 2), axis(22, seed == 3));
            auto const T =
                noisy(st::make_field<double>(grid, "T",
                                             {.x_low = st::dirichlet(0.3), .y = st::odd(), .others = st::neumann(0.7)}),
                      seed);
            auto const label = noisy(st::make_field<std::int32_t>(grid, "label", st::dirichlet(2)), seed, 0, 9);
            std::vector<suri::Vec<3, double>> const points{{17.2, 16.1, 11}, {17.4, 16.1, 11.3}, {0.25, 17, 12}};
            auto const listen = st::receivers(T, {{18, 0.25, 10.5}, {19, 17, 11}});
            st::run(st::make_step(st::stage(Smear{}, T, label), st::sources(T, points, std::vector(9, 0.7)), listen), 5,
                    options);
            return std::pair(bits_of(T, label), st::traces(listen));
        };
        CAPTURE(seed);
        CHECK((result({.tiles = {2, 8, 9, 14, 3}}) == result({.fused_steps = 1})));
    }
}

TEST_CASE("a stage with an empty region reads nothing, not even a slab that has no halo for it", "[fused]") {
    auto const grid = st::make_grid<Gpu>(axis(20), axis(6), axis(4));
    auto const T = noisy(st::make_field<double>(grid, "T", st::even()), 1);
    auto const before = bits_of(T);
    auto const slab = st::make_field<double>(grid, "slab", st::along_xy, st::even());
    auto const step = st::make_step(st::stage(FarAcross{}, within(T, {{3, 0, 0}, {3, 6, 4}}), slab));
    check_message(st::explanation(step, {.tiles = {2}}), {"2 steps in a pass"});
    st::run(step, 2, {.tiles = {2}});
    CHECK((bits_of(T) == before));
}

TEST_CASE("a generated stage is fused with its own rounding", "[fused]") {
    auto const result = [](st::RunOptions const& options) {
        auto const T = plate(40, 20);
        auto const step = st::make_step(jit::stage({.reassociate = true}, Diffuse{}, T, jit::fixed(0.1)));
        check_message(st::explanation(step, options), {options.tiles.steps > 0 ? "3 steps in a pass" : "step by step"});
        st::run(step, 7, options);
        return bits_of(T);
    };
    CHECK((result({.tiles = {3, 16, 8, 0, 2}}) == result({.fused_steps = 1})));
}

TEST_CASE("a GPU fuses by default only after trials, which a short run does not make", "[fused]") {
    auto const T = plate(300, 200);
    auto const expected = plate(300, 200);
    auto const step = st::make_step(st::stage(Diffuse{}, T, 0.1));
    auto const& plan = *suri::detail::state_of(step);
    st::run(step, 2);
    CHECK(plan.choices.empty());
    check_message(st::explanation(step), {"step by step, since no trial has yet shown a gain", "trials begin"});

    plan.steps_until_trials = 12;
    st::run(step, 8);
    CHECK(plan.choices.empty());
    for (int run = 0; run < 4; ++run)
        st::run(step, 8);
    CHECK(plan.choices.at(0)->tuner.timed() > 1);
    check_message(st::explanation(step), {"measured: "});
    st::run(st::make_step(st::stage(Diffuse{}, expected, 0.1)), 42, {.fused_steps = 1});
    CHECK((bits_of(T) == bits_of(expected)));
}

TEST_CASE("without a compiler, a GPU takes single steps, and explain says why", "[fused]") {
    Setting const no_host_compiler("SURI_JIT_CXX", "/no/such/compiler");
    Setting const no_nvrtc("SURI_JIT_NVRTC", "/no/such/library.so");
    Setting const no_hiprtc("SURI_JIT_HIPRTC", "/no/such/library.so");
    auto const expected = plate(300, 200);
    st::run(st::make_step(st::stage(Diffuse{}, expected, 0.1)), 4, {.fused_steps = 1});
    for (auto const& options : {st::RunOptions{.tiles = {2, 30}}, st::RunOptions{.tuning_file = "/no/such/tuning"}}) {
        auto const T = plate(300, 200);
        auto const step = st::make_step(st::stage(Diffuse{}, T, 0.1));
        st::run(step, 4, options);
        CHECK((bits_of(T) == bits_of(expected)));
        check_message(st::explanation(step, options), {"its fused kernel cannot be made", "/no/such/"});
    }
}

TEST_CASE("explain and compile_for say what a GPU does not fuse", "[fused]") {
    auto const grid = st::make_grid<Gpu>(axis(8), axis(8));
    auto const T = st::make_field<double>(grid, "T", st::even());
    auto const diffuse = st::stage(Diffuse{}, T, 0.1);
    auto const sums = st::make_step(diffuse, st::stage(Total{}, st::sum_over(T).into(st::make_scalar(grid, "sum")), T));
    check_message(st::explanation(sums, {.tiles = {2}}), {"Total\" has a reduction"});
    CHECK_ERROR(jit::compile_for(sums, jit::gpu("H100")), "cannot be fused", "has a reduction");
    CHECK_ERROR(jit::compile_for(st::make_step(diffuse), jit::gpu("H100"), {2, -1}), "negative");
    CHECK_ERROR(jit::compile_for(st::make_step(diffuse), jit::gpu("MI250X"), {.x = 4}), "compile_for", "no steps");
    check_message(st::explanation(st::make_step(diffuse), {.tiles = {2, 1000, 1000}}), {"in tiles of {9, 9}"});
    auto const line = st::make_field<double>(st::make_grid<Gpu>(axis(8)), "line", st::even());
    check_message(st::explanation(st::make_step(st::stage(Diffuse{}, line, 0.1))), {"two or three axes"});
}

} // namespace test
