// suri-simd matrices.cpp advises to turn the array of structs into a struct of arrays.
#include "matrices.hpp"

#include <cstdio>

int main() {
    std::size_t const sites = 1024;
    auto const a = su3::start(sites, 1);
    auto const b = su3::start(sites, 2);
    std::vector<su3::Matrix<float>> c(sites);
    su3::multiply(a, b, c);
    std::printf("%.7g\n", static_cast<double>(c[sites / 2].at[1][2].re));
}
