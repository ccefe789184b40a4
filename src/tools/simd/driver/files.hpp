#pragma once

#include "process.hpp"

#include <string_view>

namespace suri_simd {

std::string text_of(std::filesystem::path const& file);

/// Leaves out empty lines.
Words lines_of(std::filesystem::path const& file);

void write_text(std::filesystem::path const& file, std::string_view text);

/// A temporary folder, which is removed with all that it holds.
class Scratch {
public:
    Scratch();
    Scratch(Scratch const&) = delete;
    Scratch& operator=(Scratch const&) = delete;
    ~Scratch();

    std::filesystem::path operator/(std::string const& name) const { return folder_ / name; }

private:
    std::filesystem::path folder_;
};

} // namespace suri_simd
