#include "event.hpp"
#include <suri/runtime/pending.hpp>

#include <atomic>
#include <list>

namespace suri::detail::gpu {
namespace {

std::size_t size(Index count) {
    return static_cast<std::size_t>(count);
}

/// While this lives, the calling thread's launches on the stream go into the graph. Other threads may go on using the
/// stream.
struct Recording {
    Recording(Stream const& its_stream, LaunchGraph& its_graph) : stream(its_stream), graph(its_graph) {
        current = this;
    }
    Recording(Recording const&) = delete;
    Recording& operator=(Recording const&) = delete;
    ~Recording() { current = nullptr; }

    static inline thread_local Recording const* current = nullptr;
    Stream const& stream;
    LaunchGraph& graph;
};

} // namespace

struct Callback {
    Shared<backend::HostTask> task;
    std::exception_ptr failure{};
    std::atomic<bool> ended{false};
};

void run_callback(void* data) noexcept {
    auto& callback = *static_cast<Callback*>(data);
    in_device_callback() = true;
    try {
        callback.task->run();
    } catch (...) {
        callback.failure = std::current_exception();
    }
    in_device_callback() = false;
    callback.ended = true;
}

/// The queue owns its host tasks, and the runtime's callbacks only refer to them. A callback could not destroy its
/// task: it must not release a GPU's resources, and it is skipped after the device has failed.
struct Stream::Tasks {
    /// Destroys the tasks that have run, and records the first failure among them.
    void collect() {
        // These are destroyed after the lock is released, because the destructors of a task's captures may use the
        // queue.
        std::list<Callback> ended;
        std::lock_guard const lock(mutex);
        while (!callbacks.empty() && callbacks.front().ended) {
            if (!failure)
                failure = callbacks.front().failure;
            ended.splice(ended.end(), callbacks, callbacks.begin());
        }
    }

    std::mutex mutex;
    std::list<Callback> callbacks;
    std::exception_ptr failure;
};

Stream::Stream(Driver& driver, int device, QueueKind kind)
    : driver_(driver), device_(device), kind_(kind), tasks_(std::in_place) {
    DeviceScope const scope(driver_, device_);
    driver_.check(driver_.runtime.create_stream(&handle_), {"creating a queue"});
}

Stream::~Stream() {
    if (DeviceScope const scope(driver_, device_, std::nothrow); scope.entered())
        driver_.runtime.destroy_stream(handle_);
}

void Stream::submit(std::string_view label, void const* entry, WorkDiv<4> const& division, void** arguments) {
    DeviceScope const scope(driver_, device_);
    // Unless a kernel opts in to more, its static and dynamic shared memory together are limited to 48 KiB.
    if (division.shared_bytes > 0)
        driver_.allow_dynamic_shared(device_, entry, label);
    Vec<3, unsigned> const blocks(fold_to_three_axes(division.blocks));
    Vec<3, unsigned> const threads(fold_to_three_axes(division.threads));
    auto const shared_bytes = size(division.shared_bytes);
    auto const* const recording = Recording::current;
    driver_.check(recording != nullptr && &recording->stream == this
                      ? recording->graph.add(entry, blocks, threads, shared_bytes, arguments)
                      : driver_.runtime.launch(handle_, entry, blocks, threads, shared_bytes, arguments),
                  {"launch of \"", label, "\" with ", Vec<3>(blocks), " blocks of ", Vec<3>(threads), " threads"});
    submitted();
}

bool Stream::replay(backend::HostTask& launches, Index count) {
    DeviceScope const scope(driver_, device_);
    auto const graph = kind_ == QueueKind::blocking ? Shared<LaunchGraph>() : driver_.runtime.make_graph();
    if (!graph)
        return false;
    Recording const recording(*this, *graph);
    launches.run();
    driver_.check(graph->replay(handle_, count), {"replaying a graph of launches"});
    return true;
}

std::string Stream::architecture() const {
    return driver_.description(device_).architecture;
}

void const* Stream::load_kernel(std::string const& image, std::string const& name, Index shared_bytes) {
    DeviceScope const scope(driver_, device_);
    void* const kernel = driver_.load_kernel(device_, image, name);
    driver_.check(driver_.runtime.allow_loaded_shared(kernel, static_cast<int>(shared_bytes)),
                  {"giving the generated kernel ", name, " ", shared_bytes, " bytes of shared memory"});
    return kernel;
}

void Stream::launch_loaded(std::string_view label, void const* kernel, WorkDiv<3> const& division, void* argument) {
    DeviceScope const scope(driver_, device_);
    driver_.check(driver_.runtime.launch_loaded(handle_, const_cast<void*>(kernel), Vec<3, unsigned>(division.blocks),
                                                Vec<3, unsigned>(division.threads), size(division.shared_bytes),
                                                &argument),
                  {"launch of the generated \"", label, "\""});
    submitted();
}

void Stream::call_on_device(char const* purpose, int (*call)(void const* data, void* stream), void const* data) {
    DeviceScope const scope(driver_, device_);
    // Otherwise the library would report an earlier call's failure as its own.
    driver_.runtime.clear_error();
    driver_.check(call(data, handle_), {purpose});
    submitted();
}

void Stream::copy(Transfer const& transfer) {
    DeviceScope const scope(driver_, device_);
    auto const& [to, from, extents, to_pitches, from_pitches] = transfer;
    // One call copies a whole plane of rows, unless the rows lie further apart than the runtime allows.
    bool const by_planes =
        extents[1] > 1 && greater(to_pitches[1], from_pitches[1]) <= driver_.description(device_).max_copy_pitch;
    Vec<4> const calls{1, by_planes ? 1 : extents[1], extents[2], extents[3]};
    Vec<4> at;
    do {
        auto* const target = to + dot(at, to_pitches);
        auto const* const source = from + dot(at, from_pitches);
        driver_.check(by_planes ? driver_.runtime.copy_rows(handle_, target, size(to_pitches[1]), source,
                                                            size(from_pitches[1]), size(extents[0]), size(extents[1]))
                                : driver_.runtime.copy(handle_, target, source, size(extents[0])),
                      {"copy"});
    } while (advance(at, calls));
    submitted();
}

void Stream::enqueue(Shared<backend::HostTask> const& task) {
    DeviceScope const scope(driver_, device_);
    tasks_->collect();
    {
        std::lock_guard const lock(tasks_->mutex);
        auto& callback = tasks_->callbacks.emplace_back();
        callback.task = task;
        StatusCode const status = driver_.runtime.add_callback(handle_, &callback);
        if (status != 0)
            tasks_->callbacks.pop_back();
        driver_.check(status, {"queuing a host task"});
    }
    submitted();
}

Shared<backend::EventModel> Stream::record(bool timed) {
    DeviceScope const scope(driver_, device_);
    Shared<DeviceEvent> const event(std::in_place, driver_, device_, timed);
    driver_.check(driver_.runtime.record_event(event->handle(), handle_), {"recording an event"});
    submitted();
    return event;
}

void Stream::wait_for(Shared<backend::EventModel> const& event) {
    DeviceScope const scope(driver_, device_);
    if (auto const* const own = DeviceEvent::of(driver_, *event))
        driver_.check(driver_.runtime.stream_wait_for_event(handle_, own->handle()), {"waiting for an event"});
    else
        // The caller waits, because waiting in a callback would hold up the callbacks of all streams.
        event->wait();
    submitted();
}

bool Stream::done() {
    DeviceScope const scope(driver_, device_);
    return !driver_.means(driver_.runtime.query_stream(handle_), Runtime::Meaning::not_ready);
}

void Stream::wait() {
    DeviceScope const scope(driver_, device_);
    StatusCode const status = driver_.runtime.wait_for_stream(handle_);
    tasks_->collect();
    driver_.check(status, {"queued work"});
    std::lock_guard const lock(tasks_->mutex);
    if (tasks_->failure)
        std::rethrow_exception(std::exchange(tasks_->failure, nullptr));
}

void Stream::select_device() {
    driver_.check(driver_.runtime.set_device(device_), {"selecting the device"});
}

void Stream::finish() {
    // A queue in a static object may be destroyed after the runtime has been unloaded.
    if (DeviceScope const scope(driver_, device_, std::nothrow);
        scope.entered() && !driver_.means(driver_.runtime.query_stream(handle_), Runtime::Meaning::unloading))
        wait();
}

void Stream::submitted() {
    if (kind_ == QueueKind::blocking)
        wait();
}

} // namespace suri::detail::gpu
