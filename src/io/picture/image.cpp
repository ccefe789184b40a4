#include "image.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdio>

namespace suri::detail::drawing {
namespace {

constexpr int margin = 16;
constexpr int bar_left = 2 * margin + side;
constexpr int bar_width = 24;
constexpr int glyph_rows = 7;
constexpr int dot_size = 2; // Each dot of a glyph is so many pixels wide.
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

/// Goes from dark violet through teal to yellow. The lightness rises evenly in Björn Ottosson's Oklab space.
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

/// Returns rows of five bits, from the top. A character that is not printable ASCII is drawn as a box.
std::array<int, glyph_rows> glyph(char character) {
    // Each row is one digit in base 32. The glyphs run from the space to the tilde, and the box comes last.
    constexpr std::string_view rows = "0000000 4444404 aa00000 aavavaa 4fke5u4 op248j3 cik8lid 4400000 " //  !"#$%&'
                                      "2488842 8422248 04lel40 044v440 0000c48 000e000 00000cc 11248gg " // ()*+,-./
                                      "ehhhhhe 4c4444e eh1248v u11e11u 26aiv22 vgu11he egguhhe v124444 " // 01234567
                                      "ehhehhe ehhf11e 0cc0cc0 0cc0c48 248g842 00v0v00 8421248 eh12404 " // 89:;<=>?
                                      "ehnlngf ehhvhhh uhhuhhu ehggghe uhhhhhu vgguggv vgguggg ehgjhhf " // @ABCDEFG
                                      "hhhvhhh e44444e 11111he hikokih ggggggv hrllhhh hpljhhh ehhhhhe " // HIJKLMNO
                                      "uhhuggg ehhhlid uhhukih fgge11u v444444 hhhhhhe hhhhaa4 hhhllrh " // PQRSTUVW
                                      "hha4ahh hha4444 v1248gv e88888e gg84211 e22222e 4ah0000 000000v " // XYZ[\]^_
                                      "8400000 00e1fhf gguhhhu 00fgggf 11fhhhf 00ehvgf 698s888 0fhhf1e " // `abcdefg
                                      "gguhhhh 40c444e 20622ic ggikoki c44444e 00qllll 00uhhhh 00ehhhe " // hijklmno
                                      "0uhhugg 0fhhf11 00mpggg 00fge1u 88s8896 00hhhhf 00hhha4 00hllla " // pqrstuvw
                                      "00ha4ah 0hhhf1e 00v248v 344o443 4444444 o44344o 008l200 vhhhhhv";
    auto const code = static_cast<unsigned char>(character);
    auto const digits = rows.substr(std::size_t{8} * (code >= ' ' && code <= '~' ? code - 32U : 95U));
    std::array<int, glyph_rows> bits{};
    for (std::size_t row = 0; row < bits.size(); ++row)
        bits[row] = digits[row] <= '9' ? digits[row] - '0' : digits[row] - 'a' + 10;
    return bits;
}

/// Draws as much of the text as fits before `right`.
void print(Image& image, int left, int right, int top, std::string_view text) {
    for (char const c : text) {
        if (left + letter_width > right)
            return;
        if ((static_cast<unsigned char>(c) & 0xc0U) == 0x80) // This byte continues a UTF-8 character.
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
    // The labels get enough digits to tell them apart.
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
    double const half_range = slice.high / 2 - slice.low / 2; // The full range might overflow.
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
