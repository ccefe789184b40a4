// A matrix of packs is a struct of short arrays, with a site in each lane. The product's own code does not change.
// A program keeps its matrices in this form, and converts them only for input and output.
#pragma once

#include "matrices.hpp"

#include <suri/simd/pack.hpp>

#include <algorithm>

namespace su3 {

using Pack = suri::Pack<float>;
inline constexpr size_t lanes = Pack::width;

/// Lanes beyond the last site are zero.
inline std::vector<Matrix<Pack>> to_packs(std::vector<Matrix<float>> const& matrices) {
    std::vector<Matrix<Pack>> packed((matrices.size() + lanes - 1) / lanes);
    for (size_t first = 0; first < matrices.size(); first += lanes) {
        for (size_t i = 0; i < 3; ++i) {
            for (size_t j = 0; j < 3; ++j) {
                float re[lanes]{};
                float im[lanes]{};
                for (size_t lane = 0; lane < std::min(lanes, matrices.size() - first); ++lane) {
                    re[lane] = matrices[first + lane].at[i][j].re;
                    im[lane] = matrices[first + lane].at[i][j].im;
                }
                packed[first / lanes].at[i][j] = {Pack::load(re), Pack::load(im)};
            }
        }
    }
    return packed;
}

inline std::vector<Matrix<float>> from_packs(std::vector<Matrix<Pack>> const& packed, size_t sites) {
    std::vector<Matrix<float>> matrices(sites);
    for (size_t site = 0; site < sites; ++site) {
        auto const lane = static_cast<int>(site % lanes);
        for (size_t i = 0; i < 3; ++i)
            for (size_t j = 0; j < 3; ++j)
                matrices[site].at[i][j] = {packed[site / lanes].at[i][j].re[lane],
                                           packed[site / lanes].at[i][j].im[lane]};
    }
    return matrices;
}

} // namespace su3
