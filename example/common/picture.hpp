#pragma once

#include "image.hpp"

#include <string>

namespace example {

/// Throws unless a picture could be written there. It leaves an existing file as it is.
void check_picture_path(std::string const& path);

/// Writes a PNG file. An existing file is replaced only by a whole new one.
void write_picture(std::string const& path, Slice const& slice);

} // namespace example
