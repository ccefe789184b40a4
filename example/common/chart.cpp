#include "chart.hpp"

#include <suri/io/picture.hpp>
#include <suri/ranks/ranks.hpp>

#include <algorithm>
#include <cmath>

namespace example {
namespace {

constexpr int side = 512; // in pixels, as the colour bar is

/// Interpolates at a fractional index. Beyond the last sample, it returns NaN.
double sample_at(std::vector<double> const& samples, double index) {
    auto const i = static_cast<std::size_t>(index);
    return i + 1 < samples.size() ? std::lerp(samples[i], samples[i + 1], index - std::floor(index)) : NAN;
}

bool on_dotted_line(int across, int along) {
    return across > 0 && across % (side / 4) == 0 && along % 4 == 0;
}

bool on_cross(double dx, double dy) {
    return std::min(std::abs(dx), std::abs(dy)) < 1.5 && std::max(std::abs(dx), std::abs(dy)) < 10;
}

} // namespace

void write_chart(std::string const& path, std::vector<double> const& samples, double spacing, Chart const& chart) {
    if (!suri::stencil::is_root())
        return;
    double const width = chart.right / side; // of a pixel
    double const height = chart.top / side;
    std::vector<double> pixels(std::size_t{side} * side);
    suri::View<double, 2> const canvas(pixels.data(), {side, side});
    for (int x = 0; x < side; ++x) {
        double const value = sample_at(samples, (x + 0.5) * width / spacing);
        double const slope = 2 * (value - sample_at(samples, x * width / spacing)) / height;
        for (int y = 0; y < side; ++y) {
            double const above = y + 0.5 - value / height;
            if (std::abs(above) < std::hypot(1.0, slope) || on_dotted_line(x, y) || on_dotted_line(y, x) ||
                on_cross(x + 0.5 - chart.mark[0] / width, y + 0.5 - chart.mark[1] / height))
                canvas(x, y) = chart.top;
            else if (above < 0)
                canvas(x, y) = value;
        }
    }
    suri::io::write_png(path, canvas, {.low = 0, .high = chart.top, .caption = chart.caption});
}

} // namespace example
