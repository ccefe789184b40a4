#include <suri/runtime/gpu_model.hpp>
#include <suri/runtime/tune.hpp>
#include <suri/runtime/tuning_file.hpp>

#include <algorithm>
#include <chrono>

namespace suri::detail {

WorkDiv<4> tune_division(std::string_view file, std::string_view label, Shape shape, AnyVec const& extents,
                         DeviceProperties const& device, KernelProperties const& kernel, LaunchTrial const& trial) {
    auto const usual = choose_division(shape, extents, device, kernel);
    if (shape == Shape::cpu || holds_nothing(extents.values))
        return usual;
    auto const& gpu = nearest_description(device);
    auto const resident = [&](Index threads) {
        return gpu.resident_threads(threads, kernel.static_shared_bytes, kernel.registers);
    };
    std::vector<Index> sizes{block_size_for(device, kernel)};
    for (Index threads = 32; threads <= lesser(device.max_threads_per_block, kernel.max_threads_per_block);
         threads *= 2)
        if (threads != sizes[0] && 2 * resident(threads) >= resident(sizes[0]))
            sizes.push_back(threads);

    auto const path = tuning_path(file);
    auto const subject =
        join({"launch of ", label, " on ", device.name, " over ", extents, " with ", kernel.registers});
    if (auto const known = read_tuning(path, subject); known.size() == 1 && std::ranges::count(sizes, known[0]) > 0)
        return divide_for_gpu(extents.values, device, known[0]);

    std::pair best{std::chrono::steady_clock::duration::max(), sizes[0]};
    for (int round = 0; round < 3; ++round) {
        for (Index const threads : sizes) {
            auto const start = std::chrono::steady_clock::now();
            trial.run(trial.closure, divide_for_gpu(extents.values, device, threads));
            best = std::min(best, {std::chrono::steady_clock::now() - start, threads});
        }
    }
    write_tuning(path, subject, {best.second});
    return divide_for_gpu(extents.values, device, best.second);
}

} // namespace suri::detail
