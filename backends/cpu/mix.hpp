#pragma once

#include <cstdint>

namespace suri::detail::cpu {

/// Folds a word into a hash, such that each bit of the result depends on all bits of both.
inline std::uint64_t mix(std::uint64_t hash, std::uint64_t word) {
    constexpr std::uint64_t golden = 0x9E3779B97F4A7C15;
    hash = (hash + word + golden) * golden;
    hash = (hash ^ hash >> 32U) * golden;
    return hash ^ hash >> 29U;
}

} // namespace suri::detail::cpu
