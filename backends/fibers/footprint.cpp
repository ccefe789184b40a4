#include "footprint.hpp"

#include "operation.hpp"
#include <suri/backends/cpu/sanitizers.hpp>

#include <bit>
#include <cstring>

#include <unistd.h>

namespace suri::detail::fibers {

std::size_t page_bytes() {
    static auto const bytes = static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
    return bytes;
}

// ASan must not check this, because the page may hold a canary.
SURI_NO_SANITIZE ByteSet ByteSet::differences(std::byte const* before, std::byte const* after) {
    ByteSet found;
    for (std::size_t first = 0, end = page_bytes(); first < end; first += 64) {
        std::uint64_t word = 0;
        for (std::size_t bit = 0; bit < 64; ++bit)
            word |= std::uint64_t{before[first + bit] != after[first + bit]} << bit;
        if (word != 0) {
            found.words_.resize(end / 64);
            found.words_[first / 64] = word;
        }
    }
    return found;
}

void ByteSet::insert(std::size_t first, std::size_t last) {
    words_.resize(page_bytes() / 64);
    while (first < last) {
        std::size_t const count = lesser(64 - first % 64, last - first);
        words_[first / 64] |= ~std::uint64_t{0} >> (64 - count) << first % 64;
        first += count;
    }
}

void ByteSet::erase(std::size_t first, std::size_t last) {
    for (; !empty() && first < last; ++first)
        words_[first / 64] &= ~(std::uint64_t{1} << first % 64);
}

bool ByteSet::includes(ByteSet const& other) const {
    for (std::size_t word = 0; word < other.words_.size(); ++word)
        if ((other.words_[word] & ~(empty() ? 0 : words_[word])) != 0)
            return false;
    return true;
}

std::optional<std::size_t> ByteSet::first_in_common(ByteSet const& other) const {
    for (std::size_t word = 0; word < lesser(words_.size(), other.words_.size()); ++word)
        if (std::uint64_t const both = words_[word] & other.words_[word]; both != 0)
            return word * 64 + static_cast<std::size_t>(std::countr_zero(both));
    return std::nullopt;
}

std::optional<std::size_t> PageUse::conflict_with(PageUse const& other) const {
    if (auto const byte = touched.first_in_common(other.written))
        return byte;
    if (auto const byte = written.first_in_common(other.touched))
        return byte;
    return written.first_in_common(other.written);
}

std::string PageUse::culprit(std::size_t byte) const {
    return first_thread.empty() || !touched.contains(byte) ? operation->name
                                                           : operation->name + ", " + first_thread + ",";
}

} // namespace suri::detail::fibers
