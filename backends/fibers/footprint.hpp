// A footprint says which bytes of device, pinned or managed memory an operation is known to have read and written.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace suri::detail::fibers {

struct Operation;

std::size_t page_bytes();

/// Holds one bit for each byte of a page.
class ByteSet {
public:
    /// Returns the bytes in which two pages differ.
    static ByteSet differences(std::byte const* before, std::byte const* after);

    /// These act on the bytes from `first` to `last - 1`.
    void insert(std::size_t first, std::size_t last);
    void erase(std::size_t first, std::size_t last);

    bool empty() const { return words_.empty(); }
    bool contains(std::size_t byte) const { return !empty() && (words_[byte / 64] >> byte % 64 & 1U) != 0; }
    bool includes(ByteSet const& other) const;
    std::optional<std::size_t> first_in_common(ByteSet const& other) const;

private:
    std::vector<std::uint64_t> words_; ///< It stays empty until a byte is inserted.
};

/// Describes what one operation has done to one page. Both sets may lack bytes.
struct PageUse {
    /// Returns a byte that one of the two uses has written, and that the other has touched.
    std::optional<std::size_t> conflict_with(PageUse const& other) const;

    /// Returns the operation's name, with the block and thread if they are known for this byte.
    std::string culprit(std::size_t byte) const;

    std::shared_ptr<Operation> operation;
    /// For a copy, this holds the bytes that it has read. For a kernel, it holds the first byte that it has touched.
    ByteSet touched{};
    /// For a kernel, this holds the bytes whose values have changed.
    ByteSet written{};
    std::string first_thread{};
    /// This is false if the host was running while the page was open, so that `written` may hold the host's own writes.
    bool is_certain = true;
};

} // namespace suri::detail::fibers
