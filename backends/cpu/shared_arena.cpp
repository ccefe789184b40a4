#include "shared_arena.hpp"

#include "mix.hpp"
#include <suri/backends/cpu/aligned_bytes.hpp>
#include <suri/kernel/memory.hpp>

#include <algorithm>
#include <cstring>

namespace suri::detail::cpu {

SharedArena::SharedArena(KernelCall const& call) : call_(&call) {
    add(nullptr, call.division.shared_bytes, dynamic_shared_alignment);
}

void SharedArena::start_block(Index block) {
    random_ = mix(mix(0, call_->checker->seed), static_cast<std::uint64_t>(block));
    for (auto const& variable : variables_)
        scramble(variable);
}

void* SharedArena::find(void const* key, Index bytes, Index alignment) {
    for (auto const& variable : variables_)
        if (variable.key == key)
            return variable.data.get();

    used_ += bytes;
    if (used_ > max_static_shared_bytes)
        fail({"its shared variables take ", used_, " bytes, but a GPU allows ", max_static_shared_bytes,
              "; move the largest to dynamic_shared"});
    if (used_ + call_->division.shared_bytes > call_->checker->max_shared_bytes)
        fail({"its shared variables take ", used_, " bytes beside ", call_->division.shared_bytes,
              " of dynamic shared memory, but this device allows ", call_->checker->max_shared_bytes,
              " in all; use smaller tiles"});
    void* const data = add(key, bytes, alignment);
    scramble(variables_.back());
    return data;
}

View<std::byte> SharedArena::dynamic() const {
    return {static_cast<std::byte*>(variables_[0].data.get()), variables_[0].bytes};
}

bool SharedArena::contains(void const* address) const {
    return std::ranges::any_of(variables_, [&](Variable const& variable) {
        return reinterpret_cast<std::uintptr_t>(address) - reinterpret_cast<std::uintptr_t>(variable.data.get()) <
               static_cast<std::uintptr_t>(variable.bytes);
    });
}

void* SharedArena::add(void const* key, Index bytes, Index alignment) {
    variables_.push_back(
        {key, bytes, aligned_bytes(static_cast<std::size_t>(bytes), static_cast<std::size_t>(alignment))});
    return variables_.back().data.get();
}

// The default seed sets all bits, which reads as NaN and so shows in most results. But a comparison ignores a NaN. So
// the other seeds give finite numbers of either sign, with a magnitude of at least 2 as a `float` and as a `double`.
void SharedArena::scramble(Variable const& variable) {
    auto* const data = static_cast<std::byte*>(variable.data.get());
    auto const bytes = static_cast<std::size_t>(variable.bytes);
    if (call_->checker->seed == 1) {
        std::memset(data, 0xff, bytes);
        return;
    }
    for (std::size_t at = 0; at < bytes; at += sizeof random_) {
        random_ = mix(random_, at);
        std::uint64_t const word = (random_ & 0x8fffffff'8fffffff) | 0x40000000'40000000;
        std::memcpy(data + at, &word, lesser(sizeof word, bytes - at));
    }
}

} // namespace suri::detail::cpu
