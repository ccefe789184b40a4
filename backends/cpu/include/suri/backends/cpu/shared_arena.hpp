#pragma once

#include <suri/backends/cpu/block.hpp>

#include <memory>
#include <vector>

namespace suri::detail::cpu {

/// Unwritten memory is filled with this byte. It reads as NaN in a floating-point number, and as -1 in an integer.
inline constexpr int poison = 0xff;

/// Holds a block's shared variables on a backend that checks. It enforces a GPU's limits, and poisons the variables at
/// the start of each block.
class SharedArena {
public:
    explicit SharedArena(BlockContext const& context) : context_(context) {}

    void* find(void const* key, Index bytes, Index alignment);
    void start_block();

private:
    struct Variable {
        void const* key;
        Index bytes;
        std::shared_ptr<void> data; ///< Each variable is allocated separately, so that ASan sees an overrun.
    };

    BlockContext const& context_;
    std::vector<Variable> variables_;
    Index used_ = 0;
};

} // namespace suri::detail::cpu
