#include <support/catch.hpp>

#include <common/picture.hpp>

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <vector>

#include <png.h>

namespace {

example::Image write_and_read(example::Slice const& slice) {
    example::write_picture("picture_test.png", slice);
    png_image png{};
    png.version = PNG_IMAGE_VERSION;
    REQUIRE(png_image_begin_read_from_file(&png, "picture_test.png") != 0);
    png.format = PNG_FORMAT_RGB;
    example::Image image{static_cast<int>(png.width), static_cast<int>(png.height), {}};
    image.pixels.resize(std::size_t{png.width} * png.height);
    REQUIRE(png_image_finish_read(&png, nullptr, image.pixels.data(), 0, nullptr) != 0);
    std::filesystem::remove("picture_test.png");
    return image;
}

std::vector<int> colour(example::Image const& image, int x, int y) {
    auto const pixel = image.pixels[static_cast<std::size_t>(long{y} * image.width + x)];
    return {pixel.red, pixel.green, pixel.blue};
}

double brightness(std::vector<int> const& rgb) {
    return 0.2126 * std::pow(rgb[0], 2.2) + 0.7152 * std::pow(rgb[1], 2.2) + 0.0722 * std::pow(rgb[2], 2.2);
}

} // namespace

TEST_CASE("a picture shows a slice, y upwards, in the colours of a bar that grows steadily lighter") {
    constexpr int bar = 550;
    auto const image = write_and_read({2, 2, {-1, 7, std::nan(""), 3}});
    CHECK(colour(image, 100, 400) == colour(image, bar, 527));
    CHECK(colour(image, 400, 400) == colour(image, bar, 16));
    CHECK(colour(image, 100, 100) == std::vector{255, 0, 0});
    for (int y = 16; y + 8 < 528; y += 8)
        CHECK(brightness(colour(image, bar, y)) > brightness(colour(image, bar, y + 8)));

    // Scaling the values changes the labels alone.
    auto const scaled = write_and_read({2, 2, {-2, 14, std::nan(""), 6}});
    int in_slice = 0;
    int in_labels = 0;
    for (int y = 0; y < image.height; ++y)
        for (int x = 0; x < image.width; ++x)
            (x <= bar ? in_slice : in_labels) += colour(image, x, y) != colour(scaled, x, y) ? 1 : 0;
    CHECK(in_slice == 0);
    CHECK(in_labels > 100);
}
