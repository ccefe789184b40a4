// The three programs of example/find_simd, before and after the rewriting that suri-simd advises. Each has one thread.
#include "../../example/find_simd/gauss_seidel_packs.hpp"
#include "../../example/find_simd/matrices_packs.hpp"
#include "../../example/find_simd/residual_packs.hpp"
#include "../compare.hpp"

namespace {

std::size_t size_at_run_time(long size) {
    return static_cast<std::size_t>(bench::at_run_time(size));
}

template <class Work>
auto repeated(int times, Work work) {
    return [=] {
        for (int time = 0; time < times; ++time) {
            work();
            benchmark::ClobberMemory();
        }
    };
}

void advice_gauss_seidel(benchmark::State& state) {
    auto const n = size_at_run_time(500);
    auto ours = gauss_seidel::start(n);
    auto plain = ours;
    bench::compare(state, bench::at_least(1.3), repeated(4, [&] { gauss_seidel::sweep_with_packs(n, ours.data()); }),
                   repeated(4, [&] { gauss_seidel::sweep(n, plain.data()); }));
    bench::require(state, ours == plain, "the results differ");
}

void advice_residual(benchmark::State& state) {
    auto const n = size_at_run_time(500);
    auto const u = bratu::start(n);
    std::vector<double> ours(n * n);
    std::vector<double> plain(n * n);
    bench::compare(state, bench::at_least(2),
                   repeated(4, [&] { bratu::residual_with_packs(n, 0.1, u.data(), ours.data()); }),
                   repeated(4, [&] { bratu::residual(n, 0.1, u.data(), plain.data()); }));
    bench::require(state, bench::agree(ours, plain, 1e-14), "the results differ");
}

void advice_matrices(benchmark::State& state) {
    auto const sites = size_at_run_time(4096);
    auto const a = su3::start(sites, 1);
    auto const b = su3::start(sites, 2);
    std::vector<su3::Matrix<float>> plain(sites);
    auto const packed_a = su3::to_packs(a);
    auto const packed_b = su3::to_packs(b);
    auto ours = su3::to_packs(plain);
    bench::compare(state, bench::at_least(2), repeated(100, [&] { su3::multiply(packed_a, packed_b, ours); }),
                   repeated(100, [&] { su3::multiply(a, b, plain); }));
    bench::require(state, su3::from_packs(ours, sites) == plain, "the results differ");
}

SURI_COMPARISON(advice_gauss_seidel, 30);
SURI_COMPARISON(advice_residual, 30);
SURI_COMPARISON(advice_matrices, 30);

} // namespace
