#include "finding.hpp"

#include <filesystem>

namespace suri_simd {

std::string short_path(std::string const& file) {
    std::filesystem::path const relative =
        std::filesystem::path(file).lexically_relative(std::filesystem::current_path());
    return relative.empty() || *relative.begin() == ".." ? file : relative.string();
}

std::string line_of(Place const& place) {
    return place.file.empty() ? "an unknown place" : short_path(place.file) + ":" + std::to_string(place.line);
}

} // namespace suri_simd
