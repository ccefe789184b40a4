#include "memory.hpp"
#include <suri/core/process_wide.hpp>

#include <suri/backends/fibers.hpp>

#include <atomic>

namespace suri {
namespace detail::fibers {

struct SURI_PROCESS_WIDE Seed {
    std::atomic<std::uint64_t> value{
        static_cast<std::uint64_t>(cpu::number_from_environment("SURI_FIBERS_SEED", 1, 0, INT64_MAX))};
};

namespace {

std::uint64_t present_seed() {
    return process_wide<Seed>().value;
}

constexpr cpu::Checks checks[] = {{.device = 0, .warp_size = 32, .max_shared_bytes = 227 << 10, .seed = &present_seed},
                                  {.device = 1, .warp_size = 64, .max_shared_bytes = 64 << 10, .seed = &present_seed}};

void run_on_device(backend::Job const& job) {
    DeviceAccess const access;
    job.run(job.data, 0, job.count);
}

} // namespace

Queue::Queue(int device, QueueKind kind) : cpu::Queue<true>(kind, &run_on_device, &checks[device]) {}

} // namespace detail::fibers

void AccFibers::set_seed(std::uint64_t seed) {
    detail::process_wide<detail::fibers::Seed>().value = seed;
}

DeviceProperties AccFibers::properties(int device) {
    auto const& limits = detail::fibers::checks[device];
    auto properties = detail::cpu::host_properties();
    properties.row_alignment = 128;
    properties.max_shared_bytes = limits.max_shared_bytes;
    properties.warp_size = limits.warp_size;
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
