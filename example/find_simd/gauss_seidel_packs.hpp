// The same sweep in wavefronts. Each lane has a row, and lags behind the row to its south, whose new values it needs.
// Every point sees the same numbers in the same order as before, so the result has the same bits.
#pragma once

#include "gauss_seidel.hpp"

#include <suri/simd/pack.hpp>

#include <utility>

namespace gauss_seidel {

inline void sweep_with_packs(size_t n, double* grid) {
    using Pack = suri::Pack<double>;
    constexpr size_t lanes = Pack::width;
    constexpr size_t lag = 4; // Two would be right too, but each pack would wait longer for the one before.
    size_t const stride = n - lag;
    auto const gather = [&](double const* first) {
        double values[lanes];
        for (size_t lane = 0; lane < lanes; ++lane)
            values[lane] = first[lane * stride];
        return Pack::load(values);
    };

    size_t j = 1;
    for (; j + lanes < n && n > lanes * lag + 2; j += lanes) {
        size_t const begin = 1 + (lanes - 1) * lag;
        for (size_t lane = 0; lane < lanes; ++lane)
            relax(n, grid + (j + lane) * n, 1, begin - lane * lag);

        double* point = grid + j * n + begin;
        Pack south_west = gather(point - n - 1), south = gather(point - n);
        Pack west = gather(point - 1), centre = gather(point);
        Pack north_west = gather(point + n - 1), north = gather(point + n);
        for (size_t i = begin; i < n - 1; ++i, ++point) {
            Pack const south_east = gather(point - n + 1), east = gather(point + 1), north_east = gather(point + n + 1);
            west =
                (south_west + south + south_east + west + centre + east + north_west + north + north_east) * (1.0 / 9);
            for (int lane = 0; lane < Pack::width; ++lane)
                point[static_cast<size_t>(lane) * stride] = west[lane];
            south_west = std::exchange(south, south_east);
            centre = east;
            north_west = std::exchange(north, north_east);
        }

        for (size_t lane = 1; lane < lanes; ++lane)
            relax(n, grid + (j + lane) * n, n - 1 - lane * lag, n - 1);
    }
    for (; j < n - 1; ++j)
        relax(n, grid + j * n, 1, n - 1);
}

} // namespace gauss_seidel
