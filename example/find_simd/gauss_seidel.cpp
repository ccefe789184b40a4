// suri-simd gauss_seidel.cpp advises to split the first two additions off, or to sweep in wavefronts.
#include "gauss_seidel.hpp"

#include <cstdio>

int main() {
    std::size_t const n = 200;
    auto grid = gauss_seidel::start(n);
    for (int step = 0; step < 10; ++step)
        gauss_seidel::sweep(n, grid.data());
    std::printf("%.15g\n", grid[n * n / 2 + n / 2]);
}
