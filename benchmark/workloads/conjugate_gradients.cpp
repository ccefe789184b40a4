// Iterations of conjugate gradients for Poisson's equation. Suri's sums are exact, and the baseline's are plain.
#include "workload.hpp"

namespace {

namespace st = suri::stencil;

struct Apply {
    SURI_FN constexpr void operator()(auto curvature, auto image, auto direction) const {
        auto const applied = laplace(direction)();
        next(image) = applied;
        next(curvature) = direction * applied;
    }
};

struct Descend {
    SURI_FN constexpr void operator()(auto new_norm, auto x, auto residual, auto direction, auto image, auto norm,
                                      auto curvature) const {
        auto const left = (residual - norm / curvature * image)();
        next(x) = x + norm / curvature * direction;
        next(residual) = left;
        next(new_norm) = left * left;
    }
};

struct Turn {
    SURI_FN constexpr void operator()(auto direction, auto residual, auto new_norm, auto norm) const {
        next(direction) = residual + new_norm / norm * direction;
    }
};

struct Keep {
    SURI_FN constexpr void operator()(auto norm, auto new_norm) const { next(norm) = new_norm; }
};

double source(double x, double y) {
    return plain::ripple(x * y, y, 0);
}

struct PlainSolver {
    explicit PlainSolver(long cells)
        : n(cells), pitch(cells + 8), x(pitch * (n + 2)), residual(pitch * (n + 2)), direction(pitch * (n + 2)),
          image(pitch * (n + 2)) {}

    /// Starts from zero, and returns the residual's squared norm.
    double restart() const {
        double norm = 0;
        for (long j = 0; j < n; ++j) {
            for (long i = 0; i < n; ++i) {
                double const value = source(static_cast<double>(i) + 0.5, static_cast<double>(j) + 0.5);
                long const at = (j + 1) * pitch + i;
                x.data()[at] = 0;
                residual.data()[at] = direction.data()[at] = value;
                norm += value * value;
            }
        }
        return norm;
    }

    std::vector<double> solution() const {
        std::vector<double> cells;
        for (long j = 1; j <= n; ++j)
            cells.insert(cells.end(), x.data() + j * pitch, x.data() + j * pitch + n);
        return cells;
    }

    double iterate(double norm) const {
        long const size = n;
        long const row = pitch;
        double* __restrict const p = x.data() + row;
        double* __restrict const r = residual.data() + row;
        double* __restrict const d = direction.data() + row;
        double* __restrict const q = image.data() + row;
        double curvature = 0;
        for (long j = 0; j < size; ++j) {
#pragma omp simd reduction(+ : curvature)
            for (long i = j * row; i < j * row + size; ++i) {
                q[i] = d[i - 1] + d[i + 1] + d[i - row] + d[i + row] - 4 * d[i];
                curvature += d[i] * q[i];
            }
        }
        // These loops go through the gaps between the rows too, which hold zeros.
        double const length = norm / curvature;
        double new_norm = 0;
#pragma omp simd reduction(+ : new_norm)
        for (long i = 0; i < size * row; ++i) {
            p[i] += length * d[i];
            r[i] -= length * q[i];
            new_norm += r[i] * r[i];
        }
        double const turn = new_norm / norm;
#pragma omp simd
        for (long i = 0; i < size * row; ++i)
            d[i] = r[i] + turn * d[i];
        return new_norm;
    }

    long n;
    long pitch;
    plain::Array<double> x, residual, direction, image;
};

void workload_conjugate_gradients(benchmark::State& state) {
    long const n = bench::at_run_time(state.range(0));
    // So few iterations leave the residual far above the subnormal numbers.
    constexpr int iterations = 300;
    auto const grid = bench::make_square<bench::OneThread>(n);
    auto const field = [&](char const* name) { return st::make_field<double>(grid, name, st::outside(0.0)); };
    auto const x = field("x");
    auto const residual = field("residual");
    auto const direction = field("direction");
    auto const image = field("image");
    auto const norm = st::make_scalar(grid, "norm");
    auto const new_norm = st::make_scalar(grid, "new norm");
    auto const curvature = st::make_scalar(grid, "curvature");
    auto const step = st::make_step(
        st::stage(Apply{}, st::sum_over(image).into(curvature), image, direction),
        st::stage(Descend{}, st::sum_over(residual).into(new_norm), x, residual, direction, image, norm, curvature),
        st::stage(Turn{}, direction, residual, new_norm, norm), st::stage(Keep{}, norm, new_norm));
    PlainSolver const plain(n);

    std::vector<double> ratios;
    for ([[maybe_unused]] auto iteration : state) {
        double plain_norm = plain.restart();
        st::assign(x, 0);
        st::assign(residual, source);
        st::assign(direction, source);
        st::assign(norm, plain_norm);
        double const ours = bench::seconds([&] { st::run(step, iterations); });
        ratios.push_back(bench::seconds(bench::repeated(iterations, [&] { plain_norm = plain.iterate(plain_norm); })) /
                         ours);
        state.SetIterationTime(ours);
    }
    if (bench::require(state, bench::agree(st::gather(x), plain.solution(), -1e-4 * st::min(x)), "the results differ"))
        bench::report(state, bench::median(ratios), bench::at_least(0.8));
}

SURI_COMPARISON(workload_conjugate_gradients, 25)->Arg(128);
SURI_COMPARISON(workload_conjugate_gradients, 7)->Arg(512);

} // namespace
