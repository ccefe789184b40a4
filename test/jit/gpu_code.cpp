// What the GPUs' own compilers make of generated code. They need no GPU.
#include "../../example/bssn_step.hpp"
#include "../../example/equations/acoustic.hpp"
#include "../../example/equations/ice.hpp"
#include "../../example/equations/mhd.hpp"
#include "support.hpp"

#include <support/all_operations.hpp>
#include <support/claimed_field.hpp>

#include <suri/autodiff.hpp>

#include <algorithm>
#include <cstdio>
#include <filesystem>
#include <fstream>

namespace test {
namespace {

using Acc = suri::AccSerial;
using enum jit::Split;

bssn::Gauge<jit::Fixed> const punctures{jit::fixed(1), 2, 0.3};

template <class On = Acc>
auto cube(Index cells = 32) {
    st::Axis const axis{.cells = cells, .periodic = true};
    return st::make_grid<On>(axis, axis, axis);
}

template <int Order>
struct Burgers {
    SURI_FN constexpr void operator()(auto u, auto nu) const {
        rate(u) = nu * laplace<Order>(u) - upwind<Order - 1>(u, u);
    }
};

template <int Order>
struct Heat {
    SURI_FN constexpr void operator()(auto T, auto k) const { next(T) = T + k * laplace<Order>(T); }
};

struct Jacobi {
    SURI_FN constexpr void operator()(auto T) const { next(T) = 0.25 * (T(-1, 0) + T(1, 0) + T(0, -1) + T(0, 1)); }
};

struct Wave {
    SURI_FN constexpr void operator()(auto p, auto v) const {
        rate(p) = v;
        rate(v) = laplace(p);
    }
};

struct Pulse {
    SURI_FN constexpr auto operator()(auto t) const { return sin(t); }
};

#ifdef HAS_HIPRTC
constexpr char const* all_gpus[] = {"A100", "H100", "MI250"};
#else
constexpr char const* all_gpus[] = {"A100", "H100"};
#endif

} // namespace

TEST_CASE("fused diffusion spills nothing, and takes at most 45 instructions for each point and step", "[jit]") {
    auto const T = claimed_field<suri::AccFibers>(512, st::neumann(0.0), axis(8), axis(8), axis(8));
    for (char const* const name : all_gpus) {
        auto const gpu = jit::gpu(name);
        auto const report = jit::compile_for(st::make_step(st::stage(Heat<2>{}, T, 0.1)), gpu);
        auto const [steps, x, y, z, elements] = report.tiles;
        std::printf(
            "diffusion on %s: %d steps in {%ld, %ld, %ld}, %d elements, %ld registers, %.1f instructions, gain %.2f\n",
            name, steps, x, y, z, elements, report.registers, report.instructions, report.predicted_speedup);
        CAPTURE(name);
        CHECK(report.spill_bytes == 0);
        CHECK(report.shared_bytes <= gpu.shared_bytes);
        CHECK(report.instructions <= 45);
        CHECK(report.predicted_speedup > 1.5);
        // machine_code.py counts the instructions again, with NVIDIA's disassembler.
        if (gpu.name == "H100")
            std::ofstream("fused_diffusion.cu") << "// " << report.instructions << ' ' << steps << ' ' << x << ' ' << y
                                                << ' ' << z << ' ' << elements << '\n'
                                                << report.source;
    }
}

TEST_CASE("fused Jacobi sweeps, and a fused integrator with sources and receivers, spill nothing", "[jit]") {
    auto const T = claimed_field<suri::AccFibers>(8192, st::even(), axis(8), axis(8));
    auto const grid = st::make_grid<suri::AccFibers>(axis(600), axis(64));
    auto const p = st::make_field<double>(grid, "p", st::odd());
    auto const wave = st::make_step(st::rk4(0.1, st::stage(Wave{}, p, st::make_field<double>(grid, "v"))),
                                    st::sources(p, {{5, 5}}, Pulse{}, st::current_time), st::receivers(p, {{9, 9}}));
    for (char const* const name : all_gpus) {
        auto const report = jit::compile_for(st::make_step(st::stage(Jacobi{}, T)), jit::gpu(name));
        std::printf("Jacobi on %s: %d steps, %ld registers, %.1f instructions, gain %.2f\n", name, report.tiles.steps,
                    report.registers, report.instructions, report.predicted_speedup);
        CAPTURE(name);
        CHECK(report.spill_bytes == 0);
        CHECK(report.predicted_speedup > 3);
        CHECK(jit::compile_for(wave, jit::gpu(name), {2, 240, 32}).spill_bytes == 0);
    }
}

TEST_CASE("NVRTC's own cache is turned off, and a result without a log is not kept", "[jit]") {
    std::filesystem::remove_all("forgetful_cache");
    Setting const cache("SURI_JIT_CACHE", "forgetful_cache");
    Setting const library("SURI_JIT_NVRTC", FORGETFUL_NVRTC);
    auto const stage = jit::stage({.split = none}, Heat<2>{}, st::make_field<double>(cube(), "T"), 0.1);
    {
        Setting const silent("NVRTC_IS_SILENT", "1");
        CHECK_ERROR(jit::compile_for(stage, jit::gpu("H100")), "does not report");
    }
    CHECK(std::filesystem::is_empty("forgetful_cache"));
    CHECK(jit::compile_for(stage, jit::gpu("H100")).kernels.at(0).registers == 33);
}

TEST_CASE("the split BSSN rates spill nothing, though the whole do", "[jit]") {
    auto const f = bssn::make_state(cube());
    for (int const order : {4, 8}) {
        CAPTURE(order);
        auto const whole = jit::compile_for(bssn::rates(order, f, punctures, {.split = none}), jit::gpu("H100"));
        auto const split = jit::compile_for(bssn::rates(order, f, punctures), jit::gpu("H100"));
        CHECK(whole.spill_bytes > 0);
        CHECK(split.spill_bytes == 0);
        CHECK(split.predicted_seconds < whole.predicted_seconds);
    }
}

TEMPLATE_TEST_CASE("the text of every operation compiles for GPUs", "[jit]", double, float) {
    auto const grid = st::make_grid<Acc>(st::Axis{.cells = 64});
    auto const x = [&] { return st::make_field<TestType>(grid, "x"); };
    auto const stage = jit::stage({.split = none}, AllOperations{}, result_fields<TestType>(grid), x(), x(), x());
    CHECK(jit::compile_for(stage, jit::gpu("H100")).kernels[0].operations >= operation_count);
#ifdef HAS_HIPRTC
    CHECK(jit::compile_for(stage, jit::gpu("MI250")).kernels[0].operations >= operation_count);
#endif
}

TEST_CASE("the passes of an adjoint compile for GPUs, with no spills and no atomics", "[jit]") {
    st::Axis const axis{.cells = 128};
    auto const grid = st::make_grid<Acc>(axis, axis);
    auto const H = st::make_field<double>(grid, "H", st::even());
    auto const bed = st::make_field<double>(grid, "bed", st::even());
    auto const adjoint = suri::autodiff::adjoint(
        ice::make_step(grid, H, bed, st::make_scalar(grid, "dt"), {1, 2, 3}, 1, 9), suri::autodiff::wrt(bed));
    int generated = 0;
    for (auto const& planned : suri::detail::state_of(adjoint)->stages) {
        if (!planned.stage->generator)
            continue;
        ++generated;
        auto const report = jit::compile_for(st::Stage<Acc>(planned.stage), jit::gpu("H100"));
        CAPTURE(planned.stage->name);
        CHECK(report.spill_bytes == 0);
        CHECK(report.kernels[0].registers <= 64);
        CHECK(report.source.find("atomic") == std::string::npos);
#ifdef HAS_HIPRTC
        CHECK(jit::compile_for(st::Stage<Acc>(planned.stage), jit::gpu("MI250")).spill_bytes == 0);
#endif
    }
    CHECK(generated > 2);
}

TEST_CASE("a description with fewer registers gets smaller kernels", "[jit]") {
    auto small = jit::gpu("H100");
    small.thread_registers = 64;
    auto const stage = jit::stage(mhd::Rates{}, mhd::make_state(cube()), mhd::Plasma<>{});
    CHECK(jit::compile_for(stage, jit::gpu("H100")).kernels.size() == 1);
    CHECK(jit::compile_for(stage, small).kernels.size() > 1);
}

TEST_CASE("the estimate of registers is within 15% of the compiler's for most kernels", "[jit]") {
    std::vector<double> errors;
    auto const add = [&](char const* name, auto const& stage) {
        for (auto const& kernel : jit::compile_for(stage, jit::gpu("H100")).kernels) {
            if (std::getenv("SURI_TEST_VERBOSE") != nullptr)
                std::printf("%s: %ld for %ld\n", name, kernel.estimated_registers, kernel.registers);
            if (kernel.spill_bytes == 0) // at the limit, any large estimate is right
                errors.push_back(std::abs(
                    static_cast<double>(kernel.estimated_registers) / static_cast<double>(kernel.registers) - 1));
        }
    };
    auto const grid = cube();
    auto const f = bssn::make_state(grid);
    for (auto const split : {automatic, derivatives}) {
        add("bssn 4", bssn::rates(4, f, punctures, {.split = split}));
        add("mhd", jit::stage({.split = split}, mhd::Rates{}, mhd::make_state(grid), mhd::Plasma<>{}));
        add("burgers 2", jit::stage({.split = split}, Burgers<2>{}, f.beta, 0.1));
        add("burgers 8", jit::stage({.split = split}, Burgers<8>{}, f.beta, 0.1));
    }
    add("bssn 8", bssn::rates(8, f, punctures));
    add("constraints 4", bssn::Monitor(4, grid, f).stage);
    add("constraints 8", bssn::Monitor(8, grid, f).stage);
    add("normalise", jit::stage(bssn::Normalise{}, f.g, f.A));
    add("heat 2", jit::stage(Heat<2>{}, f.K, 0.1));
    add("heat 12", jit::stage(Heat<12>{}, f.K, 0.1));
    auto const P = st::make_field<float>(grid, "P");
    auto const V = st::make_vector_field<float>(grid, "V", st::faces);
    st::Vector const keep{st::make_field<float>(grid, "x", st::along_x), st::make_field<float>(grid, "y", st::along_y),
                          st::make_field<float>(grid, "z", st::along_z)};
    add("accelerate", jit::stage(acoustic::Accelerate{}, V, P, keep, 0.1));
    add("compress", jit::stage(acoustic::Compress{}, P, V, st::make_field<float>(grid, "c"), keep, 0.1));
    add("everything", jit::generate(SampleFields<Acc>().stage()));

    std::ranges::sort(errors);
    std::printf("the median error over %zu kernels is %.3f\n", errors.size(), errors[errors.size() / 2]);
    CHECK(errors.size() >= 20);
    CHECK(errors[errors.size() / 2] <= 0.15);
}

TEST_CASE("a GPU loads the compiler's code and launches each piece, or falls back", "[jit]") {
    auto const run = [](int device) {
        st::Axis const axis{.cells = 8, .length = 8, .periodic = true};
        auto const u = st::make_vector_field<double>(st::make_grid(suri::Device<AccMockGpu>(device), axis, axis, axis),
                                                     "u", st::cell);
        st::assign(u.x, 1);
        MockApi::state.loaded_blocks = 0;
        st::run(st::euler(0.1, jit::generate(st::stage(Burgers<2>{}, u, 0.1), {.split = derivatives})));
        return st::sum(u.x);
    };
    for (int const device : {0, 1}) {
        run(device);
        CHECK(MockApi::state.loaded_blocks == 16); // eight each for the derivatives and the rest
    }
    Setting const missing("SURI_JIT_NVRTC", "/no/such/library.so");
    CHECK(run(0) == 512);
    CHECK(MockApi::state.loaded_blocks == 0);
    CHECK_ERROR(jit::compile_for(jit::generate(SampleFields<Acc>().stage()), jit::gpu("H100")), "no NVRTC",
                "SURI_JIT_NVRTC");
}

#ifdef HAS_HIPRTC
TEST_CASE("hipRTC compiles the same text, with tiles for an MI250X's narrow cache", "[jit]") {
    auto const everything = jit::compile_for(jit::generate(SampleFields<Acc>().stage()), jit::gpu("MI250"));
    CHECK(everything.kernels.at(0).registers > 16);
    auto const rates = jit::compile_for(bssn::rates(4, bssn::make_state(cube()), punctures), jit::gpu("MI250"));
    CHECK(rates.spill_bytes == 0);

    st::Axis const axis{.cells = 64, .periodic = true};
    auto const heat = jit::stage(Heat<4>{}, st::make_field<double>(st::make_grid<Acc>(axis, axis), "T"), 0.1);
    CHECK(jit::compile_for(heat, jit::gpu("MI250")).kernels.at(0).shared_bytes == Index{36} * 12 * 8);
    CHECK(jit::compile_for(heat, jit::gpu("H100")).kernels.at(0).shared_bytes == 0);
}
#endif

} // namespace test
