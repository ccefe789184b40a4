#pragma once

#include <suri/core/macros.hpp>

#include <utility>

namespace suri::detail {

/// Counts an object's owners, in a thread-safe way.
class Counted {
public:
    Counted() = default;
    Counted(Counted const&) = delete;
    Counted& operator=(Counted const&) = delete;
    virtual ~Counted();

    /// `retain` and `release` accept null. The last `release` deletes the object.
    static void retain(Counted* counted) noexcept;
    static void release(Counted* counted) noexcept;

private:
    long owners_ = 1;
};

/// Shares the ownership of a `T`, for all of Suri's handles. It replaces `std::shared_ptr`, whose header pulls in the
/// stream library and would by itself exceed the budget for compile time. As with `std::shared_ptr`, only the file that
/// makes a `T` needs the definition of `T`.
template <class T>
class Shared {
public:
    Shared() = default;

    template <class... Args>
    explicit Shared(std::in_place_t, Args&&... args) {
        struct ControlBlock final : Counted {
            explicit ControlBlock(Args&&... parts) : value{std::forward<Args>(parts)...} {}
            T value;
        };
        auto* const block = new ControlBlock(std::forward<Args>(args)...);
        counted_ = block;
        value_ = &block->value;
    }

    // There is no move constructor, so a handle that was moved from stays usable.
    // A kernel may copy and destroy null handles, in the buffers of a struct.
    SURI_HOST_DEVICE Shared(Shared const& other) noexcept : counted_(other.counted_), value_(other.value_) {
#if !SURI_DEVICE_PASS
        if (counted_ != nullptr)
            Counted::retain(counted_);
#endif
    }

    template <class Derived>
    Shared(Shared<Derived> const& other) noexcept : counted_(other.counted_), value_(other.value_) {
        Counted::retain(counted_);
    }

    SURI_HOST_DEVICE Shared& operator=(Shared other) noexcept {
        std::swap(counted_, other.counted_);
        std::swap(value_, other.value_);
        return *this;
    }

    SURI_HOST_DEVICE ~Shared() {
#if !SURI_DEVICE_PASS
        if (counted_ != nullptr)
            Counted::release(counted_);
#endif
    }

    T& operator*() const { return *value_; }
    T* operator->() const { return value_; }
    SURI_HOST_DEVICE explicit operator bool() const { return value_ != nullptr; }
    bool operator==(Shared const& other) const { return value_ == other.value_; }

private:
    template <class>
    friend class Shared;

    Counted* counted_ = nullptr;
    T* value_ = nullptr;
};

} // namespace suri::detail
