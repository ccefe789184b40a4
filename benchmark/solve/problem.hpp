// The problem that both sides solve: div(k grad u) + source = 0 in the unit cube, with u = 0 on the walls.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <vector>

namespace elliptic {

inline constexpr double tolerance = 1e-8;

/// Has no symmetry, and is far from every eigenvector.
inline double source(double x, double y, double z) {
    double const distance = std::hypot(x - 0.3, y - 0.6, z - 0.45);
    return 1 + std::sin(9 * x * y + 5 * z) + 20 * std::exp(-100 * distance * distance);
}

inline double uniform(double /*x*/, double /*y*/, double /*z*/) {
    return 1;
}

/// Three balls and a brick conduct 10⁴ times better than the rest. No coarse grid resolves their surfaces.
inline double inclusions(double x, double y, double z) {
    bool const inside = std::hypot(x - 0.31, y - 0.27, z - 0.35) < 0.17 ||
                        std::hypot(x - 0.72, y - 0.66, z - 0.29) < 0.13 ||
                        std::hypot(x - 0.23, y - 0.77, z - 0.71) < 0.09 ||
                        (std::abs(x - 0.66) < 0.21 && std::abs(y - 0.35) < 0.12 && std::abs(z - 0.73) < 0.07);
    return inside ? 1e4 : 1;
}

struct Problem {
    int n = 128;
    /// The widest cell over the narrowest, along each axis.
    std::array<double, 3> stretch{1, 1, 1};
    double (*conductivity)(double, double, double) = uniform;

    bool is_stretched() const { return stretch != std::array{1.0, 1.0, 1.0}; }

    /// The cells widen geometrically from both walls to the middle.
    std::vector<double> faces(std::size_t axis) const {
        std::vector<double> all{0};
        for (int i = 0; i < n; ++i)
            all.push_back(all.back() + std::pow(stretch[axis], std::min(i, n - 1 - i) / (0.5 * n - 1)));
        double const length = all.back();
        for (double& face : all)
            face /= length;
        return all;
    }
};

} // namespace elliptic
