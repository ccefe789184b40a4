// The result of comparing two packs.
#pragma once

#include <suri/simd/register.hpp>

namespace suri {

/// Holds one truth value for each lane of a `Pack<T, W>`. It does not convert to `bool`: use `select`, `any` or `all`.
template <Number T, int W = native_width<T>>
class Mask {
public:
    using Lanes = detail::Register<detail::MaskLane<T>, W>;
    static constexpr int width = W;

    Mask() = default;
    SURI_FN explicit Mask(Lanes lanes) : lanes_(lanes) {}

    SURI_FN Lanes lanes() const { return lanes_; }
    SURI_FN bool operator[](int lane) const { return lanes_[lane] != 0; }

    SURI_FN friend Mask operator&&(Mask a, Mask b) { return Mask(a.lanes_ & b.lanes_); }
    SURI_FN friend Mask operator||(Mask a, Mask b) { return Mask(a.lanes_ | b.lanes_); }
    SURI_FN friend Mask operator!(Mask a) { return Mask(a.lanes_ == Lanes{}); }

    SURI_FN friend bool any(Mask a) {
        bool result = false;
        for (int lane = 0; lane < W; ++lane)
            result |= a[lane];
        return result;
    }

    SURI_FN friend bool all(Mask a) { return !any(!a); }

private:
    Lanes lanes_{};
};

} // namespace suri
