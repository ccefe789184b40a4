#pragma once

#include "footprint.hpp"

#include <suri/runtime/backend.hpp>

#include <span>
#include <string>

namespace suri::detail::fibers {

/// A canary is a run of bytes just outside a buffer, which hold a pattern until something overruns the buffer.
struct Canary {
    /// Returns the first byte that has changed, or null.
    std::byte const* damage() const;

    std::span<std::byte> bytes;
    std::uint64_t pattern = 0;
};

/// Each allocation is a separate memory mapping between two guard pages. Its alignment leaves a gap before each guard,
/// which a canary watches.
class Mapping {
public:
    /// Returns null if there is no memory.
    static std::shared_ptr<Mapping> allocate(backend::MemoryRequest const& request);

    /// Describes memory of the host that has been registered. It is neither protected nor watched.
    Mapping(void* foreign, backend::MemoryRequest const& request);
    Mapping(Mapping const&) = delete;
    Mapping& operator=(Mapping const&) = delete;
    ~Mapping();

    bool is_own() const { return !pages.empty(); }
    bool is_on_device() const { return place == Place::device; }

    /// A pointer just past the end counts as inside.
    bool contains(void const* address) const { return address >= data && address <= data + capacity; }
    bool is_in_pages(void const* address) const {
        return address >= pages.data() && address < pages.data() + pages.size();
    }
    std::size_t page_count() const { return pages.size() / page_bytes(); }
    std::size_t page_of(void const* address) const;
    std::byte* page_start(std::size_t page) const { return pages.data() + page * page_bytes(); }

    /// Sets the protection of the pages from `first` to `last - 1`, or of all. Returns whether that worked.
    bool protect(int protection, std::size_t first = 0, std::size_t last = SIZE_MAX) const;

    /// Makes the memory writable, and writes the canaries for a buffer of `bytes`.
    void set_canaries();
    void remove_canaries();

    /// Returns a message that begins "wrote", if a canary has changed, and mends the canary. The memory must be
    /// writable.
    std::string find_overrun();

    /// Returns where the address lies, as in `byte 8 of the buffer "x" (40 bytes)`.
    std::string describe(void const* address) const;

    std::byte* data;
    Index capacity;
    Index bytes; ///< The buffer may be smaller than the memory that the pool has given it.
    Index element_bytes = 1;
    int device;
    Place place;
    std::string label;
    std::span<std::byte> pages;
    Canary canaries[2];
    /// This holds the recent uses of each page that has been watched.
    std::map<std::size_t, std::vector<PageUse>> uses;
    /// Unless it is 0, the canaries are due at the first operation that was submitted after this tick.
    std::uint64_t handed_out = 0;
    bool is_new = true;
    bool is_watched = false; ///< Some pages of pinned or managed memory are protected from the host.
};

} // namespace suri::detail::fibers
