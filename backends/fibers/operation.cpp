#include "operation.hpp"

#include "simulator.hpp"
#include <suri/backends/cpu/sanitizers.hpp>
#include <suri/core/error.hpp>

namespace suri::detail::fibers {

bool can_watch() {
    return !cpu::under_tsan();
}

void Operation::judge(HostAccess const& access, Mapping const& mapping, PageUse const& use) {
    auto const byte = reinterpret_cast<std::uintptr_t>(access.address) % page_bytes();
    if (!use.written.contains(byte) && !(access.writes && use.touched.contains(byte)))
        return;
    auto const& operation = *use.operation;
    auto& timeline = *operation.timeline;
    // A default queue is blocking here, so the results are right, and a program that never runs on a GPU may rely on
    // that. A host task before the operation may have waited for the host's access.
    timeline.report(
        timeline.is_default || operation.after.follows_task || !use.is_certain, "host " + operation.name,
        join({use.culprit(byte), use.written.contains(byte) ? " writes " : " reads ", mapping.describe(access.address),
              ", and the host has touched that ", mapping.place == Place::pinned ? "pinned" : "managed",
              " memory before waiting; call wait(queue) first", timeline.hint()}));
}

void submit_operation(std::shared_ptr<Operation> const& operation) {
    auto& all = simulator();
    append(operation);
    if (operation->timeline->kind == QueueKind::blocking || !can_watch())
        return;
    for (auto const& argument : operation->arguments) {
        if (auto const mapping = argument.mapping.lock(); !mapping->is_on_device()) {
            if (all.pending.empty() || all.pending.back() != operation)
                all.pending.push_back(operation);
            all.watch_host(*mapping);
        }
    }
}

} // namespace suri::detail::fibers
