// Device memory is protected while no operation runs. Pinned and managed memory is protected where an operation uses it
// that the host has not waited for.
#include "simulator.hpp"

#include <suri/backends/cpu/faults.hpp>

#include <suri/backends/fibers.hpp>

#include <cstdio>
#include <cstdlib>

#include <sys/mman.h>

namespace suri {
namespace detail::fibers {
namespace {

/// A fault does not say whether its access writes. So the first fault at an address makes the page readable, and only a
/// write faults again.
bool is_second_fault(void const* address) {
    thread_local std::pair<void const*, std::uint64_t> last;
    std::pair const present(address, simulator().protected_at);
    return std::exchange(last, present) == present;
}

void admit_host(Mapping& mapping, void const* address) {
    Operation::HostAccess const access{address, is_second_fault(address)};
    std::size_t const page = mapping.page_of(address);
    if (!in_host_task()) {
        if (auto const uses = mapping.uses.find(page); uses != mapping.uses.end())
            for (auto const& use : uses->second)
                if (use.operation->awaited == UINT64_MAX)
                    Operation::judge(access, mapping, use);
        for (auto const& operation : simulator().pending)
            // The access may be the very work that another backend's event stands for.
            if (operation->host_accesses.size() < 1024 && !operation->after.follows_foreign_event)
                operation->host_accesses.push_back(access);
    }
    if (!mapping.protect(access.writes ? PROT_READ | PROT_WRITE : PROT_READ, page, page + 1))
        mapping.protect(PROT_READ | PROT_WRITE);
}

bool resolve_fault(void const* address) {
    std::unique_lock lock(simulator().mutex);
    auto const mapping = simulator().find_near(address);
    if (!mapping || !mapping->is_in_pages(address))
        return false;
    if (auto* const execution = Execution::of_this_thread()) {
        execution->open_page(mapping, address);
    } else if (!mapping->is_on_device()) {
        admit_host(*mapping, address);
    } else {
        // A signal handler cannot throw, so this aborts. A debugger then shows the access on the stack.
        // The message is built without allocating, which TSan would report in a signal handler.
        std::fprintf(
            stderr,
            "suri: host code touched device memory, outside any kernel: byte %td of the buffer \"%s\" (%lld bytes) "
            "on fibers device %d; copy it to the host, or allocate it as Place::managed\n",
            static_cast<std::byte const*>(address) - mapping->data, mapping->label.c_str(),
            static_cast<long long>(mapping->bytes), mapping->device);
        lock.unlock();
        std::abort();
    }
    return true;
}

} // namespace

bool& in_host_task() {
    thread_local bool inside = false;
    return inside;
}

void watch_memory() {
    cpu::watch_faults(&resolve_fault);
}

std::shared_ptr<Mapping> Simulator::find(void const* address) const {
    auto const after = mappings.upper_bound(static_cast<std::byte const*>(address));
    return after != mappings.begin() && std::prev(after)->second->contains(address) ? std::prev(after)->second
                                                                                    : nullptr;
}

std::shared_ptr<Mapping> Simulator::find_near(void const* address) const {
    auto const at = reinterpret_cast<std::uintptr_t>(address);
    auto const is_near = [&](Mapping const& mapping) {
        return mapping.is_own() && at - (reinterpret_cast<std::uintptr_t>(mapping.pages.data()) - page_bytes()) <
                                       mapping.pages.size() + 2 * page_bytes();
    };
    auto const after = mappings.upper_bound(static_cast<std::byte const*>(address));
    if (after != mappings.end() && is_near(*after->second))
        return after->second;
    return after != mappings.begin() && is_near(*std::prev(after)->second) ? std::prev(after)->second : nullptr;
}

void Simulator::watch_host(Mapping& mapping) {
    // Linux allows a process only so many runs of pages with different protections.
    constexpr int most_runs = 1024;
    watch_memory();
    protected_at = next_tick();
    std::vector<int> protections(mapping.page_count(), PROT_READ | PROT_WRITE);
    for (auto const& [page, uses] : mapping.uses)
        for (auto const& use : uses)
            if (use.operation->awaited == UINT64_MAX)
                protections[page] &= !use.written.empty() ? PROT_NONE : !use.touched.empty() ? PROT_READ : ~0;
    for (auto const& operation : pending)
        for (auto const& argument : operation->arguments)
            if (argument.mapping.lock().get() == &mapping)
                for (std::size_t page = argument.first_page; page < argument.last_page; ++page)
                    protections[page] &= argument.is_only_read ? PROT_READ : PROT_NONE;
    mapping.is_watched = false;
    int runs = 0;
    for (std::size_t first = 0, last = 0; first < protections.size(); first = last) {
        if (++runs == most_runs) {
            mapping.protect(PROT_READ | PROT_WRITE, first);
            break;
        }
        while (last < protections.size() && protections[last] == protections[first])
            ++last;
        mapping.protect(protections[first], first, last);
        mapping.is_watched = mapping.is_watched || protections[first] != (PROT_READ | PROT_WRITE);
    }
}

void Simulator::host_has_waited(VectorClock const& clock) {
    mark_awaited(clock);
    for (auto const& [data, mapping] : mappings)
        if (mapping->is_watched)
            watch_host(*mapping);
}

void Simulator::hurry() {
    hurried = next_tick();
    changed.notify_all();
}

} // namespace detail::fibers

void* AccFibers::allocate(backend::MemoryRequest const& request) {
    detail::fibers::watch_memory();
    auto& all = detail::fibers::simulator();
    std::lock_guard const lock(all.mutex);
    auto const mapping = request.bytes <= properties(request.device).memory_bytes - all.allocated_bytes
                             ? detail::fibers::Mapping::allocate(request)
                             : nullptr;
    if (!mapping)
        return nullptr;
    if (mapping->is_on_device() && all.running.empty())
        mapping->protect(PROT_NONE);
    all.mappings.emplace(mapping->data, mapping);
    all.allocated_bytes += request.bytes;
    return mapping->data;
}

void AccFibers::deallocate(void* data, backend::MemoryRequest const& request) noexcept {
    auto& all = detail::fibers::simulator();
    std::lock_guard const lock(all.mutex);
    // An operation that is running with this memory keeps it mapped until its end.
    if (auto const mapping = all.mappings.extract(static_cast<std::byte*>(data)).mapped(); mapping.use_count() > 1)
        mapping->protect(PROT_READ | PROT_WRITE);
    all.allocated_bytes -= request.bytes;
}

void AccFibers::hand_out(void* data, backend::MemoryRequest const& request, Index element_bytes) {
    auto& all = detail::fibers::simulator();
    std::lock_guard const lock(all.mutex);
    auto& mapping = *all.find(data);
    mapping.label = request.label;
    mapping.bytes = request.bytes;
    mapping.element_bytes = element_bytes;
    mapping.uses.clear();
    // Queued work may still use memory from the pool as the buffer that it was before.
    if (!std::exchange(mapping.is_new, false)) {
        mapping.handed_out = detail::fibers::next_tick();
        return mapping.remove_canaries();
    }
    mapping.set_canaries();
    if (mapping.is_on_device() && all.running.empty())
        mapping.protect(PROT_NONE);
}

bool AccFibers::reaches(void const* data) {
    std::lock_guard const lock(detail::fibers::simulator().mutex);
    return detail::fibers::simulator().find(data) != nullptr;
}

Index AccFibers::free_memory(int device) {
    std::lock_guard const lock(detail::fibers::simulator().mutex);
    return properties(device).memory_bytes - detail::fibers::simulator().allocated_bytes;
}

void* AccFibers::register_host(void* data, backend::MemoryRequest const& request) {
    auto& all = detail::fibers::simulator();
    std::lock_guard const lock(all.mutex);
    auto const* const first = static_cast<std::byte const*>(data);
    auto const after = all.mappings.lower_bound(first + request.bytes);
    if (after != all.mappings.begin() && std::prev(after)->first + std::prev(after)->second->capacity > first)
        detail::fail(
            {"register_host: some of the memory is registered already, or belongs to a buffer; use that buffer"});
    all.mappings.emplace(first, std::make_shared<detail::fibers::Mapping>(data, request));
    return data;
}

void AccFibers::unregister_host(void* data, backend::MemoryRequest const& /*request*/) noexcept {
    std::lock_guard const lock(detail::fibers::simulator().mutex);
    detail::fibers::simulator().mappings.erase(static_cast<std::byte*>(data));
}

} // namespace suri
