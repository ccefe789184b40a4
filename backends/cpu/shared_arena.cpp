#include <suri/backends/cpu/shared_arena.hpp>

#include <suri/kernel/memory.hpp>

#include <cstring>
#include <new>

namespace suri::detail::cpu {

void* SharedArena::find(void const* key, Index bytes, Index alignment) {
    for (auto const& variable : variables_)
        if (variable.key == key)
            return variable.data.get();

    used_ += bytes;
    auto const& call = context_.call;
    if (used_ > max_static_shared_bytes)
        fail({"its shared variables take ", used_, " bytes, but a GPU allows ", max_static_shared_bytes,
              "; move the largest to dynamic_shared"});
    if (used_ + call.division.shared_bytes > call.checks->max_shared_bytes)
        fail({"its shared variables take ", used_, " bytes beside ", call.division.shared_bytes,
              " of dynamic shared memory, but this device allows ", call.checks->max_shared_bytes,
              " in all; use smaller tiles"});
    std::align_val_t const aligned{static_cast<std::size_t>(alignment)};
    variables_.push_back({key, bytes, {operator new(static_cast<std::size_t>(bytes), aligned), [aligned](void* data) {
                                           operator delete(data, aligned);
                                       }}});
    return std::memset(variables_.back().data.get(), poison, static_cast<std::size_t>(bytes));
}

void SharedArena::start_block() {
    for (auto const& variable : variables_)
        std::memset(variable.data.get(), poison, static_cast<std::size_t>(variable.bytes));
    if (Index const bytes = context_.call.division.shared_bytes; bytes > 0)
        std::memset(context_.dynamic_shared.data(), poison, static_cast<std::size_t>(bytes));
}

} // namespace suri::detail::cpu
