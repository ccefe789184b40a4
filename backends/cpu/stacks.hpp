#pragma once

#include <cstddef>
#include <vector>

namespace suri::detail::cpu {

/// A fiber's stack. Below it lies a guard as large as a thread's whole stack, so that no frame steps over it.
struct Stack {
    static constexpr std::size_t guard_bytes = std::size_t{8} << 20U;

    bool guards(void const* address) const { return address < bottom && address >= bottom - guard_bytes; }

    std::byte* bottom = nullptr;
    std::size_t bytes = 0;
};

/// Stacks on loan from the process's pool, since a new one costs as much as hundreds of switches.
/// Linux limits a process's mappings, so when very many are out, this waits until some come back.
class Stacks {
public:
    explicit Stacks(std::size_t count);
    Stacks(Stacks const&) = delete;
    Stacks& operator=(Stacks const&) = delete;
    ~Stacks();

    /// The next one that has not been handed out. Throws if there is no memory for it.
    Stack take();

private:
    std::size_t count_;
    std::size_t taken_ = 0;
    std::vector<Stack> stacks_;
};

/// What SURI_FIBER_STACK_KIB asks for.
std::size_t stack_bytes();

} // namespace suri::detail::cpu
