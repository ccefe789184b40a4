#include "image.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdio>
#include <string_view>

namespace example {
namespace {

constexpr int side = 512;
constexpr int margin = 16;
constexpr int bar_width = 24;
constexpr int dot = 2; // pixels for each point of a glyph
constexpr int glyph_rows = 7;
constexpr int glyph_pitch = 6;
constexpr int label_length = 11;
constexpr Colour black{0, 0, 0};

std::uint8_t to_srgb(double linear) {
    double const c = std::clamp(linear, 0.0, 1.0);
    return static_cast<std::uint8_t>(
        std::lround(255 * (c < 0.0031308 ? 12.92 * c : 1.055 * std::pow(c, 1 / 2.4) - 0.055)));
}

/// From dark violet through teal to yellow, with lightness rising evenly in Björn Ottosson's Oklab space.
Colour colour_of(double fraction) {
    double const lightness = 0.27 + 0.66 * fraction;
    double const hue = 5.2 - 3.4 * fraction;
    double const chroma = 0.095 + 0.06 * fraction * fraction;
    double const a = chroma * std::cos(hue);
    double const b = chroma * std::sin(hue);
    double const l = std::pow(lightness + 0.3963 * a + 0.2158 * b, 3);
    double const m = std::pow(lightness - 0.1056 * a - 0.0639 * b, 3);
    double const s = std::pow(lightness - 0.0895 * a - 1.2915 * b, 3);
    return {to_srgb(4.0767 * l - 3.3077 * m + 0.2310 * s), to_srgb(-1.2684 * l + 2.6098 * m - 0.3413 * s),
            to_srgb(-0.0042 * l - 0.7034 * m + 1.7076 * s)};
}

void paint(Image& image, int left, int top, int width, int height, Colour colour) {
    for (long y = top; y < top + height; ++y)
        std::fill_n(image.pixels.begin() + y * image.width + left, width, colour);
}

/// Draws the characters of a number. A glyph is seven rows of five bits.
void write(Image& image, int left, int top, std::string_view text) {
    constexpr std::string_view characters = "0123456789.-+e";
    constexpr std::array<std::array<int, glyph_rows>, characters.size()> glyphs{{{14, 17, 17, 17, 17, 17, 14},
                                                                                 {4, 12, 4, 4, 4, 4, 14},
                                                                                 {14, 17, 1, 2, 4, 8, 31},
                                                                                 {30, 1, 1, 14, 1, 1, 30},
                                                                                 {2, 6, 10, 18, 31, 2, 2},
                                                                                 {31, 16, 30, 1, 1, 17, 14},
                                                                                 {14, 16, 16, 30, 17, 17, 14},
                                                                                 {31, 1, 2, 4, 4, 4, 4},
                                                                                 {14, 17, 17, 14, 17, 17, 14},
                                                                                 {14, 17, 17, 15, 1, 1, 14},
                                                                                 {0, 0, 0, 0, 0, 12, 12},
                                                                                 {0, 0, 0, 14, 0, 0, 0},
                                                                                 {0, 4, 4, 31, 4, 4, 0},
                                                                                 {0, 0, 14, 17, 31, 16, 14}}};
    for (char const c : text) {
        if (auto const found = characters.find(c); found != std::string_view::npos)
            for (int row = 0; row < glyph_rows; ++row)
                for (int column = 0; column < 5; ++column)
                    if ((glyphs[found][static_cast<std::size_t>(row)] & 16 >> column) != 0)
                        paint(image, left + dot * column, top + dot * row, dot, dot, black);
        left += dot * glyph_pitch;
    }
}

void draw_bar(Image& image, int left, double low, double high) {
    for (int y = 0; y < side; ++y)
        paint(image, left, margin + y, bar_width, 1, colour_of(1 - y / (side - 1.0)));
    constexpr int intervals = 4;
    for (int tick = 0; tick <= intervals; ++tick) {
        int const y = margin + side - 1 - tick * (side - 1) / intervals;
        char label[label_length + 8];
        std::snprintf(label, sizeof label, "%.4g", std::lerp(low, high, static_cast<double>(tick) / intervals));
        paint(image, left + bar_width, y, 4, 1, black);
        write(image, left + bar_width + 8, y - dot * glyph_rows / 2, label);
    }
}

} // namespace

Image render(Slice const& slice) {
    double low = HUGE_VAL;
    double high = -HUGE_VAL;
    for (double const value : slice.values) {
        if (std::isfinite(value)) {
            low = std::min(low, value);
            high = std::max(high, value);
        }
    }
    if (low > high)
        low = high = 0;

    int const bar_left = 2 * margin + side;
    Image image{bar_left + bar_width + 8 + label_length * glyph_pitch * dot, side + 2 * margin, {}};
    image.pixels.assign(static_cast<std::size_t>(image.width) * static_cast<std::size_t>(image.height),
                        {255, 255, 255});

    auto const longest = std::max(slice.width, slice.height);
    for (int y = 0; y * longest < side * slice.height; ++y) {
        for (int x = 0; x * longest < side * slice.width; ++x) {
            double const value =
                slice.values[static_cast<std::size_t>(y * longest / side * slice.width + x * longest / side)];
            double const fraction = high > low ? (value - low) / (high - low) : 0.5;
            paint(image, margin + x, margin + side - 1 - y, 1, 1,
                  std::isfinite(value) ? colour_of(fraction) : Colour{255, 0, 0});
        }
    }
    draw_bar(image, bar_left, low, high);
    return image;
}

} // namespace example
