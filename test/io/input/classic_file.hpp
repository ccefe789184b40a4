#pragma once

#include <bit>
#include <cstdint>
#include <string>
#include <vector>

namespace test {

/// The bytes of a classic NetCDF file that holds `float x(x)` and `float v(x)`.
inline std::string classic_file(std::vector<float> const& x, std::vector<float> const& v) {
    std::string bytes = "CDF\1";
    auto const put = [&](auto... words) {
        for (auto const word : {static_cast<std::uint32_t>(words)...})
            for (int shift = 24; shift >= 0; shift -= 8)
                bytes += static_cast<char>(word >> shift);
    };
    constexpr std::size_t header_bytes = 116;
    put(0, 10, 1, 1, 'x' << 24, x.size()); // no records, and one dimension
    put(0, 0, 11, 2);                      // no attributes, and two variables
    put(1, 'x' << 24, 1, 0, 0, 0, 5, 4 * x.size(), header_bytes);
    put(1, 'v' << 24, 1, 0, 0, 0, 5, 4 * x.size(), header_bytes + 4 * x.size());
    for (auto const& values : {x, v})
        for (float const value : values)
            put(std::bit_cast<std::uint32_t>(value));
    return bytes;
}

} // namespace test
