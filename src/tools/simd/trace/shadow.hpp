// Remembers, for the memory that a sample touches, which node each value came from.
#pragma once

#include "../analysis/graph.hpp"

#include <llvm/ADT/DenseMap.h>

#include <array>

namespace suri_simd {

class Shadow {
public:
    struct Cell {
        Node node = 0;
        std::uint32_t time = 0; ///< of the last access
    };

    /// A cell stands for this many bytes. A narrower value has a cell of its own, apart from all others.
    static constexpr std::uint64_t cell_bytes = 4;

    Shadow() { lines_.reserve(most_lines + slack); }

    static std::uint64_t cell_of(std::uint64_t address, std::uint64_t bytes) {
        return bytes < cell_bytes ? address | std::uint64_t{1} << 62 : address / cell_bytes;
    }

    Cell& operator[](std::uint64_t cell) {
        std::uint64_t const line = cell / line_cells;
        Recent& recent = recent_[line * 0x9e3779b97f4a7c15 >> 56];
        if (recent.line != line) [[unlikely]]
            recent = find(line);
        return lines_[recent.position][cell % line_cells];
    }

    bool is_full() const { return lines_.size() >= most_lines || has_overflowed_; }

    /// Says whether there is room for `bytes` more of the program's memory. If not, the shadow counts as full.
    bool can_take(std::uint64_t bytes) {
        has_overflowed_ = has_overflowed_ || lines_.size() + bytes / (line_cells * cell_bytes) > most_lines;
        return !has_overflowed_;
    }

    void clear() {
        positions_.clear();
        lines_.clear();
        recent_.fill({});
        has_overflowed_ = false;
    }

private:
    static constexpr std::uint64_t line_cells = 16;
    static constexpr std::size_t most_lines = 1 << 20;
    static constexpr std::size_t slack = 1 << 16;

    struct Recent {
        std::uint64_t line = ~std::uint64_t{0};
        std::uint32_t position = 0;
    };

    [[gnu::noinline]] Recent find(std::uint64_t line) {
        auto const [entry, is_new] = positions_.try_emplace(line, static_cast<std::uint32_t>(lines_.size()));
        if (is_new)
            lines_.emplace_back();
        return {line, entry->second};
    }

    llvm::DenseMap<std::uint64_t, std::uint32_t> positions_;
    Large<std::array<Cell, line_cells>> lines_;
    std::array<Recent, 256> recent_;
    bool has_overflowed_ = false;
};

} // namespace suri_simd
