#pragma once

#include <cstdint>

namespace suri::detail::fibers {

std::uint64_t present_seed();

} // namespace suri::detail::fibers
