// Draws a slice, with a labelled colour bar beside it.
#pragma once

#include <suri/core/integer.hpp>

#include <string>
#include <vector>

namespace suri::detail::drawing {

/// A slice's longer side has so many pixels.
inline constexpr int side = 512;

/// Holds one value for each pixel, x fastest. The first row is drawn at the bottom.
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

/// The first row of pixels is the top one.
struct Image {
    int width;
    int height;
    std::vector<Colour> pixels;
};

Image render(Slice const& slice);

/// Throws if Suri was built without libpng.
void require_png(std::string const& path);
std::string encode_png(Image const& image, std::string const& path);

} // namespace suri::detail::drawing
