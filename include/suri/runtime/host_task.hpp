#pragma once

#include <suri/runtime/queue.hpp>

namespace suri {
namespace detail {

template <class Function>
class FunctionTask final : public backend::HostTask {
public:
    explicit FunctionTask(Function function) : function_(std::move(function)) {}
    void run() override { function_(); }

private:
    Function function_;
};

} // namespace detail

/// Queues a call of `function` on the host. Later work waits for it, and an exception from it is a failure of the
/// queue. It is an error for the function to wait for its own queue, or to use a GPU while it runs on a GPU's queue.
template <Backend Acc, std::move_constructible Function>
    requires std::invocable<Function&>
void enqueue(Queue<Acc> const& queue, Function function) {
    queue.model().enqueue(detail::Shared<detail::FunctionTask<Function>>(std::in_place, std::move(function)));
}

} // namespace suri
