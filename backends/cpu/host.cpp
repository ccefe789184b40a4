#include "caches.hpp"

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

} // namespace

DeviceProperties const& host_properties() {
    static std::string const name = processor_name();
    static DeviceProperties const properties = [] {
        DeviceProperties found{.name = name,
                               .memory_bytes = Index{sysconf(_SC_PHYS_PAGES)} * sysconf(_SC_PAGESIZE),
                               .shared_cache_bytes = Index{16} << 20,
                               .private_cache_bytes = Index{512} << 10};
        find_caches(found);
        return found;
    }();
    return properties;
}

Index available_memory() {
    std::ifstream meminfo("/proc/meminfo");
    for (std::string name; meminfo >> name;)
        if (Index kibibytes = 0; name == "MemAvailable:" && meminfo >> kibibytes)
            return kibibytes << 10;
    fail({"free_memory: /proc/meminfo does not say how much memory is available"});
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
