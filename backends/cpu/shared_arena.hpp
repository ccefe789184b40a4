#pragma once

#include <suri/backends/cpu/kernel_call.hpp>
#include <suri/kernel/view.hpp>

#include <memory>
#include <vector>

namespace suri::detail::cpu {

/// Holds a block's shared memory on a backend that checks. It enforces a GPU's limits, and at the start of each block
/// fills the memory with contents that the seed sets.
class SharedArena {
public:
    explicit SharedArena(KernelCall const& call);

    void start_block(Index block);

    /// Returns the variable for this key.
    void* find(void const* key, Index bytes, Index alignment);
    View<std::byte> dynamic() const;
    bool contains(void const* address) const;

private:
    struct Variable {
        void const* key;
        Index bytes;
        std::shared_ptr<void> data; ///< Each variable is allocated separately, so that ASan sees an overrun.
    };

    void* add(void const* key, Index bytes, Index alignment);
    void scramble(Variable const& variable);

    KernelCall const* call_;
    std::vector<Variable> variables_; ///< The first is the dynamic shared memory.
    Index used_ = 0;
    std::uint64_t random_ = 0;
};

} // namespace suri::detail::cpu
