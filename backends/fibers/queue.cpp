#include "devices.hpp"
#include "launch_checker.hpp"
#include "simulator.hpp"

#include <suri/backends/cpu/aligned_bytes.hpp>
#include <suri/runtime/host_task.hpp>

#include <suri/backends/fibers.hpp>

#include <algorithm>
#include <cstring>

namespace suri {
namespace detail::fibers {
namespace {

template <class Function>
Shared<backend::HostTask> task_of(Function function) {
    return Shared<FunctionTask<Function>>(std::in_place, std::move(function));
}

void hurry() {
    std::lock_guard const lock(simulator().mutex);
    simulator().hurry();
}

VectorClock clock_of(Timeline const& timeline) {
    std::lock_guard const lock(simulator().mutex);
    return timeline.clock;
}

void host_has_waited(VectorClock const& clock) {
    std::lock_guard const lock(simulator().mutex);
    simulator().host_has_waited(clock);
}

/// Calls `wait`, after which the host has waited for all the work before the clock, even if some of that has failed.
void await(VectorClock const& clock, auto const& wait) {
    struct Waiting {
        explicit Waiting(VectorClock const& for_clock) : clock(for_clock) {
            std::lock_guard const lock(simulator().mutex);
            ++simulator().waiting_hosts;
            simulator().hurry();
        }

        ~Waiting() {
            std::lock_guard const lock(simulator().mutex);
            --simulator().waiting_hosts;
            simulator().host_resumed = next_tick();
            simulator().host_has_waited(clock);
        }

        VectorClock const& clock;
    } const waiting(clock);
    wait();
}

bool ask_if_done(VectorClock const& clock, auto const& done) {
    hurry();
    bool const is_done = done();
    if (is_done)
        host_has_waited(clock);
    return is_done;
}

/// Waits for a queue, and throws the mistake that the host has made with its work, if there is one.
void await_queue(Timeline& timeline, auto const& wait) {
    auto const clock = clock_of(timeline);
    await(clock, wait);
    std::lock_guard const lock(simulator().mutex);
    if (timeline.clock.counts == clock.counts)
        timeline.clock = {};
    if (!timeline.failure.empty())
        throw Error(std::exchange(timeline.failure, {}));
}

class OrderedEvent final : public cpu::WrappedEvent {
public:
    OrderedEvent(Shared<backend::EventModel> const& event, VectorClock its_clock)
        : WrappedEvent(event), clock(std::move(its_clock)) {}

    bool done() const noexcept override {
        return ask_if_done(clock, [&] { return inner->done(); });
    }
    void wait() const override {
        await(clock, [&] { inner->wait(); });
    }

    VectorClock clock;
};

/// Submits the operation, and has `enqueue` queue a task that runs it.
void run_in_order(Operation&& given, auto const& find_arguments, auto const& enqueue) {
    auto const operation = std::make_shared<Operation>(std::move(given));
    auto& timeline = *operation->timeline;
    // With several threads, the operations must get their numbers in the order in which they run.
    std::lock_guard const in_order(timeline.submitting);
    VectorClock clock;
    {
        std::lock_guard const lock(simulator().mutex);
        find_arguments(operation->arguments);
        submit_operation(operation);
        clock = timeline.clock;
    }
    if (timeline.is_asynchronous_on_a_gpu())
        enqueue(operation);
    else
        await(clock, [&] { enqueue(operation); });
}

} // namespace

Queue::Queue(int device, QueueKind kind) : Queue(device, kind, false) {}

Queue::Queue(int device) : Queue(device, AccFibers::default_queue, true) {}

Queue::Queue(int device, QueueKind kind, bool is_default)
    : cpu::Queue<true>(kind, nullptr, nullptr), timeline_(std::in_place, device, kind, is_default) {
    std::lock_guard const lock(simulator().mutex);
    simulator().timelines.push_back(&*timeline_);
}

Queue::~Queue() {
    std::lock_guard const lock(simulator().mutex);
    std::erase(simulator().timelines, &*timeline_);
}

void Queue::submit(cpu::KernelCall& call, std::size_t bytes, std::size_t alignment) {
    auto body = cpu::aligned_bytes(bytes, alignment);
    call.body = std::memcpy(body.get(), call.body, bytes);
    // Any word of the kernel or its arguments that points into an allocation counts, even inside a struct.
    auto const find_arguments = [&](std::vector<Operation::Argument>& arguments) {
        for (std::size_t at = 0; at + sizeof(void*) <= bytes; at += sizeof(void*)) {
            void const* word = nullptr;
            std::memcpy(static_cast<void*>(&word), static_cast<std::byte const*>(call.body) + at, sizeof(void*));
            auto const mapping = simulator().find(word);
            auto const is_same = [&](Operation::Argument const& known) { return known.mapping.lock() == mapping; };
            if (mapping && mapping->is_own() && std::ranges::none_of(arguments, is_same))
                arguments.push_back({mapping, 0, mapping->page_count(), false});
        }
    };
    run_in_order({join({"kernel \"", call.label, "\""}), timeline_}, find_arguments, [&](auto const& operation) {
        HostQueue::enqueue(task_of([operation, call, body = std::move(body), seed = present_seed()]() mutable {
            Execution execution(operation, &call, nullptr);
            LaunchChecker checker(call, execution, operation->timeline->device, seed);
            call.checker = &checker;
            cpu::run_blocks(&call, 0, product(call.division.blocks));
            execution.finish();
            checker.finish();
        }));
    });
}

void Queue::copy(Transfer const& transfer) {
    bool is_to_pageable = false;
    auto const find_arguments = [&](std::vector<Operation::Argument>& arguments) {
        auto const add = [&](std::byte const* first, Vec<4> const& pitches, bool is_only_read) {
            if (auto const mapping = simulator().find(first);
                mapping && mapping->is_own() && mapping->is_in_pages(first))
                arguments.push_back(
                    {mapping, mapping->page_of(first),
                     lesser(mapping->page_of(first + dot(transfer.extents - 1, pitches)) + 1, mapping->page_count()),
                     is_only_read});
        };
        add(transfer.from, transfer.from_pitches, true);
        add(transfer.to, transfer.to_pitches, false);
        is_to_pageable = !simulator().find(transfer.to);
    };
    run_in_order({"a copy", timeline_}, find_arguments, [&](auto const& operation) {
        HostQueue::enqueue(task_of([operation, transfer] {
            Execution execution(operation, nullptr, &transfer);
            auto const job = cpu::copy_job(transfer);
            job.run(job.data, 0, job.count);
            execution.finish();
        }));
    });
    // A GPU's runtime returns from a copy to pageable memory only when that is done.
    if (is_to_pageable && timeline_->is_default)
        host_has_waited(clock_of(*timeline_));
}

void Queue::enqueue(Shared<backend::HostTask> const& task) {
    std::lock_guard const in_order(timeline_->submitting);
    VectorClock clock;
    {
        std::lock_guard const lock(simulator().mutex);
        clock = timeline_->clock;
        timeline_->clock.follows_task = true;
    }
    HostQueue::enqueue(task_of([task, clock] {
        // The task may tell any thread that the work before it is done.
        host_has_waited(clock);
        struct Inside {
            bool before = std::exchange(in_host_task(), true);
            ~Inside() { in_host_task() = before; }
        } const inside;
        task->run();
    }));
}

Shared<backend::EventModel> Queue::record(bool timed) {
    auto const clock = clock_of(*timeline_);
    return Shared<OrderedEvent>(std::in_place, HostQueue::record(timed), clock);
}

void Queue::wait_for(Shared<backend::EventModel> const& event) {
    auto const* const own = dynamic_cast<OrderedEvent const*>(&*event);
    std::lock_guard const in_order(timeline_->submitting);
    {
        std::lock_guard const lock(simulator().mutex);
        timeline_->clock.merge(own != nullptr ? own->clock : VectorClock{{}, false, true});
        if (timeline_->kind == QueueKind::blocking)
            simulator().hurry();
    }
    HostQueue::wait_for(own != nullptr && timeline_->is_asynchronous_on_a_gpu() ? own->inner : event);
}

bool Queue::done() {
    return ask_if_done(clock_of(*timeline_), [&] { return HostQueue::done(); });
}

void Queue::wait() {
    await_queue(*timeline_, [&] { HostQueue::wait(); });
}

void Queue::finish() {
    await_queue(*timeline_, [&] { HostQueue::finish(); });
}

} // namespace detail::fibers

// The caller has waited for the asynchronous queues. The work of the others has ended too.
void AccFibers::wait_for_device(int device) {
    auto& all = detail::fibers::simulator();
    std::lock_guard const lock(all.mutex);
    for (auto const* const timeline : all.timelines)
        if (timeline->device == device && timeline->is_default)
            all.host_has_waited(timeline->clock);
}

} // namespace suri
