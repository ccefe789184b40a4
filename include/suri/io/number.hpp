// Parses the number at the start of a text, whatever the program's locale.
#pragma once

#include <suri/core/concepts.hpp>

#include <charconv>
#include <string_view>

namespace suri::detail {

std::from_chars_result read_number(std::string_view text, Integer auto& number) {
    return std::from_chars(text.data(), text.data() + text.size(), number);
}

/// Before release 20, libc++ has no `std::from_chars` for doubles.
std::from_chars_result read_number(std::string_view text, double& number);

} // namespace suri::detail
