// Drawing a slice, with a labelled colour bar beside it.
#pragma once

#include <cstdint>
#include <vector>

namespace example {

/// `width * height` values, x fastest. The first row is drawn at the bottom.
struct Slice {
    std::int64_t width;
    std::int64_t height;
    std::vector<double> values;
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

/// Values that are not finite are red, and do not count towards the bar's range.
Image render(Slice const& slice);

} // namespace example
