#include "mapping.hpp"

#include <suri/backends/cpu/sanitizers.hpp>
#include <suri/core/error.hpp>

#include <cstring>

#include <sys/mman.h>

namespace suri::detail::fibers {
namespace {

std::byte pattern_at(std::byte const* address, std::uint64_t pattern) {
    return static_cast<std::byte>(pattern >> reinterpret_cast<std::uintptr_t>(address) % 8 * 8);
}

void write_canary(Canary const& canary) {
    for (std::byte& byte : canary.bytes)
        byte = pattern_at(&byte, canary.pattern);
}

} // namespace

SURI_NO_SANITIZE std::byte const* Canary::damage() const {
    for (std::byte const *at = bytes.data(), *const end = at + bytes.size(); at < end; ++at) {
        std::uint64_t word = ~pattern;
        if (reinterpret_cast<std::uintptr_t>(at) % 8 == 0 && end - at >= 8)
            __builtin_memcpy(&word, at, 8);
        if (word == pattern)
            at += 7;
        else if (*at != pattern_at(at, pattern))
            return at;
    }
    return nullptr;
}

std::shared_ptr<Mapping> Mapping::allocate(backend::MemoryRequest const& request) {
    auto const size = static_cast<std::size_t>(round_up(request.bytes, allocation_alignment));
    std::size_t const length = ceil_div(size, page_bytes()) * page_bytes();
    void* const start = mmap(nullptr, length + 2 * page_bytes(), PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (start == MAP_FAILED)
        return nullptr;
    std::span const pages(static_cast<std::byte*>(start) + page_bytes(), length);
    auto mapping = std::make_shared<Mapping>(pages.data() + length - size, request);
    mapping->pages = pages;
    if (!mapping->protect(PROT_READ | PROT_WRITE))
        return nullptr;
    // Every launch changes the protection of every page, which is faster with fewer and larger pages.
    madvise(pages.data(), length, MADV_HUGEPAGE);
    // These bits read as NaN in a floating-point number, and as -1 in an integer.
    std::memset(pages.data(), 0xff, length);
    return mapping;
}

Mapping::Mapping(void* foreign, backend::MemoryRequest const& request)
    : data(static_cast<std::byte*>(foreign)), capacity(request.bytes), bytes(request.bytes), device(request.device),
      place(request.place), label(request.label) {}

Mapping::~Mapping() {
    if (!is_own())
        return;
    remove_canaries();
    munmap(pages.data() - page_bytes(), pages.size() + 2 * page_bytes());
}

std::size_t Mapping::page_of(void const* address) const {
    return static_cast<std::size_t>(static_cast<std::byte const*>(address) - pages.data()) / page_bytes();
}

bool Mapping::protect(int protection, std::size_t first, std::size_t last) const {
    return mprotect(page_start(first), (lesser(last, page_count()) - first) * page_bytes(), protection) == 0;
}

void Mapping::set_canaries() {
    handed_out = 0;
    protect(PROT_READ | PROT_WRITE);
    remove_canaries();
    auto const before = static_cast<std::size_t>(lesser(data - pages.data(), allocation_alignment));
    auto const after =
        static_cast<std::size_t>(lesser(pages.data() + pages.size() - (data + bytes), allocation_alignment));
    // The pattern is a signalling NaN. A read of it shows in the results, and any arithmetic changes its bits. Each
    // buffer has its own, so that a copy from one canary to another shows too.
    std::uint64_t const word = 0xffa500c3 | (reinterpret_cast<std::uintptr_t>(data) / page_bytes() % 251 + 1) << 8U;
    std::uint64_t const pattern = (element_bytes % 8 == 0 ? 0xfff5a5c3 : word) << 32U | word;
    canaries[0] = {{data - before, before}, pattern};
    canaries[1] = {{data + bytes, after}, pattern};
    for (auto const& canary : canaries) {
        write_canary(canary);
        // ASan then stops at the very line of an overrun, and at a read too.
        if (cpu::under_asan())
            __asan_poison_memory_region(canary.bytes.data(), canary.bytes.size());
    }
}

void Mapping::remove_canaries() {
    for (auto& canary : canaries) {
        if (cpu::under_asan())
            __asan_unpoison_memory_region(canary.bytes.data(), canary.bytes.size());
        canary = {};
    }
}

std::string Mapping::find_overrun() {
    std::string message;
    for (auto const& canary : canaries) {
        if (auto const* const damage = cpu::under_asan() ? nullptr : canary.damage()) {
            Index const within = ((damage - data) % element_bytes + element_bytes) % element_bytes;
            message = join({"wrote outside a buffer, at ", describe(damage - within),
                            "; check the index against the buffer's size"});
            write_canary(canary);
        }
    }
    return message;
}

std::string Mapping::describe(void const* address) const {
    return join({"byte ", Index{static_cast<std::byte const*>(address) - data}, " of ",
                 label.empty() ? "a buffer without a label" : join({"the buffer \"", label, "\""}), " (", bytes,
                 " bytes)"});
}

} // namespace suri::detail::fibers
