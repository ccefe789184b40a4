// A Gauss-Seidel sweep: each point becomes the mean of itself and its eight neighbours, some of which are already new.
#pragma once

#include <cstddef>
#include <vector>

namespace gauss_seidel {

using std::size_t;

inline std::vector<double> start(size_t n) {
    std::vector<double> grid(n * n);
    for (size_t point = 0; point < grid.size(); ++point)
        grid[point] = static_cast<double>(point * point % 17);
    return grid;
}

inline void relax(size_t n, double* row, size_t begin, size_t end) {
    double const* const south = row - n;
    double const* const north = row + n;
    for (size_t i = begin; i < end; ++i)
        row[i] = (south[i - 1] + south[i] + south[i + 1] + row[i - 1] + row[i] + row[i + 1] + north[i - 1] + north[i] +
                  north[i + 1]) *
                 (1.0 / 9);
}

inline void sweep(size_t n, double* grid) {
    for (size_t j = 1; j < n - 1; ++j)
        relax(n, grid + j * n, 1, n - 1);
}

} // namespace gauss_seidel
