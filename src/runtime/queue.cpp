#include <suri/runtime/pending.hpp>

#include <suri/runtime/profiler.hpp>

#include <cstdio>

namespace suri {

backend::QueueModel::~QueueModel() = default;

namespace detail {

QueueState::QueueState(backend::QueueModel* owned, std::string_view backend_name, int index, QueueKind its_kind)
    : model(owned), backend(backend_name), device(index), kind(its_kind) {
    if (kind == QueueKind::asynchronous)
        weak_queue = Shared<WeakQueue>(std::in_place, model);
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
    if (weak_queue)
        weak_queue->close();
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

} // namespace detail
} // namespace suri
