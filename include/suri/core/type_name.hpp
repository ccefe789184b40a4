#pragma once

#include <suri/core/macros.hpp>

#include <string_view>

namespace suri::detail {

/// Cuts `Name` out of "... [with T = outer::Name<arguments>]".
SURI_COLD inline std::string_view bare_name(char const* signature) {
    char const* first = signature;
    while (*first != '=')
        ++first;
    first += 2;
    char const* last = first;
    for (; *last != ']' && *last != ';' && (*last != '<' || last == first); ++last)
        if (*last == ':')
            first = last + 1;
    return {first, static_cast<std::size_t>(last - first)};
}

/// The name of a kernel or stencil, for messages.
template <class T>
std::string_view type_name() {
    return bare_name(__PRETTY_FUNCTION__);
}

} // namespace suri::detail
