// C = A B, from one source for CPUs and GPUs. Axis 0 of a matrix is its row.
//
// A block computes a tile of C. It goes along k in panels of A and B, which it first copies to shared memory.
// Each logical thread keeps a small patch of the tile in registers: packs of rows, by columns.
#pragma once

#include <suri/suri.hpp>

namespace example {

/// All that differs between backends.
template <class Acc>
struct Tiling {
    static constexpr bool gpu = Acc::shape == suri::Shape::gpu;
    static constexpr int width = suri::pack_width<double, Acc>;

    static constexpr int patch_packs = gpu ? 8 : width == 8 ? 4 : 2;
    static constexpr int patch_rows = patch_packs * width;
    static constexpr int patch_columns = gpu ? 8 : 6;

    static constexpr int rows = gpu ? 128 : 256;
    static constexpr int columns = gpu ? 64 : 516;
    static constexpr int depth = gpu ? 16 : 128;
    static constexpr int threads_down = rows / patch_rows;
    static constexpr int threads = threads_down * (columns / patch_columns);

    // A's panel is a strip for each row of patches, and B's a line for each column. The padding spreads them over the
    // banks of shared memory, and the sets of a cache.
    static constexpr int strip = depth * patch_rows + width;
    static constexpr int line = depth + width;
    static constexpr int shared_doubles = threads_down * strip + columns * line;
};

struct Dgemm {
    static constexpr suri::LaunchBounds launch_bounds{.max_threads = 128, .min_blocks = 2};

    template <suri::Accelerator Acc>
    SURI_FN void operator()(Acc const& acc, auto a, auto b, auto c) const {
        using T = Tiling<Acc>;
        using Pack = suri::Pack<double, T::width>;
        double* const a_panel = suri::dynamic_shared<double>(acc).data();
        double* const b_panel = a_panel + T::threads_down * T::strip;
        auto const corner = suri::index<suri::Grid, suri::Blocks>(acc) * suri::Vec(T::rows, T::columns);
        auto const left = c.extents() - corner;
        auto patches = suri::per_thread<Patch<T>, T::threads>(acc);

        for (suri::Index k = 0; k < a.extents()[1]; k += T::depth) {
            stage<T, T::rows, T::depth>(acc, a, {corner[0], k}, [&](int row, int step) SURI_ALWAYS_INLINE {
                return a_panel + row / T::patch_rows * T::strip + step * T::patch_rows + row % T::patch_rows;
            });
            stage<T, T::depth, T::columns>(acc, b, {k, corner[1]}, [&](int step, int column) SURI_ALWAYS_INLINE {
                return b_panel + column * T::line + step;
            });
            suri::sync_block(acc);
            suri::logical_threads(acc, T::threads, [&](int thread) SURI_ALWAYS_INLINE {
                int const down = thread % T::threads_down;
                int const column = thread / T::threads_down * T::patch_columns;
                if (down * T::patch_rows < left[0] && column < left[1])
                    patches[thread].add(a_panel + down * T::strip, b_panel + column * T::line);
            });
            suri::sync_block(acc);
        }

        suri::logical_threads(acc, T::threads, [&](int thread) SURI_ALWAYS_INLINE {
            for (int j = 0; j < T::patch_columns; ++j) {
                for (int i = 0; i < T::patch_packs; ++i) {
                    suri::Vec const at(thread % T::threads_down * T::patch_rows + i * T::width,
                                       thread / T::threads_down * T::patch_columns + j);
                    Pack const sum = patches[thread].sums[j][i];
                    if (at[0] < left[0] && at[1] < left[1])
                        sum.store(&c[corner + at], 0, static_cast<int>(suri::min(left[0] - at[0], T::width)));
                }
            }
        });
    }

private:
    template <class T>
    struct Patch {
        using Pack = suri::Pack<double, T::width>;

        SURI_FN void add(double const* strip, double const* lines) {
            Pack own[T::patch_columns][T::patch_packs]; // a copy, which the compiler can keep in registers
            for (int j = 0; j < T::patch_columns; ++j)
                for (int i = 0; i < T::patch_packs; ++i)
                    own[j][i] = sums[j][i];
#if SURI_DEVICE_PASS
#pragma unroll 4 // a GPU then loads for the next step during this one
#endif
            for (int k = 0; k < T::depth; ++k)
                for (int j = 0; j < T::patch_columns; ++j)
                    for (int i = 0; i < T::patch_packs; ++i)
                        own[j][i] = mul_add(Pack::load(strip + k * T::patch_rows + i * T::width),
                                            lines[j * T::line + k], own[j][i]);
            for (int j = 0; j < T::patch_columns; ++j)
                for (int i = 0; i < T::patch_packs; ++i)
                    sums[j][i] = own[j][i];
        }

        Pack sums[T::patch_columns][T::patch_packs];
    };

    /// Copies a box of the matrix to where `place(row, column)` says. A GPU's thread loads its whole share before it
    /// stores any, so that it waits for memory only once.
    template <class T, int Rows, int Columns>
    SURI_FN static void stage(auto const& acc, auto matrix, suri::Vec<2> corner, auto const& place) {
        constexpr int down = Rows / T::width;
        constexpr int share = T::gpu ? down * Columns / T::threads : 1;
        suri::logical_threads(acc, down * Columns / share, [&](int thread) SURI_ALWAYS_INLINE {
            int const row = thread % down * T::width;
            auto const column = [&](int i) { return thread / down + i * (Columns / share); };
            suri::Pack<double, T::width> values[share];
            for (int i = 0; i < share; ++i)
                values[i] = padded<T::width>(matrix, corner + suri::Vec(row, column(i)));
            for (int i = 0; i < share; ++i)
                values[i].store(place(row, column(i)));
        });
    }

    /// Elements down from `at`, with zeros beyond the matrix's edges.
    template <int Width>
    SURI_FN static suri::Pack<double, Width> padded(auto matrix, suri::Vec<2> at) {
        using Pack = suri::Pack<double, Width>;
        auto const left = matrix.extents() - at;
        if (left[0] <= 0 || left[1] <= 0)
            return 0;
        if constexpr (Width > 1) // a CPU's prefetchers lose the trail at the end of each column
            suri::prefetch(&matrix[at], 4 * matrix.pitches()[1] * 8);
        if (left[0] >= Width)
            return Pack::load(&matrix[at]);
        return select(Pack::iota() < left[0], Pack::load(&matrix[at], static_cast<int>(left[0])), 0);
    }
};

template <suri::Backend Acc>
void multiply(suri::Queue<Acc> const& queue, auto const& a, auto const& b, auto const& c) {
    using T = Tiling<Acc>;
    auto const tiles = ceil_div(c.extents(), suri::Vec(T::rows, T::columns));
    suri::launch(queue, suri::make_block_div(queue.device(), tiles, T::threads, 8 * T::shared_doubles), Dgemm{}, a, b,
                 c);
}

} // namespace example
