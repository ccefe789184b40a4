// What the analysed program shares with suri-simd: a file that both map, and a socket on which they take turns.
#pragma once

#include <cstddef>
#include <cstdint>

namespace suri_simd {

/// Holds the descriptors of the file and of the socket.
inline constexpr char const* channel_variable = "_SURI_SIMD_CHANNEL";

inline constexpr std::size_t largest_page = 1 << 16;
inline constexpr std::size_t chunk_words = 1 << 15;
inline constexpr std::size_t longest_record = 1 << 12;

/// The start of the file. A `Counter` for each block follows on the next page.
struct Channel {
    std::uint64_t threads; ///< that have run the program's own code
    std::uint64_t used;
    std::uint64_t trace[chunk_words + longest_record];
};

struct Counter {
    std::uint64_t count;
    std::uint64_t due; ///< the count at which the block starts a sample
};

constexpr std::size_t in_whole_pages(std::size_t bytes) {
    return (bytes / largest_page + 1) * largest_page;
}

inline constexpr std::size_t channel_bytes = in_whole_pages(sizeof(Channel));

constexpr std::size_t counter_bytes(std::size_t blocks) {
    return in_whole_pages(blocks * sizeof(Counter));
}

/// The program sends this, and waits for an `Answer`.
enum class Request : char { chunk_is_full, thread_has_stalled };
enum class Answer : char { go_on, stop };

} // namespace suri_simd
