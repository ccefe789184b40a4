#pragma once

#include <cstddef>
#include <vector>

namespace suri::detail::cpu {

/// Describes a fiber's stack. Below it lies a guard region as large as a thread's whole stack, so that no frame can
/// step over the guard.
struct Stack {
    static constexpr std::size_t guard_bytes = std::size_t{8} << 20U;

    bool guards(void const* address) const { return address < bottom && address >= bottom - guard_bytes; }

    std::byte* bottom = nullptr;
    std::size_t bytes = 0;
};

/// Borrows `count` stacks from the process's pool, because making a stack costs as much as hundreds of switches. Linux
/// limits a process's memory mappings, so if too many stacks are on loan, the constructor waits until some come back.
class BorrowedStacks {
public:
    /// With `waits` false, it does not wait. The caller must then have asked `are_available`.
    BorrowedStacks(std::size_t count, bool waits);
    BorrowedStacks(BorrowedStacks const&) = delete;
    BorrowedStacks& operator=(BorrowedStacks const&) = delete;
    ~BorrowedStacks();

    static bool are_available(int count);

    /// Returns a stack that has not been handed out yet. Throws if there is no memory for it.
    Stack take();

private:
    std::size_t count_;
    std::size_t taken_ = 0;
    std::vector<Stack> stacks_;
};

/// Returns the size of a fiber's stack, which SURI_FIBER_STACK_KIB can set.
std::size_t stack_bytes();

} // namespace suri::detail::cpu
