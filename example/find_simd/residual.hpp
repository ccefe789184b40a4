// The residual of Bratu's equation for the ignition of a solid fuel: -laplace(u) = lambda exp(u), with u = 0 on the
// walls.
#pragma once

#include <cmath>
#include <cstddef>
#include <vector>

namespace bratu {

using std::size_t;

inline std::vector<double> start(size_t n) {
    std::vector<double> u(n * n);
    for (size_t point = 0; point < u.size(); ++point)
        u[point] = static_cast<double>(point * point % 17) / 16;
    return u;
}

/// Here `source` is lambda times the square of the spacing.
inline void residual(size_t n, double source, double const* u, double* f) {
    for (size_t j = 0; j < n; ++j) {
        for (size_t i = 0; i < n; ++i) {
            size_t const p = j * n + i;
            if (i == 0 || j == 0 || i == n - 1 || j == n - 1)
                f[p] = u[p];
            else
                f[p] = 4 * u[p] - u[p - 1] - u[p + 1] - u[p - n] - u[p + n] - source * std::exp(u[p]);
        }
    }
}

} // namespace bratu
