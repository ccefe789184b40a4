#include <suri/runtime/gpu_model.hpp>

namespace suri::detail {
namespace {

// NVIDIA's figures are for the SXM modules. The MI250X's are for one of its two dies, each of which is a separate
// device.
constexpr GpuDescription descriptions[] = {
    {"A100", 108, 1.41e9, 2039e9, 164 << 10, 65536, 2048, 32, 32, 128, "sm_80"},
    {"H100", 132, 1.98e9, 3350e9, 228 << 10, 65536, 2048, 32, 64, 128, "sm_90"},
    {"H200", 132, 1.98e9, 4800e9, 228 << 10, 65536, 2048, 32, 64, 128, "sm_90"},
    {"MI250", 110, 1.70e9, 1638e9, 64 << 10, 131072, 2048, 16, 64, 64, "gfx90a", 256, 64},
};

} // namespace

Index GpuDescription::resident_threads(Index block_threads, Index block_bytes, Index used_registers) const {
    Index const padded_threads = round_up(block_threads, 32);
    Index count = lesser(blocks, threads / padded_threads);
    if (used_registers > 0)
        count = lesser(count, registers / (padded_threads * round_up(used_registers, 8)));
    if (block_bytes > 0)
        count = lesser(count, shared_bytes / block_bytes);
    return count * block_threads;
}

GpuDescription const* description_named(std::string_view name) {
    for (auto const& description : descriptions)
        if (description.name == name)
            return &description;
    return nullptr;
}

GpuDescription const* description_of(DeviceProperties const& device) {
    for (auto const& description : descriptions)
        if (device.name.find(description.name) != std::string_view::npos && device.processors == description.processors)
            return &description;
    return nullptr;
}

GpuDescription const& nearest_description(DeviceProperties const& device) {
    auto const* const known = description_of(device);
    return known != nullptr ? *known : *description_named(device.warp_size == 64 ? "MI250" : "H100");
}

} // namespace suri::detail
