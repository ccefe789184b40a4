#pragma once

#include <suri/stencil.hpp>

namespace test {

struct Diffuse {
    SURI_FN constexpr void operator()(auto T) const { next(T) = T + 0.125 * laplace(T); }
};

} // namespace test
