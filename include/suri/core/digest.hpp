#pragma once

#include <cstddef>
#include <cstdint>

namespace suri::detail {

/// Returns the FNV-1a hash of the bytes. Passing an `earlier` result continues that hash.
inline std::uint64_t digest(void const* data, std::size_t bytes, std::uint64_t earlier = 0) {
    std::uint64_t sum = earlier ^ 0xcbf2'9ce4'8422'2325;
    for (std::size_t i = 0; i < bytes; ++i)
        sum = (sum ^ static_cast<unsigned char const*>(data)[i]) * 0x100'0000'01b3;
    return sum;
}

} // namespace suri::detail
