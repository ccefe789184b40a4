// Drawing a slice, with a labelled colour bar beside it.
#pragma once

#include <suri/core/integer.hpp>

#include <array>
#include <string>
#include <vector>

namespace suri::detail::drawing {

/// The pixels along a slice's longer side.
inline constexpr int side = 512;

/// One value for each pixel, x fastest. The first row is drawn at the bottom.
struct Slice {
    int width;
    int height;
    std::vector<double> values;
    double low;
    double high;
    std::string caption;
};

struct Colour {
    std::uint8_t red, green, blue;
};

/// Rows from the top.
struct Image {
    int width;
    int height;
    std::vector<Colour> pixels;
};

Image render(Slice const& slice);

inline constexpr int glyph_rows = 7;

/// Rows of five bits, from the top. What is not printable ASCII is a box.
std::array<int, glyph_rows> glyph(char character);

/// Throws if Suri was built without libpng.
void require_png(std::string const& path);
std::string encode_png(Image const& image, std::string const& path);

} // namespace suri::detail::drawing
