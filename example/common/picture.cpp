#include "picture.hpp"

#include <cerrno>
#include <cstdio>
#include <filesystem>
#include <stdexcept>
#include <system_error>

#include <unistd.h>

#ifdef HAS_PNG
#include <png.h>
#endif

namespace example {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void cannot_write(std::string const& path, int error) {
    throw std::system_error(error, std::generic_category(), "cannot write \"" + path + '"');
}

/// Where a link leads, so that the link itself stays.
fs::path destination(std::string const& path) {
    return fs::is_regular_file(path) ? fs::canonical(path) : fs::path(path);
}

/// A file is written beside its destination and then renamed. A device or a pipe is written directly.
bool is_special(std::string const& path) {
    return fs::exists(path) && !fs::is_regular_file(path);
}

fs::path draft_of(std::string const& path) {
    return destination(path).replace_filename(".suri-" + std::to_string(getpid()) + ".png");
}

#ifdef HAS_PNG
constexpr bool has_png = true;

bool encode(std::FILE* file, Image const& image) {
    png_image png{};
    png.version = PNG_IMAGE_VERSION;
    png.width = static_cast<png_uint_32>(image.width);
    png.height = static_cast<png_uint_32>(image.height);
    png.format = PNG_FORMAT_RGB;
    return png_image_write_to_stdio(&png, file, 0, image.pixels.data(), 0, nullptr) != 0;
}
#else
constexpr bool has_png = false;

bool encode(std::FILE*, Image const&) {
    return false;
}
#endif

} // namespace

void check_picture_path(std::string const& path) {
    if (!has_png)
        throw std::runtime_error("this build has no pictures; install libpng-dev and build again");
    if (fs::is_directory(path))
        cannot_write(path, EISDIR);
    if (fs::exists(path) && access(path.c_str(), W_OK) != 0)
        cannot_write(path, errno);
    if (is_special(path))
        return;
    auto const draft = draft_of(path);
    std::FILE* const file = std::fopen(draft.c_str(), "wbx");
    if (file == nullptr)
        cannot_write(path, errno);
    std::fclose(file);
    fs::remove(draft);
}

void write_picture(std::string const& path, Slice const& slice) {
    auto const image = render(slice);
    bool const direct = is_special(path);
    auto const draft = direct ? fs::path(path) : draft_of(path);
    std::FILE* const file = std::fopen(draft.c_str(), direct ? "wb" : "wbx");
    if (file == nullptr)
        cannot_write(path, errno);
    bool const encoded = encode(file, image);
    if (std::fclose(file) != 0 || !encoded || (!direct && std::rename(draft.c_str(), destination(path).c_str()) != 0)) {
        int const error = errno;
        if (!direct)
            fs::remove(draft);
        cannot_write(path, error);
    }
}

} // namespace example
