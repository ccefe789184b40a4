#include "compare.hpp"
#include "native_triad.hpp"
#include "solver.hpp"

namespace {

namespace st = suri::stencil;
using Acc = suri::AccDefault;

constexpr int repeats = 20; // launches for each wait, whose latency is no part of either side

bool has_gpu(benchmark::State& state) {
    return bench::require(state, suri::device_count<Acc>() > 0, "there is no GPU");
}

void gpu_triad(benchmark::State& state) {
    if (!has_gpu(state))
        return;
    constexpr long count = 1L << 25;
    auto const queue = suri::make_queue<Acc>();
    auto const a = suri::alloc<double>(queue, count);
    auto const native_a = suri::alloc<double>(queue, count);
    auto const b = suri::alloc<double>(queue, count);
    auto const c = suri::alloc<double>(queue, count);
    std::vector<double> result(count);
    for (std::size_t i = 0; i < result.size(); ++i)
        result[i] = static_cast<double>(i);
    suri::copy(queue, b, result);
    suri::fill(queue, c, 2.0);
    suri::wait(queue);

    auto const ours = [&] {
        for (int i = 0; i < repeats; ++i)
            suri::launch(queue, count, bench::Triad{}, a, b, c, 0.25);
        suri::wait(queue);
    };
    auto const native = [&] {
        for (int i = 0; i < repeats; ++i)
            bench::launch_native_triad(native_a.data(), b.data(), c.data(), 0.25, count);
        cudaDeviceSynchronize();
    };
    bench::compare(state, bench::at_least(0.99), ours, native, 3.0 * 8 * count * repeats);

    std::vector<double> native_result(count);
    suri::copy(queue, result, a);
    suri::copy(queue, native_result, native_a);
    suri::wait(queue);
    bench::require(state, result == native_result, "the results differ");
}

SURI_COMPARISON(gpu_triad, 30);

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

} // namespace
