#include <suri/memory/global_store.hpp>

#include <suri/core/process_wide.hpp>
#include <suri/memory/constant.hpp>

#include <map>
#include <mutex>
#include <tuple>
#include <vector>

namespace suri::detail {

struct SURI_PROCESS_WIDE GlobalStore {
    std::mutex mutex;
    std::map<std::tuple<void const*, std::string, int>, Shared<Allocation>> variables;
};

Shared<Allocation> find_global(void const* key, Heap const& heap, Index bytes, Index element_bytes,
                               std::string_view label, Shared<QueueState> (*make_blocking_queue)(int device)) {
    auto& store = process_wide<GlobalStore>();
    std::lock_guard const lock(store.mutex);
    auto& memory = store.variables[{key, std::string(heap.memory), heap.device}];
    if (!memory) {
        Shared<Allocation> const made(std::in_place, heap, bytes, Pieces{"the global variable ", label},
                                      AllocOptions{label}, nullptr, element_bytes);
        std::vector<std::byte> const zeros(static_cast<std::size_t>(bytes));
        upload(*make_blocking_queue(heap.device), made->data(), zeros.data(), bytes);
        memory = made;
    }
    return memory;
}

} // namespace suri::detail
