#include "../files/files.hpp"
#include "image.hpp"

#ifdef SURI_HAS_PNG
#include <png.h>
#endif

namespace suri::detail::drawing {

#ifdef SURI_HAS_PNG

void require_png(std::string const& /*path*/) {}

std::string encode_png(Image const& image, std::string const& path) {
    png_image png{};
    png.version = PNG_IMAGE_VERSION;
    png.width = static_cast<png_uint_32>(image.width);
    png.height = static_cast<png_uint_32>(image.height);
    png.format = PNG_FORMAT_RGB;
    png_alloc_size_t size = PNG_IMAGE_PNG_SIZE_MAX(png);
    std::string bytes(size, '\0');
    if (png_image_write_to_memory(&png, bytes.data(), &size, 0, image.pixels.data(), 0, nullptr) == 0)
        cannot_write(path, {static_cast<char const*>(png.message)});
    bytes.resize(size);
    return bytes;
}

#else

void require_png(std::string const& path) {
    cannot_write(path, {"this build of Suri has no pictures; install libpng (libpng-dev) and build again"});
}

std::string encode_png(Image const& /*image*/, std::string const& path) {
    require_png(path);
    return {};
}

#endif

} // namespace suri::detail::drawing
