#pragma once

#include <suri/core/shared.hpp>

#include <functional>

namespace suri::io {

/// Runs tasks in order on another thread while the caller goes on. Tasks may read snapshots and write files, but must
/// not work on a grid or communicate with other ranks.
class Background {
public:
    /// At most `capacity` tasks are unfinished at once, which bounds the memory of their snapshots.
    explicit Background(int capacity = 2);
    Background(Background const&) = delete;
    Background& operator=(Background const&) = delete;
    /// Waits for the tasks. It can only print a failure, so call `wait` first.
    ~Background();

    /// Waits for room, and queues the task. If an earlier task has failed, it throws that failure instead.
    void submit(std::function<void()> task);

    /// Returns when all tasks have ended, and throws the first failure that has not been thrown.
    void wait();

private:
    struct Worker;

    detail::Shared<Worker> worker_;
};

} // namespace suri::io
