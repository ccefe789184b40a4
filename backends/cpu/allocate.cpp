#include <suri/backends/cpu/host.hpp>

#include <atomic>
#include <cstdlib>

#include <sys/mman.h>

namespace suri::detail::cpu {
namespace {

constexpr std::size_t huge_page = std::size_t{2} << 20U;

bool wants_huge_pages(Index bytes) {
    return static_cast<std::size_t>(bytes) >= 2 * huge_page;
}

/// If all arrays began at the start of a huge page, they would compete for the same cache sets, and loads from one
/// would wait for stores to another. So each array starts a little further into its page.
std::size_t next_stagger() {
    static std::atomic<std::size_t> count{0};
    return count++ % 32 * 25 * static_cast<std::size_t>(allocation_alignment);
}

} // namespace

void* allocate(Index bytes) {
    // Linux may grant more than it has, and kill the process when the pages are touched.
    if (bytes > host_properties().memory_bytes)
        return nullptr;
    bool const huge = wants_huge_pages(bytes);
    std::size_t const stagger = huge ? next_stagger() : 0;
    std::size_t const size = static_cast<std::size_t>(bytes) + stagger;
    void* start = nullptr;
    if (posix_memalign(&start, huge ? huge_page : static_cast<std::size_t>(allocation_alignment), size) != 0)
        return nullptr;
#ifdef MADV_HUGEPAGE
    if (huge)
        // This is only advice. If Linux refuses, the memory is merely slower.
        madvise(start, size, MADV_HUGEPAGE);
#endif
    return static_cast<std::byte*>(start) + stagger;
}

void deallocate(void* data, Index bytes) noexcept {
    std::size_t const stagger = wants_huge_pages(bytes) ? reinterpret_cast<std::uintptr_t>(data) % huge_page : 0;
    std::free(static_cast<std::byte*>(data) - stagger);
}

} // namespace suri::detail::cpu
