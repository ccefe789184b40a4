#include "finding.hpp"

#include <filesystem>

namespace suri_simd {

std::string short_path(std::string const& file) {
    std::filesystem::path const relative =
        std::filesystem::path(file).lexically_relative(std::filesystem::current_path());
    return relative.empty() || *relative.begin() == ".." ? file : relative.string();
}

std::string short_name(std::string const& function) {
    std::size_t const first = function.find('<');
    std::size_t const last = function.rfind('>');
    if (function.size() <= 60 || last == std::string::npos || last < first)
        return function;
    return function.substr(0, first + 1) + "..." + function.substr(last);
}

std::string line_of(Place const& place) {
    return place.file.empty() ? "an unknown place" : short_path(place.file) + ":" + std::to_string(place.line);
}

} // namespace suri_simd
