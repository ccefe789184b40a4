// The same residual, with the walls in loops of their own. The exponential of a pack may differ in its last bits.
#pragma once

#include "residual.hpp"

#include <suri/simd/math.hpp>

#include <algorithm>

namespace bratu {

inline void residual_with_packs(size_t n, double source, double const* u, double* f) {
    using Pack = suri::Pack<double>;
    constexpr size_t lanes = Pack::width;
    std::copy_n(u, n, f);
    std::copy_n(u + (n - 1) * n, n, f + (n - 1) * n);
    for (size_t j = 1; j < n - 1; ++j) {
        auto const at = [&](size_t p, auto load) {
            Pack const centre = load(u + p);
            return 4 * centre - load(u + p - 1) - load(u + p + 1) - load(u + p - n) - load(u + p + n) -
                   source * exp(centre);
        };
        size_t const east_wall = j * n + n - 1;
        size_t p = j * n + 1;
        for (; p + lanes <= east_wall; p += lanes)
            at(p, [](double const* from) { return Pack::load(from); }).store(f + p);
        if (int const rest = static_cast<int>(east_wall - p); rest > 0)
            at(p, [&](double const* from) { return Pack::load(from, rest); }).store(f + p, 0, rest);
        f[j * n] = u[j * n];
        f[east_wall] = u[east_wall];
    }
}

} // namespace bratu
