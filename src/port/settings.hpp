// What the environment says about a translated program.
#pragma once

#include <suri/core/integer.hpp>

#include <optional>

namespace suri::detail::port {

struct Settings {
    /// If this is set, each stage is compared with its Fortran. It is the greatest difference that is allowed, as a
    /// share of the array's greatest value.
    std::optional<double> tolerance{};
    std::optional<Index> cache_bytes{};
    bool fuses = true;
    bool clocks_wait = true;
    bool prints_statistics = false;
};

Settings const& settings();

} // namespace suri::detail::port
