#include "devices.hpp"

#include <suri/core/process_wide.hpp>

#include <suri/backends/fibers.hpp>

#include <atomic>

namespace suri {
namespace detail::fibers {

struct SURI_PROCESS_WIDE Seed {
    std::atomic<std::uint64_t> value{
        static_cast<std::uint64_t>(cpu::number_from_environment("SURI_FIBERS_SEED", 1, 0, INT64_MAX))};
};

std::uint64_t present_seed() {
    return process_wide<Seed>().value;
}

} // namespace detail::fibers

void AccFibers::set_seed(std::uint64_t seed) {
    detail::process_wide<detail::fibers::Seed>().value = seed;
}

DeviceProperties AccFibers::properties(int device) {
    auto properties = detail::cpu::host_properties();
    properties.row_alignment = 128;
    properties.max_shared_bytes = device == 0 ? 227 << 10 : 64 << 10;
    properties.warp_size = device == 0 ? 32 : 64;
    if (device == 0) {
        properties.name = "simulated GPU with warps of 32";
        properties.max_threads = {1024, 1024, 64};
        properties.max_blocks = {INT32_MAX, 65535, 65535};
    } else {
        properties.name = "simulated GPU with warps of 64";
        properties.max_blocks = Vec<3>::all(INT32_MAX);
        properties.max_threads_per_axis = UINT32_MAX;
    }
    return properties;
}

} // namespace suri
