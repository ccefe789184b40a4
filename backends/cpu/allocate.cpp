#include <suri/backends/cpu/host.hpp>

#include <atomic>
#include <cstdlib>

#include <sys/mman.h>

namespace suri::detail::cpu {
namespace {

constexpr std::size_t huge_page = std::size_t{2} << 20U;

constexpr std::size_t small_page = std::size_t{4} << 10U;

bool wants_huge_pages(Index bytes) {
    return static_cast<std::size_t>(bytes) >= huge_page;
}

/// Returns the size of the page at whose start an array's memory begins, or else the least alignment.
std::size_t page_for(Index bytes) {
    if (wants_huge_pages(bytes))
        return huge_page;
    return static_cast<std::size_t>(bytes) >= 4 * small_page ? small_page
                                                             : static_cast<std::size_t>(allocation_alignment);
}

/// If all arrays began at the start of a page, they would compete for the same cache sets, and loads from one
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
    std::size_t const stagger = next_stagger() % page_for(bytes);
    std::size_t const size = static_cast<std::size_t>(bytes) + stagger;
    void* start = nullptr;
    if (posix_memalign(&start, page_for(bytes), size) != 0)
        return nullptr;
#ifdef MADV_HUGEPAGE
    if (wants_huge_pages(bytes))
        // This is only advice. If Linux refuses, the memory is merely slower.
        madvise(start, size, MADV_HUGEPAGE);
#endif
    return static_cast<std::byte*>(start) + stagger;
}

void deallocate(void* data, Index bytes) noexcept {
    std::size_t const stagger = reinterpret_cast<std::uintptr_t>(data) % page_for(bytes);
    std::free(static_cast<std::byte*>(data) - stagger);
}

} // namespace suri::detail::cpu
