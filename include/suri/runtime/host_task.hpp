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

/// Queues a call of `function` on the host. Later work waits for it, and what it throws is a failure of the queue.
/// It cannot wait for its own queue, and on a GPU's queue it cannot use a GPU; both are errors.
template <Backend Acc, std::move_constructible Function>
    requires std::invocable<Function&>
void enqueue(Queue<Acc> const& queue, Function function) {
    queue.model().enqueue(detail::Shared<detail::FunctionTask<Function>>(std::in_place, std::move(function)));
}

} // namespace suri
