#include <suri/backends/cpu/host.hpp>
#include <suri/core/error.hpp>

#include <charconv>
#include <cstdlib>
#include <fstream>
#include <string>

#include <unistd.h>

namespace suri::detail::cpu {
namespace {

std::string processor_name() {
    std::ifstream cpuinfo("/proc/cpuinfo");
    for (std::string line; std::getline(cpuinfo, line);)
        if (auto const colon = line.find(": "); line.starts_with("model name") && colon != std::string::npos)
            return line.substr(colon + 2);
    return "CPU";
}

/// Returns the size of the first core's cache at this level, or else `fallback`. The C library's `sysconf` is of no
/// use: it knows no caches on Arm, and on AMD processors it adds up slices that one core cannot use.
Index cache_bytes(int level, Index fallback) {
    for (int entry = 0;; ++entry) {
        auto const folder = "/sys/devices/system/cpu/cpu0/cache/index" + std::to_string(entry);
        int found = 0;
        Index kibibytes = 0;
        if (!(std::ifstream(folder + "/level") >> found))
            return fallback;
        if (found == level && std::ifstream(folder + "/size") >> kibibytes && kibibytes > 0)
            return kibibytes * 1024;
    }
}

} // namespace

DeviceProperties const& host_properties() {
    static std::string const name = processor_name();
    static DeviceProperties const properties{.name = name,
                                             .memory_bytes = Index{sysconf(_SC_PHYS_PAGES)} * sysconf(_SC_PAGESIZE),
                                             .shared_cache_bytes = cache_bytes(3, Index{16} << 20),
                                             .private_cache_bytes = cache_bytes(2, Index{512} << 10)};
    return properties;
}

Index number_from_environment(char const* name, Index fallback, Index least, Index most) {
    char const* const given = std::getenv(name);
    if (given == nullptr || *given == '\0')
        return fallback;
    std::string_view const text = given;
    Index value = 0;
    auto const [end, error] = std::from_chars(text.begin(), text.end(), value);
    if (error != std::errc{} || end != text.end() || value < least || value > most)
        fail({name, " is \"", text, "\"; set it to a whole number from ", least, " to ", most});
    return value;
}

} // namespace suri::detail::cpu
