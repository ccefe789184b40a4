// Each allocation is a separate memory mapping that ends in a guard page, so that an overrun faults.
#include "memory.hpp"

#include <suri/backends/cpu/faults.hpp>
#include <suri/backends/cpu/shared_arena.hpp>
#include <suri/core/process_wide.hpp>

#include <suri/backends/fibers.hpp>

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <map>
#include <mutex>

#include <sys/mman.h>
#include <unistd.h>

namespace suri {
namespace detail::fibers {

struct SURI_PROCESS_WIDE Mappings {
    struct Mapping {
        std::byte* start;
        std::size_t length; ///< It does not include the guard page.
        backend::MemoryRequest request;
        std::string label;

        void protect(bool open) const {
            if (request.place == Place::device)
                mprotect(start, length, open ? PROT_READ | PROT_WRITE : PROT_NONE);
        }
    };

    /// Returns the allocation that contains the address, or null. A pointer just past an array's end counts as inside.
    std::pair<std::byte const* const, Mapping> const* find(void const* address) const {
        auto const after = by_data.upper_bound(static_cast<std::byte const*>(address));
        if (after == by_data.begin())
            return nullptr;
        auto const& entry = *std::prev(after);
        return address <= entry.first + entry.second.request.bytes ? &entry : nullptr;
    }

    std::mutex mutex;
    std::map<std::byte const*, Mapping> by_data;
    Index bytes = 0;
    int accesses = 0;
};

namespace {

std::size_t page_bytes() {
    return static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
}

/// A signal handler cannot throw, so this aborts. A debugger then shows the access on the stack.
void report_host_access(void* /*owner*/, void const* address) {
    auto& mappings = process_wide<Mappings>();
    std::unique_lock lock(mappings.mutex);
    auto const* const entry = mappings.find(address);
    if (entry == nullptr)
        return;
    auto const& [data, mapping] = *entry;
    std::fprintf(
        stderr,
        "suri: host code touched device memory, outside any kernel: byte %td of the buffer \"%s\" (%lld bytes) "
        "on fibers device %d; copy it to the host, or allocate it as Place::managed\n",
        static_cast<std::byte const*>(address) - data, mapping.label.c_str(),
        static_cast<long long>(mapping.request.bytes), mapping.request.device);
    lock.unlock();
    std::abort();
}

} // namespace

DeviceAccess::DeviceAccess() {
    auto& mappings = process_wide<Mappings>();
    std::lock_guard const lock(mappings.mutex);
    if (mappings.accesses++ == 0)
        for (auto const& [data, mapping] : mappings.by_data)
            mapping.protect(true);
}

DeviceAccess::~DeviceAccess() {
    auto& mappings = process_wide<Mappings>();
    std::lock_guard const lock(mappings.mutex);
    if (--mappings.accesses == 0)
        for (auto const& [data, mapping] : mappings.by_data)
            mapping.protect(false);
}

} // namespace detail::fibers

void* AccFibers::allocate(backend::MemoryRequest const& request) {
    using namespace detail::fibers;
    detail::cpu::watch_faults(&report_host_access);
    auto& mappings = detail::process_wide<Mappings>();
    std::lock_guard const lock(mappings.mutex);
    if (request.bytes > properties(request.device).memory_bytes - mappings.bytes)
        return nullptr;

    auto const bytes = static_cast<std::size_t>(detail::round_up(request.bytes, allocation_alignment));
    std::size_t const length = ceil_div(bytes, page_bytes()) * page_bytes();
    void* const start = mmap(nullptr, length + page_bytes(), PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (start == MAP_FAILED)
        return nullptr;
    if (mprotect(start, length, PROT_READ | PROT_WRITE) != 0) {
        munmap(start, length + page_bytes());
        return nullptr;
    }
    // Every launch changes the protection of every page, which is faster with fewer and larger pages.
    madvise(start, length, MADV_HUGEPAGE);
    std::memset(start, detail::cpu::poison, length);

    Mappings::Mapping const mapping{static_cast<std::byte*>(start),
                                    length,
                                    {request.device, request.bytes, request.place},
                                    std::string(request.label)};
    mapping.protect(mappings.accesses > 0);
    std::byte* const data = mapping.start + length - bytes;
    mappings.by_data.emplace(data, mapping);
    mappings.bytes += request.bytes;
    return data;
}

void AccFibers::deallocate(void* data, backend::MemoryRequest const& request) noexcept {
    using namespace detail::fibers;
    auto& mappings = detail::process_wide<Mappings>();
    std::lock_guard const lock(mappings.mutex);
    auto const entry = mappings.by_data.extract(static_cast<std::byte*>(data));
    munmap(entry.mapped().start, entry.mapped().length + page_bytes());
    mappings.bytes -= request.bytes;
}

bool AccFibers::reaches(void const* data) {
    auto& mappings = detail::process_wide<detail::fibers::Mappings>();
    std::lock_guard const lock(mappings.mutex);
    return mappings.find(data) != nullptr;
}

} // namespace suri
