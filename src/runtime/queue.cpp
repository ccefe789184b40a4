#include <suri/runtime/pending.hpp>

#include <suri/core/process_wide.hpp>
#include <suri/runtime/profiler.hpp>

#include <cstdio>

namespace suri {

backend::QueueModel::~QueueModel() = default;

namespace detail {

struct SURI_PROCESS_WIDE AsynchronousQueues {
    struct Entry {
        std::string_view backend;
        int device;
        Shared<WeakQueue> queue;
    };

    std::mutex mutex;
    std::vector<Entry> entries;
};

QueueState::QueueState(backend::QueueModel* owned, std::string_view backend_name, int index, QueueKind its_kind)
    : model(owned), backend(backend_name), device(index), kind(its_kind) {
    if (kind == QueueKind::blocking)
        return;
    weak_queue = Shared<WeakQueue>(std::in_place, model);
    auto& all = process_wide<AsynchronousQueues>();
    std::lock_guard const lock(all.mutex);
    all.entries.push_back({backend, device, weak_queue});
}

QueueState::~QueueState() {
    auto const report = [&](char const* what) {
        std::fprintf(stderr, "suri: a %.*s queue was dropped with a failure that no wait has reported: %s\n",
                     static_cast<int>(backend.size()), backend.data(), what);
    };
    try {
        model->finish();
    } catch (std::exception const& error) {
        report(error.what());
    } catch (...) {
        report("an exception of unknown type");
    }
    if (weak_queue) {
        weak_queue->close();
        auto& all = process_wide<AsynchronousQueues>();
        std::lock_guard const lock(all.mutex);
        std::erase_if(all.entries, [&](auto const& entry) { return entry.queue == weak_queue; });
    }
    delete model;
    release_finished();
}

Shared<QueueState> make_queue_state(backend::QueueModel* owned, std::string_view backend, int device, QueueKind kind) {
    return Shared<QueueState>(std::in_place, owned, backend, device, kind);
}

void wait(QueueState const& queue) {
    ActivityScope const activity({Activity::Kind::wait, "", queue.backend, queue.device});
    queue.model->wait();
    release_finished();
}

void wait_for_queues(std::string_view backend, int device) {
    ActivityScope const activity({Activity::Kind::wait, "", backend, device});
    std::vector<Shared<WeakQueue>> queues;
    {
        auto& all = process_wide<AsynchronousQueues>();
        std::lock_guard const lock(all.mutex);
        for (auto const& entry : all.entries)
            if (entry.backend == backend && entry.device == device)
                queues.push_back(entry.queue);
    }
    std::exception_ptr failure;
    for (auto const& queue : queues) {
        try {
            if (auto const end = queue->record())
                end->wait();
        } catch (...) {
            failure = failure ? failure : std::current_exception();
        }
    }
    release_finished();
    if (failure)
        std::rethrow_exception(failure);
}

} // namespace detail
} // namespace suri
