#include <suri/runtime/device_preparation.hpp>

#include <suri/core/process_wide.hpp>

#include <atomic>
#include <map>
#include <mutex>
#include <set>

namespace suri::detail {

struct SURI_PROCESS_WIDE Preparations {
    struct Entry {
        void (*prepare)(QueueState const&);
        std::set<std::pair<std::string_view, int>> prepared;
    };

    std::atomic<bool> any{false};
    std::mutex mutex;
    std::map<DevicePreparation const*, Entry> entries;
};

DevicePreparation::DevicePreparation(void (*prepare)(QueueState const& queue)) noexcept {
    auto& all = process_wide<Preparations>();
    std::lock_guard const lock(all.mutex);
    all.entries[this].prepare = prepare;
    all.any = true;
}

DevicePreparation::~DevicePreparation() {
    auto& all = process_wide<Preparations>();
    std::lock_guard const lock(all.mutex);
    all.entries.erase(this);
}

void prepare_device(QueueState const& queue) {
    auto& all = process_wide<Preparations>();
    if (!all.any.load(std::memory_order_relaxed))
        return;
    std::lock_guard const lock(all.mutex);
    for (auto& [owner, entry] : all.entries) {
        if (!entry.prepared.contains({queue.backend, queue.device})) {
            entry.prepare(queue);
            entry.prepared.emplace(queue.backend, queue.device);
        }
    }
}

} // namespace suri::detail
