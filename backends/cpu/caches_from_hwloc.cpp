// Asks hwloc for the caches.
#include "caches.hpp"

#include <hwloc.h>

#include <memory>

namespace suri::detail::cpu {

void find_caches(DeviceProperties& properties) {
    hwloc_topology_t topology = nullptr;
    if (hwloc_topology_init(&topology) != 0)
        return;
    std::unique_ptr<hwloc_topology, void (*)(hwloc_topology_t)> const owner(topology, &hwloc_topology_destroy);
    std::unique_ptr<hwloc_bitmap_s, void (*)(hwloc_bitmap_t)> const bound(hwloc_bitmap_alloc(), &hwloc_bitmap_free);
    if (hwloc_topology_load(topology) != 0 || !bound)
        return;

    // Cores of different kinds have different caches, so this asks about one that the thread may run on.
    hwloc_obj_t object = nullptr;
    if (hwloc_get_cpubind(topology, bound.get(), HWLOC_CPUBIND_THREAD) == 0)
        object = hwloc_get_obj_inside_cpuset_by_type(topology, bound.get(), HWLOC_OBJ_PU, 0);
    if (object == nullptr)
        object = hwloc_get_obj_by_type(topology, HWLOC_OBJ_PU, 0);
    for (; object != nullptr; object = object->parent) {
        if (object->type == HWLOC_OBJ_L2CACHE && object->attr->cache.size > 0)
            properties.private_cache_bytes = static_cast<Index>(object->attr->cache.size);
        if (object->type == HWLOC_OBJ_L3CACHE && object->attr->cache.size > 0) {
            properties.shared_cache_bytes = static_cast<Index>(object->attr->cache.size);
            properties.shared_caches = greater(hwloc_get_nbobjs_by_type(topology, HWLOC_OBJ_L3CACHE), 1);
            properties.cores_per_shared_cache =
                greater(hwloc_get_nbobjs_inside_cpuset_by_type(topology, object->cpuset, HWLOC_OBJ_CORE), 1);
        }
    }
}

} // namespace suri::detail::cpu
