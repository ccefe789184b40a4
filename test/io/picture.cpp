#include "support.hpp"

#include <png.h>

namespace test {
namespace {

struct Picture {
    explicit Picture(std::string const& path) {
        png_image png{};
        png.version = PNG_IMAGE_VERSION;
        REQUIRE(png_image_begin_read_from_file(&png, path.c_str()) != 0);
        png.format = PNG_FORMAT_RGB;
        width = png.width;
        pixels.resize(std::size_t{png.width} * png.height);
        REQUIRE(png_image_finish_read(&png, nullptr, pixels.data(), 0, nullptr) != 0);
    }

    using Rgb = std::array<std::uint8_t, 3>;

    Rgb at(std::size_t x, std::size_t y) const { return pixels[y * width + x]; }

    double brightness(std::size_t x, std::size_t y) const {
        auto const [red, green, blue] = at(x, y);
        return 0.2126 * std::pow(red, 2.2) + 0.7152 * std::pow(green, 2.2) + 0.0722 * std::pow(blue, 2.2);
    }

    std::size_t width = 0;
    std::vector<Rgb> pixels;
};

Picture picture_of(std::vector<double> const& values, Index width, io::PictureOptions const& options = {}) {
    Scratch const folder;
    io::write_png(folder / "a.png", suri::View(values.data(), suri::Vec<2>(width, std::ssize(values) / width)),
                  options);
    return Picture(folder / "a.png");
}

constexpr Picture::Rgb red{255, 0, 0};
constexpr std::size_t bar = 550;

} // namespace

TEST_CASE("a picture shows a slice, y upwards, in the colours of a bar that grows steadily lighter") {
    auto const image = picture_of({-1, 7, NAN, 3}, 2);
    CHECK(image.at(100, 400) == image.at(bar, 527));
    CHECK(image.at(400, 400) == image.at(bar, 16));
    CHECK(image.at(100, 100) == red);
    CHECK(image.at(bar, 550) == red);
    for (std::size_t y = 16; y + 8 < 528; y += 8)
        CHECK(image.brightness(bar, y) > image.brightness(bar, y + 8));

    // Scaling the values changes the labels alone.
    auto const scaled = picture_of({-2, 14, NAN, 6}, 2);
    int in_slice = 0;
    int in_labels = 0;
    for (std::size_t i = 0; i < image.pixels.size(); ++i)
        (i % image.width <= bar ? in_slice : in_labels) += image.pixels[i] != scaled.pixels[i] ? 1 : 0;
    CHECK(in_slice == 0);
    CHECK(in_labels > 100);
    CHECK(picture_of({-9, 1e308, NAN, 3}, 2, {.low = -1, .high = 7}).pixels == image.pixels);
}

TEST_CASE("a lone NaN shows among more points than pixels") {
    std::vector<double> values(std::size_t{1500} * 3, 1);
    values[1501] = NAN;
    auto const image = picture_of(values, 1500);
    CHECK(image.at(16, 520) == red);
    CHECK(image.at(17, 520) != red);
}

TEST_CASE("a picture can be of any slice") {
    Scratch const folder;
    HostSample const sample;
    sample.fill();
    auto const slice = [&](auto const& field, io::PictureOptions const& options) {
        io::write_png(folder / "T.png", field, options);
        return Picture(folder / "T.png").pixels;
    };
    auto const of_box = [&](suri::Box<3> const& box, Index width) {
        return picture_of(gather(sample.T, box), width, {.caption = "T"}).pixels;
    };
    CHECK(slice(sample.T, {}) == of_box({{0, 0, 2}, {7, 5, 3}}, 7));
    CHECK(slice(inner(sample.T), {.across = 0, .at = 5}) == of_box({{5, 1, 1}, {6, 4, 3}}, 3));
    CHECK(slice(within(sample.T, {{0, 4, 0}, {7, 5, 4}}), {}) == of_box({{0, 4, 0}, {7, 5, 4}}, 7));
    CHECK(slice(sample.T, {.caption = "t"}) != slice(sample.T, {}));
    CHECK_ERROR(slice(sample.T, {.across = 1, .at = 5}), "T.png", "y = 5", "0 to 4");
    CHECK_ERROR(slice(sample.T, {.across = 3}), "axis 3");
    CHECK_ERROR(slice(sample.T, {.low = 1, .high = 1}), "low below high");
    CHECK_ERROR(io::check_png_path(folder / "none/T.png"), "No such file");
    CHECK(folder.files() == 1);
}

} // namespace test
