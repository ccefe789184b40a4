#pragma once

#include <suri/runtime/host_task.hpp>

#include <future>
#include <thread>

namespace test {

/// Keeps an asynchronous queue busy until it is opened, or destroyed.
class Gate {
public:
    template <class Acc>
    explicit Gate(suri::Queue<Acc> const& queue) {
        enqueue(queue, [opened = promise_.get_future()] { opened.wait(); });
    }

    void open() { promise_.set_value(); }

private:
    std::promise<void> promise_;
};

template <class Acc>
suri::Queue<Acc> asynchronous_queue() {
    return suri::make_queue<Acc>(suri::QueueKind::asynchronous);
}

} // namespace test
