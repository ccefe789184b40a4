// Reads the first core's caches from Linux's files. The C library's `sysconf` is of no use: it knows no caches on Arm,
// and on AMD processors it adds up slices that one core cannot use.
#include "caches.hpp"

#include <bit>
#include <cstdlib>
#include <fstream>
#include <string>

#include <unistd.h>

namespace suri::detail::cpu {
namespace {

/// Counts the hardware threads in a file that holds their mask, as hexadecimal words between commas.
Index threads_in(std::string const& path) {
    std::ifstream file(path);
    Index count = 0;
    for (std::string word; std::getline(file, word, ',');)
        count += std::popcount(std::strtoul(word.c_str(), nullptr, 16));
    return greater(count, 1);
}

} // namespace

void find_caches(DeviceProperties& properties) {
    std::string const core = "/sys/devices/system/cpu/cpu0";
    for (int entry = 0;; ++entry) {
        auto const folder = core + "/cache/index" + std::to_string(entry);
        int level = 0;
        Index kibibytes = 0;
        if (!(std::ifstream(folder + "/level") >> level))
            return;
        if (!(std::ifstream(folder + "/size") >> kibibytes) || kibibytes <= 0)
            continue;
        if (level == 2)
            properties.private_cache_bytes = kibibytes * 1024;
        if (level == 3) {
            Index const threads = threads_in(folder + "/shared_cpu_map");
            properties.shared_cache_bytes = kibibytes * 1024;
            properties.shared_caches = greater(sysconf(_SC_NPROCESSORS_ONLN) / threads, 1);
            properties.cores_per_shared_cache = greater(threads / threads_in(core + "/topology/thread_siblings"), 1);
        }
    }
}

} // namespace suri::detail::cpu
