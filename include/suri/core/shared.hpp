#pragma once

#include <suri/core/macros.hpp>

#include <utility>

namespace suri::detail {

/// Thread-safe shared ownership of a `T`, behind every handle.
/// It stands in for `std::shared_ptr`, whose header pulls in the stream library and breaks the compile-time budget.
template <class T>
class Shared {
public:
    Shared() = default;

    template <class... Args>
    explicit Shared(std::in_place_t, Args&&... args) : block_(new Block{T{std::forward<Args>(args)...}}) {}

    Shared(Shared const& other) noexcept : block_(other.block_) {
        if (block_ != nullptr)
            __atomic_add_fetch(&block_->owners, 1, __ATOMIC_RELAXED);
    }

    // There is no move, so a handle that was moved from stays usable.
    Shared& operator=(Shared other) noexcept {
        std::swap(block_, other.block_);
        return *this;
    }

    ~Shared() { release(block_); }

    T& operator*() const { return block_->value; }
    T* operator->() const { return &block_->value; }
    explicit operator bool() const { return block_ != nullptr; }
    bool operator==(Shared const&) const = default;

private:
    struct Block {
        T value;
        long owners = 1;
    };

    SURI_COLD static void release(Block* block) noexcept {
        if (block != nullptr && __atomic_sub_fetch(&block->owners, 1, __ATOMIC_ACQ_REL) == 0)
            delete block;
    }

    Block* block_ = nullptr;
};

} // namespace suri::detail
