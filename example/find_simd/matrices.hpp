// Products of complex 3 x 3 matrices, one at each site of a lattice, as in lattice QCD.
#pragma once

#include <cstddef>
#include <vector>

namespace su3 {

using std::size_t;

template <class Real>
struct Complex {
    Real re;
    Real im;

    bool operator==(Complex const&) const = default;
};

template <class Real>
struct Matrix {
    Complex<Real> at[3][3];

    bool operator==(Matrix const&) const = default;
};

inline std::vector<Matrix<float>> start(size_t sites, size_t seed) {
    std::vector<Matrix<float>> matrices(sites);
    auto const next = [&] { return static_cast<float>((seed = seed * 75 % 65537) % 64) / 32; };
    for (auto& matrix : matrices)
        for (auto& row : matrix.at)
            for (auto& element : row)
                element = {next(), next()};
    return matrices;
}

template <class Real>
void multiply(std::vector<Matrix<Real>> const& a, std::vector<Matrix<Real>> const& b, std::vector<Matrix<Real>>& c) {
    for (size_t site = 0; site < c.size(); ++site) {
        for (size_t i = 0; i < 3; ++i) {
            for (size_t j = 0; j < 3; ++j) {
                Complex<Real> sum{0, 0};
                for (size_t k = 0; k < 3; ++k) {
                    auto const& x = a[site].at[i][k];
                    auto const& y = b[site].at[k][j];
                    sum.re += x.re * y.re - x.im * y.im;
                    sum.im += x.re * y.im + x.im * y.re;
                }
                c[site].at[i][j] = sum;
            }
        }
    }
}

} // namespace su3
