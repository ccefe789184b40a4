// An array with an element for each node of a sample.
#pragma once

#include <cstdlib>
#include <new>
#include <sys/mman.h>
#include <vector>

namespace suri_simd {

/// Asks for huge pages, since the faults on small ones would take a third of the first sample's time.
template <class T>
struct HugePages {
    using value_type = T;
    static constexpr std::size_t page = 2 << 20;

    HugePages() = default;

    template <class U>
    explicit HugePages(HugePages<U> /*other*/) {}

    static T* allocate(std::size_t count) {
        std::size_t const bytes = count * sizeof(T);
        void* const memory = bytes < page ? std::malloc(bytes) : std::aligned_alloc(page, (bytes / page + 1) * page);
        if (memory == nullptr)
            throw std::bad_alloc();
        if (bytes >= page)
            madvise(memory, bytes, MADV_HUGEPAGE);
        return static_cast<T*>(memory);
    }

    static void deallocate(T* memory, std::size_t /*count*/) { std::free(memory); }

    bool operator==(HugePages const&) const = default;
};

template <class T>
using Large = std::vector<T, HugePages<T>>;

} // namespace suri_simd
