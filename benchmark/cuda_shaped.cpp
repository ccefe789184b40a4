// Kernels in the shapes that CUDA programmers write, against plain loops. Both sides run on one thread.
#include "compare.hpp"

#include <suri/suri.hpp>

#include <algorithm>

namespace {

using suri::Accelerator;
using suri::Block;
using suri::Blocks;
using suri::Grid;
using suri::Index;
using suri::Threads;
using suri::Vec;

constexpr int side = 16;

// In each case, `plain` and the kernel take the size, the input and the output.

struct Axpy {
    SURI_FN void operator()(Accelerator auto const& acc, int n, float const* x, float* y) const {
        auto const i = static_cast<int>(suri::index<Grid, Threads>(acc)[0]);
        if (i < n)
            y[i] += 0.25F * x[i];
    }

    static void plain(int n, float const* x, float* y) {
#pragma omp simd
        for (int i = 0; i < n; ++i)
            y[i] += 0.25F * x[i];
    }
};

struct AxpyByBlockAndThread : Axpy {
    SURI_FN void operator()(Accelerator auto const& acc, int n, float const* x, float* y) const {
        auto const i = static_cast<int>(suri::index<Grid, Blocks>(acc)[0] * suri::extent<Block, Threads>(acc)[0] +
                                        suri::index<Block, Threads>(acc)[0]);
        if (i < n)
            y[i] += 0.25F * x[i];
    }
};

struct AxpyInStrides : Axpy {
    SURI_FN void operator()(Accelerator auto const& acc, int n, float const* x, float* y) const {
        for (Index i = suri::index<Grid, Threads>(acc); i < n; i += suri::extent<Grid, Threads>(acc))
            y[i] += 0.25F * x[i];
    }
};

template <class Position>
struct SquareAxpy {
    SURI_FN void operator()(Accelerator auto const& acc, Position n, float const* x, float* y) const {
        auto const i = static_cast<Position>(suri::index<Grid, Threads>(acc)[0]);
        auto const j = static_cast<Position>(suri::index<Grid, Threads>(acc)[1]);
        if (i < n && j < n)
            y[j * n + i] += 0.25F * x[j * n + i];
    }

    static void plain(int n, float const* x, float* y) {
        for (Index j = 0; j < n; ++j)
            Axpy::plain(n, x + j * n, y + j * n);
    }
};

/// The width and the height are two variables here.
template <class Position>
struct ImageAxpy : SquareAxpy<Position> {
    SURI_FN void operator()(Accelerator auto const& acc, Position width, Position height, float const* x,
                            float* y) const {
        auto const i = static_cast<Position>(suri::index<Grid, Threads>(acc)[0]);
        auto const j = static_cast<Position>(suri::index<Grid, Threads>(acc)[1]);
        if (i < width && j < height)
            y[j * width + i] += 0.25F * x[j * width + i];
    }

    static constexpr bool takes_height = true;
};

struct Laplacian {
    SURI_FN static float at(float const* u, Index c, Index n) {
        return u[c - 1] + u[c + 1] + u[c - n] + u[c + n] - 4 * u[c];
    }

    SURI_FN void operator()(Accelerator auto const& acc, Index n, float const* u, float* out) const {
        auto const [i, j] = suri::index<Grid, Threads>(acc);
        if (i > 0 && i < n - 1 && j > 0 && j < n - 1)
            out[j * n + i] = at(u, j * n + i, n);
    }

    static void plain(Index n, float const* u, float* out) {
        for (Index j = 1; j < n - 1; ++j)
#pragma omp simd
            for (Index i = 1; i < n - 1; ++i)
                out[j * n + i] = at(u, j * n + i, n);
    }
};

struct Transpose {
    SURI_FN void operator()(Accelerator auto const& acc, int n, float const* from, float* to) const {
        auto& tile = suri::shared<float[side][side + 1], struct Tile>(acc);
        auto const t = suri::index<Block, Threads>(acc);
        auto const corner = side * suri::index<Grid, Blocks>(acc);
        tile[t[1]][t[0]] = from[(corner[1] + t[1]) * n + corner[0] + t[0]];
        suri::sync_block(acc);
        to[(corner[0] + t[1]) * n + corner[1] + t[0]] = tile[t[0]][t[1]];
    }

    static void plain(int n, float const* from, float* to) {
        for (int j0 = 0; j0 < n; j0 += side)
            for (int i0 = 0; i0 < n; i0 += side)
                for (int i = i0; i < i0 + side; ++i)
                    for (int j = j0; j < j0 + side; ++j)
                        to[i * n + j] = from[j * n + i];
    }
};

struct LogicalTranspose : Transpose {
    SURI_FN void operator()(Accelerator auto const& acc, int n, float const* from, float* to) const {
        auto& tile = suri::shared<float[side][side + 1], struct Tile>(acc);
        auto const corner = side * suri::index<Grid, Blocks>(acc);
        suri::logical_threads(acc, Vec{side, side},
                              [&](auto t) { tile[t[1]][t[0]] = from[(corner[1] + t[1]) * n + corner[0] + t[0]]; });
        suri::sync_block(acc);
        suri::logical_threads(acc, Vec{side, side},
                              [&](auto t) { to[(corner[0] + t[1]) * n + corner[1] + t[0]] = tile[t[0]][t[1]]; });
    }
};

/// The input holds both factors, one after the other.
struct Matmul {
    SURI_FN void operator()(Accelerator auto const& acc, Index n, float const* factors, float* product) const {
        auto& a = suri::shared<float[side][side], struct A>(acc);
        auto& b = suri::shared<float[side][side], struct B>(acc);
        auto const t = suri::index<Block, Threads>(acc);
        auto const at = suri::index<Grid, Threads>(acc);
        float sum = 0;
        for (Index k0 = 0; k0 < n; k0 += side) {
            a[t[1]][t[0]] = factors[at[1] * n + k0 + t[0]];
            b[t[1]][t[0]] = factors[(n + k0 + t[1]) * n + at[0]];
            suri::sync_block(acc);
            for (int k = 0; k < side; ++k)
                sum += a[t[1]][k] * b[k][t[0]];
            suri::sync_block(acc);
        }
        product[at[1] * n + at[0]] = sum;
    }

    static void plain(Index n, float const* factors, float* product) {
        std::fill_n(product, n * n, 0.0F);
        for (Index j = 0; j < n; ++j) {
            for (Index k = 0; k < n; ++k) {
                float const a = factors[j * n + k];
#pragma omp simd
                for (Index i = 0; i < n; ++i)
                    product[j * n + i] += a * factors[(n + k) * n + i];
            }
        }
    }
};

struct LogicalMatmul : Matmul {
    SURI_FN void operator()(Accelerator auto const& acc, Index n, float const* factors, float* product) const {
        auto& a = suri::shared<float[side][side], struct A>(acc);
        auto& b = suri::shared<float[side][side], struct B>(acc);
        auto const corner = side * suri::index<Grid, Blocks>(acc);
        Vec const threads{side, side};
        auto sum = suri::per_thread<float, side, side>(acc);
        for (Index k0 = 0; k0 < n; k0 += side) {
            suri::logical_threads(acc, threads, [&](auto t) {
                a[t[1]][t[0]] = factors[(corner[1] + t[1]) * n + k0 + t[0]];
                b[t[1]][t[0]] = factors[(n + k0 + t[1]) * n + corner[0] + t[0]];
            });
            suri::sync_block(acc);
            suri::logical_threads(acc, threads, [&](auto t) {
                for (int k = 0; k < side; ++k)
                    sum[t] += a[t[1]][k] * b[k][t[0]];
            });
            suri::sync_block(acc);
        }
        suri::logical_threads(acc, threads,
                              [&](auto t) { product[(corner[1] + t[1]) * n + corner[0] + t[0]] = sum[t]; });
    }
};

/// Each particle has two coordinates between 0 and 1, and spreads a unit charge over the four nodes around it.
struct Deposit {
    static constexpr int nodes = 32;

    SURI_FN static void spread(float const* particle, auto const& add) {
        float const x = particle[0] * (nodes - 1);
        float const y = particle[1] * (nodes - 1);
        auto const i = static_cast<int>(x);
        auto const j = static_cast<int>(y);
        float const right = x - static_cast<float>(i);
        float const up = y - static_cast<float>(j);
        add(j * nodes + i, (1 - right) * (1 - up));
        add(j * nodes + i + 1, right * (1 - up));
        add((j + 1) * nodes + i, (1 - right) * up);
        add((j + 1) * nodes + i + 1, right * up);
    }

    SURI_FN void operator()(Accelerator auto const& acc, int n, float const* particles, float* density) const {
        auto& own = suri::shared<float[nodes * nodes], struct Own>(acc);
        suri::logical_threads(acc, nodes * nodes, [&](int node) { own[node] = 0; });
        suri::sync_block(acc);
        for (Index const p : suri::elements(acc, n))
            spread(particles + 2 * p, [&](int node, float charge) { suri::atomic_add(acc, &own[node], charge); });
        suri::sync_block(acc);
        suri::logical_threads(acc, nodes * nodes, [&](int node) { suri::atomic_add(acc, &density[node], own[node]); });
    }

    static void plain(int n, float const* particles, float* density) {
        for (Index p = 0; p < n; ++p)
            spread(particles + 2 * p, [&](int node, float charge) { density[node] += charge; });
    }
};

template <class Kernel, int N>
void compare_with_plain(benchmark::State& state, double target, int size, Index count, suri::WorkDiv<N> const& division,
                        int calls) {
    auto const n = static_cast<int>(bench::at_run_time(size));
    auto const queue = suri::make_queue<suri::AccSerial>();
    auto const in = suri::alloc<float>(queue, 2 * count);
    auto const ours = suri::alloc<float>(queue, count);
    auto const theirs = suri::alloc<float>(queue, count);
    std::uint32_t random = 1;
    std::generate_n(in.data(), 2 * count,
                    [&] { return static_cast<float>((random = random * 69069 + 1) >> 12U) / (1 << 20); });
    float const* const input = in.data();
    auto const kernel = [&, height = static_cast<int>(bench::at_run_time(size))] {
        if constexpr (requires { Kernel::takes_height; })
            suri::launch(queue, division, Kernel{}, n, height, input, ours.data());
        else
            suri::launch(queue, division, Kernel{}, n, input, ours.data());
    };
    auto const plain = [&] { Kernel::plain(n, in.data(), theirs.data()); };
    suri::fill(queue, ours, 0);
    suri::fill(queue, theirs, 0);
    kernel();
    plain();
    float const largest = *std::max_element(theirs.data(), theirs.data() + count);
    if (!bench::require(state, largest > 0 && bench::agree(ours.view(), theirs.view(), 1e-4 * largest),
                        "the results differ"))
        return;
    auto const repeated = [&](auto const& work) {
        return [&] {
            for (int call = 0; call < calls; ++call)
                work();
        };
    };
    bench::compare(state, bench::at_least(target), repeated(kernel), repeated(plain));
}

template <class Kernel>
void cuda_line(benchmark::State& state) {
    constexpr int n = 1'000'003;
    compare_with_plain<Kernel>(state, 0.8, n, n, suri::WorkDiv<1>{suri::ceil_div(n, 256), 256}, 20);
}

void cuda_grid_stride(benchmark::State& state) {
    constexpr int n = 1'000'003;
    compare_with_plain<AxpyInStrides>(state, 0, n, n, suri::WorkDiv<1>{132, 256}, 5);
}

template <class Kernel>
void compare_on_square(benchmark::State& state, double target, int n, int threads, int calls) {
    compare_with_plain<Kernel>(state, target, n, Index{n} * n,
                               suri::WorkDiv<2>{Vec<2>::all(suri::ceil_div(n, side)), Vec<2>::all(threads)}, calls);
}

template <class Kernel>
void cuda_image(benchmark::State& state) {
    compare_on_square<Kernel>(state, 0.8, static_cast<int>(state.range()), side, 5);
}

// A size that is a power of two would slow the plain transpose, through conflicts in the cache.
void cuda_transpose_logical(benchmark::State& state) {
    compare_on_square<LogicalTranspose>(state, 1.2, 1040, 1, 10);
}

void cuda_transpose_fibers(benchmark::State& state) {
    compare_on_square<Transpose>(state, 0.02, 1040, side, 2);
}

void cuda_matmul_logical(benchmark::State& state) {
    compare_on_square<LogicalMatmul>(state, 1.2, 384, 1, 2);
}

void cuda_matmul_fibers(benchmark::State& state) {
    compare_on_square<Matmul>(state, 0.05, 384, side, 1);
}

void cuda_deposit(benchmark::State& state) {
    constexpr int n = 1 << 21;
    compare_with_plain<Deposit>(state, 0.8, n, n, suri::make_block_div(suri::Device<suri::AccSerial>(), 32, 256), 1);
}

SURI_COMPARISON(cuda_line<Axpy>, 40);
SURI_COMPARISON(cuda_line<AxpyByBlockAndThread>, 40);
SURI_COMPARISON(cuda_grid_stride, 20);
// The rows of the first size start anywhere in a cache line, and those of the second at its start. The third does not
// fit in the caches.
SURI_COMPARISON(cuda_image<ImageAxpy<Index>>, 40)->Arg(1001)->Arg(1008)->Arg(4000);
SURI_COMPARISON(cuda_image<ImageAxpy<int>>, 40)->Arg(1008);
SURI_COMPARISON(cuda_image<SquareAxpy<Index>>, 40)->Arg(1008);
SURI_COMPARISON(cuda_image<SquareAxpy<int>>, 40)->Arg(1008);
SURI_COMPARISON(cuda_image<Laplacian>, 40)->Arg(1001)->Arg(1008)->Arg(4000);
SURI_COMPARISON(cuda_transpose_logical, 40);
SURI_COMPARISON(cuda_matmul_logical, 40);
SURI_COMPARISON(cuda_transpose_fibers, 15);
SURI_COMPARISON(cuda_matmul_fibers, 15);
SURI_COMPARISON(cuda_deposit, 40);

} // namespace
