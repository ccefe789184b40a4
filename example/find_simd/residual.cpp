// suri-simd residual.cpp advises to hoist the test for the walls, and to use packs.
#include "residual.hpp"

#include <cstdio>

int main() {
    std::size_t const n = 200;
    auto const u = bratu::start(n);
    std::vector<double> f(n * n);
    bratu::residual(n, 6.0 / (n * n), u.data(), f.data());
    std::printf("%.15g\n", f[n * n / 2 + n / 2]);
}
