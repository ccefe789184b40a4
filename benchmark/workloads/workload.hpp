// What the workloads share. Each stands for a user's own program, and runs on one thread unless it says otherwise.
#pragma once

#include "../compare.hpp"
#include "../plain_block.hpp"
#include "../solver.hpp"

#include <array>

namespace bench {

using OneThread = suri::AccSerial;

/// Returns a grid of n² cells of width 1.
template <class Acc>
auto make_square(long n) {
    st::Axis const axis{.cells = n, .length = static_cast<double>(n)};
    return st::make_grid<Acc>(axis, axis);
}

/// Returns the array of `make(0)`, `make(1)` and so on.
template <std::size_t Count>
auto array_of(auto const& make) {
    return [&]<std::size_t... Nth>(std::index_sequence<Nth...>) {
        return std::array{make(Nth)...};
    }(std::make_index_sequence<Count>{});
}

/// Says whether the field agrees with the block at more than `rim` cells from the walls. A baseline never fills its
/// walls, so it is right only there.
template <class T>
bool agree_inside(auto const& field, plain::Block<T> const& block, long rim, double tolerance) {
    long const z_rim = block.layers > 1 ? rim : 0;
    std::vector<T> inside;
    for (long k = z_rim; k < block.layers - z_rim; ++k)
        for (long j = rim; j < block.n - rim; ++j)
            inside.insert(inside.end(), block.at(rim, j, k), block.at(block.n - rim, j, k));
    using Point = decltype(extents(field));
    return agree(st::gather(field, {Point::all(rim), Point::all(block.n - rim)}), inside, tolerance);
}

/// Returns a function that calls `step` so many times.
auto repeated(int steps, auto step) {
    return [=] {
        for (int i = 0; i < steps; ++i)
            step();
    };
}

/// Calls `compute` with the offset of each of the block's cells, and of `more` further points along each axis.
template <class T>
[[gnu::always_inline]] inline void for_cells(plain::Block<T> const& block, long more, auto const compute) {
    long const size = block.n + more;
    long const layers = block.layers > 1 ? size : 1;
    long const row = block.row;
    long const plane = block.plane;
    for (long k = 0; k < layers; ++k) {
        for (long j = 0; j < size; ++j) {
            long const first = k * plane + j * row;
            // Under `omp simd`, g++ would keep the local arrays of `compute` in memory.
#ifdef __clang__
#pragma clang loop vectorize(assume_safety)
#else
#pragma GCC ivdep
#endif
            for (long i = first; i < first + size; ++i)
                compute(i);
        }
    }
}

} // namespace bench
