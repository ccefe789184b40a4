#include "ice.hpp"

#include "plain_block.hpp"

namespace {

namespace st = suri::stencil;
using Acc = suri::AccOpenMp;

/// One pass too: each thread keeps two rows of D, so that it computes each node once.
struct PlainIce {
    explicit PlainIce(long cells) : n(cells), thickness(n, 2), spare(n, 2), bed(n, 2) {
        thickness.assign(
            [](long i, long j, long) { return bench::ice_thickness(static_cast<double>(i), static_cast<double>(j)); });
        bed.assign([](long i, long j, long) { return bench::ice_bed(static_cast<double>(i), static_cast<double>(j)); });
        bed.mirror();
    }

    /// Sets the row of nodes below row `j` of cells, and returns its greatest.
    double diffusivities(long j, double* __restrict d) const {
        constexpr double scale = ice::gamma / 1024 / (4 * bench::ice_spacing * bench::ice_spacing);
        double const* __restrict const h = thickness.at(0, j);
        double const* __restrict const b = bed.at(0, j);
        long const row = bed.row;
        long const size = n;
        double fastest = 0;
#pragma omp simd reduction(max : fastest)
        for (long i = 0; i <= size; ++i) {
            double const rising = b[i] + h[i] - b[i - 1 - row] - h[i - 1 - row];
            double const falling = b[i - row] + h[i - row] - b[i - 1] - h[i - 1];
            double const depth = h[i] + h[i - 1] + h[i - row] + h[i - 1 - row];
            d[i] = 2 * scale * depth * (depth * depth) * (depth * depth) * (rising * rising + falling * falling);
            fastest = fastest > d[i] ? fastest : d[i];
        }
        return fastest;
    }

    void step() {
        constexpr double scale = 0.5 / (bench::ice_spacing * bench::ice_spacing);
        long const size = n;
        long const row = bed.row;
        double const years = dt;
        double fastest = 0;
#pragma omp parallel reduction(max : fastest)
        {
            std::vector<double> rows(static_cast<std::size_t>(2 * row));
            double* below = rows.data();
            double* above = below + row;
            bool first = true;
#pragma omp for
            for (long j = 0; j < size; ++j) {
                if (std::exchange(first, false))
                    fastest = diffusivities(j, below);
                fastest = std::max(fastest, diffusivities(j + 1, above));
                double const* __restrict const h = thickness.at(0, j);
                double const* __restrict const b = bed.at(0, j);
                double* __restrict const next = spare.at(0, j);
#pragma omp simd
                for (long i = 0; i < size; ++i) {
                    double const s = b[i] + h[i];
                    double const inflow = (below[i] + above[i]) * (b[i - 1] + h[i - 1] - s) +
                                          (below[i + 1] + above[i + 1]) * (b[i + 1] + h[i + 1] - s) +
                                          (below[i] + below[i + 1]) * (b[i - row] + h[i - row] - s) +
                                          (above[i] + above[i + 1]) * (b[i + row] + h[i + row] - s);
                    double const snow = bench::climate.gradient * (s - bench::climate.snow_line);
                    double const grown =
                        h[i] + years * (scale * inflow + (snow < bench::climate.most ? snow : bench::climate.most));
                    next[i] = grown > 0 ? grown : 0;
                }
                std::swap(below, above);
            }
        }
        std::swap(thickness, spare);
        dt = std::min(0.12 * bench::ice_spacing * bench::ice_spacing / fastest, 1.0);
    }

    long n;
    plain::Block<double> thickness, spare, bed;
    double dt = 0;
};

void ice_8192(benchmark::State& state) {
    long const n = bench::at_run_time(8192);
    auto const [H, step] = bench::make_ice<Acc>(n);
    PlainIce plain(n);
    for (int i = 0; i < bench::checked_steps; ++i) {
        plain.thickness.mirror();
        plain.step();
    }
    plain.thickness.mirror();
    st::run(step, bench::checked_steps, bench::step_by_step);
    if (bench::require(state, bench::agree(st::gather(H), plain.thickness.cells(), 1e-10), "the results differ"))
        bench::compare(
            state, bench::at_least(1.0), [&] { st::run(step, 1, bench::step_by_step); }, [&] { plain.step(); },
            static_cast<double>(n * n * 3 * 8));
}

void ice_t_eff(benchmark::State& state) {
    long const n = bench::at_run_time(8192);
    plain::Array<double> const arrays[] = {plain::Array<double>(n * n), plain::Array(n * n, 1.0),
                                           plain::Array(n * n, 2.0)};
    bench::compare_ice_with_triad<Acc>(state, n, 1, [&] {
        double* __restrict const a = arrays[0].data();
        double const* __restrict const b = arrays[1].data();
        double const* __restrict const c = arrays[2].data();
#pragma omp parallel for simd
        for (long i = 0; i < n * n; ++i)
            a[i] = b[i] + 0.4 * c[i];
    });
}

SURI_COMPARISON(ice_8192, 30);
SURI_COMPARISON(ice_t_eff, 30);

} // namespace
