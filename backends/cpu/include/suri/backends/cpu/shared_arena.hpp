#pragma once

#include <suri/backends/cpu/block.hpp>

#include <memory>
#include <vector>

namespace suri::detail::cpu {

/// All bits set: a NaN as a float, and -1 as an integer.
inline constexpr int poison = 0xff;

/// A block's shared variables on a backend that checks: within a GPU's limits, and poisoned for each block.
class SharedArena {
public:
    explicit SharedArena(Context const& context) : context_(context) {}

    void* find(void const* key, Index bytes, Index alignment);
    void start_block();

private:
    struct Variable {
        void const* key;
        Index bytes;
        std::shared_ptr<void> data; ///< an allocation of its own, so that ASan sees an overrun
    };

    Context const& context_;
    std::vector<Variable> variables_;
    Index used_ = 0;
};

} // namespace suri::detail::cpu
