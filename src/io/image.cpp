#include "image.hpp"

#include <algorithm>
#include <cmath>
#include <cstdio>

namespace suri::detail::drawing {
namespace {

constexpr int margin = 16;
constexpr int bar_left = 2 * margin + side;
constexpr int bar_width = 24;
constexpr int dot_size = 2; // pixels for each point of a glyph
constexpr int letter_width = 6 * dot_size;
constexpr int letter_height = glyph_rows * dot_size;
constexpr int label_left = bar_left + bar_width + 8;
constexpr int label_length = 14;
constexpr int caption_top = 2 * margin + side;
constexpr Colour black{0, 0, 0};
constexpr Colour red{255, 0, 0};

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

/// As much of the text as fits before `right`.
void print(Image& image, int left, int right, int top, std::string_view text) {
    for (char const c : text) {
        if (left + letter_width > right)
            return;
        if ((static_cast<unsigned char>(c) & 0xc0U) == 0x80) // within a character of UTF-8
            continue;
        int y = top;
        for (int const bits : glyph(c)) {
            for (int column = 0; column < 5; ++column)
                if ((bits & 16 >> column) != 0)
                    paint(image, left + dot_size * column, y, dot_size, dot_size, black);
            y += dot_size;
        }
        left += letter_width;
    }
}

void draw_bar(Image& image, double low, double high) {
    for (int y = 0; y < side; ++y)
        paint(image, bar_left, margin + y, bar_width, 1, colour_of(1 - y / (side - 1.0)));
    // Enough to tell the labels apart.
    double const lost = high > low ? std::log10(std::max(-low, high) / (high - low)) : 0;
    int const digits = static_cast<int>(std::clamp(3 + lost, 4.0, 12.0));
    constexpr int intervals = 4;
    for (int tick = 0; tick <= intervals; ++tick) {
        int const y = margin + side - 1 - tick * (side - 1) / intervals;
        char label[32];
        for (int shown = digits; std::snprintf(label, sizeof label, "%.*g", shown,
                                               std::lerp(low, high, tick / double{intervals})) > label_length;)
            --shown;
        paint(image, bar_left + bar_width, y, 4, 1, black);
        print(image, label_left, image.width, y - letter_height / 2, label);
    }
}

} // namespace

Image render(Slice const& slice) {
    Image image{label_left + label_length * letter_width, caption_top + letter_height + margin, {}};
    image.pixels.assign(static_cast<std::size_t>(image.width) * static_cast<std::size_t>(image.height),
                        {255, 255, 255});
    double const half_range = slice.high / 2 - slice.low / 2; // the whole may overflow
    auto value = slice.values.begin();
    for (int y = 0; y < slice.height; ++y) {
        for (int x = 0; x < slice.width; ++x, ++value) {
            double const fraction = half_range > 0 ? (*value / 2 - slice.low / 2) / half_range : 0.5;
            paint(image, margin + x, margin + side - 1 - y, 1, 1,
                  std::isfinite(*value) ? colour_of(std::clamp(fraction, 0.0, 1.0)) : red);
        }
    }
    draw_bar(image, slice.low, slice.high);
    print(image, margin, bar_left, caption_top, slice.caption);
    if (!std::ranges::all_of(slice.values, [](double it) { return std::isfinite(it); })) {
        paint(image, bar_left, caption_top, bar_width, letter_height, red);
        print(image, label_left, image.width, caption_top, "NaN or inf");
    }
    return image;
}

} // namespace suri::detail::drawing
