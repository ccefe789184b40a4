// The caches that a CPU backend reports. It is built with each source of them that this machine has.
#include <support/catch.hpp>

#include "../../backends/cpu/caches.hpp"

#include <cstdlib>
#include <fstream>

namespace {

suri::DeviceProperties found() {
    suri::DeviceProperties properties;
    suri::detail::cpu::find_caches(properties);
    return properties;
}

} // namespace

TEST_CASE("the caches are those that Linux lists for one of its cores") {
    auto const properties = found();
    bool is_listed = false;
    bool has_list = false;
    for (int core = 0; core < 1024; ++core) {
        suri::Index kibibytes = 0;
        std::ifstream size("/sys/devices/system/cpu/cpu" + std::to_string(core) + "/cache/index2/size");
        has_list |= static_cast<bool>(size >> kibibytes);
        is_listed = properties.private_cache_bytes == 1024 * kibibytes && kibibytes > 0;
        if (is_listed)
            break;
    }
    CHECK(is_listed == has_list);
    CHECK(properties.shared_caches >= 1);
    CHECK(properties.cores_per_shared_cache >= 1);
}

#ifdef FROM_HWLOC
TEST_CASE("hwloc tells how a large processor's cores share its caches") {
    setenv("HWLOC_SYNTHETIC", "pack:2 l3:4(size=33554432) l2:8(size=524288) core:1 pu:2", 1);
    auto const properties = found();
    unsetenv("HWLOC_SYNTHETIC");
    CHECK(properties.private_cache_bytes == 512 << 10);
    CHECK(properties.shared_cache_bytes == 32 << 20);
    CHECK(properties.shared_caches == 8);
    CHECK(properties.cores_per_shared_cache == 8);
}
#endif
