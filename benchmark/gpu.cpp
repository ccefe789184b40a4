#include "compare.hpp"
#include "dgemm.hpp"
#include "ice.hpp"
#include "native_stream.hpp"
#include "pool.hpp"
#include "solver.hpp"
#include "stream.hpp"

#include <cstdio>

#include <cuda_runtime_api.h>
#ifdef HAS_CUBLAS
#include <cublas_v2.h>
#endif

namespace {

namespace st = suri::stencil;
using Acc = suri::AccDefault;

constexpr int repeats = 20; // launches for each wait, whose latency is no part of either side

bool has_gpu(benchmark::State& state) {
    return bench::require(state, suri::device_count<Acc>() > 0, "there is no GPU");
}

template <bench::Stream Op>
void gpu_stream(benchmark::State& state) {
    if (!has_gpu(state))
        return;
    bench::compare_stream<Op, Acc>(state, 0.99, repeats, [](double* a, double const* b, double const* c) {
        double dot = 0;
        for (int i = 0; i < repeats; ++i)
            dot = bench::native_stream(static_cast<int>(Op), a, b, c, bench::stream_scale, bench::stream_count);
        cudaDeviceSynchronize();
        return dot;
    });
}

SURI_STREAM_COMPARISONS(gpu_stream, 30);

void gpu_pool(benchmark::State& state) {
    if (has_gpu(state))
        bench::compare_pool<Acc>(state);
}

SURI_COMPARISON(gpu_pool, 30);

#ifdef HAS_CUBLAS
void gpu_dgemm(benchmark::State& state) {
    cublasHandle_t cublas = nullptr;
    if (!has_gpu(state) ||
        !bench::require(state, cublasCreate(&cublas) == CUBLAS_STATUS_SUCCESS, "cuBLAS did not start"))
        return;
    bench::compare_dgemm<Acc>(state, 0.35, [&](auto const& queue, int n, double* a, double* b, double* c) {
        double const one = 1;
        double const zero = 0;
        cublasSetStream(cublas, suri::native_handle(queue));
        cublasDgemm(cublas, CUBLAS_OP_N, CUBLAS_OP_N, n, n, n, &one, a, n, b, n, &zero, c, n);
    });
    cublasDestroy(cublas);
}

SURI_COMPARISON(gpu_dgemm, 30);
#endif

/// A copy moves the bytes that T_eff counts, so the ratio of speeds is T_eff over the copy's bandwidth.
void gpu_diffusion_512(benchmark::State& state) {
    if (!has_gpu(state))
        return;
    constexpr long n = 512;
    constexpr long bytes = n * n * n * 8;
    auto const [field, step] = bench::make_diffusion<double, Acc>(n);
    st::run(step, 2);
    if (!bench::require(state, bench::agree(st::gather(field), bench::plain_diffusion(n, 2), 1e-14),
                        "the results differ"))
        return;

    auto const queue = suri::make_queue<Acc>();
    auto const from = suri::alloc<double>(queue, n * n * n);
    auto const to = suri::alloc<double>(queue, n * n * n);
    suri::fill(queue, from, 1);
    suri::wait(queue);
    auto const device_copy = [&] {
        for (int i = 0; i < repeats; ++i)
            cudaMemcpyAsync(to.data(), from.data(), bytes, cudaMemcpyDeviceToDevice);
        cudaDeviceSynchronize();
    };
    bench::compare(
        state, bench::at_least(0.9), [&] { st::run(step, repeats, {.fused_steps = 1}); }, device_copy,
        2.0 * bytes * repeats);
}

SURI_COMPARISON(gpu_diffusion_512, 20);

/// A tuning file lets the trials begin at once. They are over before the timing.
void against_single_steps(benchmark::State& state, double target, auto const& make) {
    if (!has_gpu(state))
        return;
    constexpr long steps = 240;
    st::RunOptions const tuned{.tuning_file = "gpu_benchmark_tuning.txt"};
    std::remove(tuned.tuning_file.c_str());
    auto const fused = make();
    auto const single = make();
    bench::compare(
        state, bench::at_least(target), [&] { st::run(fused.second, steps, tuned); },
        [&] { st::run(single.second, steps, bench::step_by_step); });
    std::remove(tuned.tuning_file.c_str());
    auto const explanation = st::explanation(fused.second);
    std::fputs(explanation.substr(explanation.find("schedule:")).c_str(), stdout);
    bench::require(state, st::gather(fused.first) == st::gather(single.first), "the results differ");
}

void gpu_fused_diffusion_512(benchmark::State& state) {
    against_single_steps(state, 1.5, [] { return bench::make_diffusion<double, Acc>(512); });
}

void gpu_fused_jacobi_8192(benchmark::State& state) {
    against_single_steps(state, 3, [] {
        st::Axis const axis{.cells = 8192, .length = 8192};
        auto const T = st::make_field<double>(st::make_grid<Acc>(axis, axis), "T", st::even());
        st::assign(T, [](double x, double y) { return plain::ripple(x, y, 0); });
        return std::pair(T, st::make_step(st::stage(bench::Jacobi{}, T)));
    });
}

SURI_COMPARISON(gpu_fused_diffusion_512, 10);
SURI_COMPARISON(gpu_fused_jacobi_8192, 10);

void gpu_ice_t_eff(benchmark::State& state) {
    if (!has_gpu(state))
        return;
    constexpr long n = 8192;
    auto const queue = suri::make_queue<Acc>();
    auto const arrays = suri::alloc<double>(queue, 3 * n * n);
    suri::fill(queue, arrays, 1);
    suri::wait(queue);
    bench::compare_ice_with_triad<Acc>(state, n, repeats, [&] {
        for (int i = 0; i < repeats; ++i)
            bench::native_stream(static_cast<int>(bench::Stream::triad), arrays.data(), arrays.data() + n * n,
                                 arrays.data() + 2 * n * n, bench::stream_scale, n * n);
        cudaDeviceSynchronize();
    });
}

SURI_COMPARISON(gpu_ice_t_eff, 20);

/// Runs of 60 steps are too short for a graph, and launch each kernel by itself.
void gpu_replayed_ice_256(benchmark::State& state) {
    if (!has_gpu(state))
        return;
    auto const replayed = bench::make_ice<Acc>(256);
    auto const launched = bench::make_ice<Acc>(256);
    bench::compare(
        state, bench::at_least(1), [&] { st::run(replayed.second, 1200); },
        [&] {
            for (int run = 0; run < 20; ++run)
                st::run(launched.second, 60);
        });
    bench::require(state, st::gather(replayed.first) == st::gather(launched.first), "the results differ");
}

SURI_COMPARISON(gpu_replayed_ice_256, 10);

} // namespace
