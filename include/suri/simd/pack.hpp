// The SIMD vector type, with its arithmetic, loads and stores.
#pragma once

#include <suri/simd/instructions.hpp>
#include <suri/simd/mask.hpp>

namespace suri {

/// Holds `W` numbers that are computed on at once. A plain number converts to a pack that has the number in every lane,
/// in the pack's precision.
template <Number T, int W = native_width<T>>
    requires(W >= 1 && (W & (W - 1)) == 0 && sizeof(T) <= 8)
class Pack {
    using Instructions = detail::Instructions<T, W>;

public:
    using Element = T;
    using Lanes = detail::Register<T, W>;
    static constexpr int width = W;

    Pack() = default;
    SURI_FN explicit Pack(Lanes lanes) : lanes_(lanes) {}

    template <Number U>
        requires(Real<T> || Integer<U>)
    SURI_FN Pack(U value) : lanes_(Instructions::broadcast(static_cast<T>(value))) {}

    /// Converts each lane as `static_cast` does.
    template <Number U>
    SURI_FN explicit Pack(Pack<U, W> other) {
        if constexpr (!SURI_GPU_COMPILER && detail::in_vector_register<T, W> && detail::in_vector_register<U, W>) {
#if !SURI_GPU_COMPILER
            lanes_ = detail::convert<T, U, W>(other.lanes());
#endif
        } else {
            for (int lane = 0; lane < W; ++lane)
                lanes_[lane] = static_cast<T>(other[lane]);
        }
    }

    /// Returns the pack 0, 1, 2, ...
    SURI_FN static Pack iota() {
        Pack result;
        for (int lane = 0; lane < W; ++lane)
            result.lanes_[lane] = static_cast<T>(lane);
        return result;
    }

    /// Reads `W` numbers, at any alignment.
    SURI_FN static Pack load(T const* from) { return Pack(Instructions::load(from)); }

    /// Reads only `count` numbers, from 1 to `W`. The other lanes repeat the first number, so they raise no further
    /// floating-point exception.
    SURI_FN static Pack load(T const* from, int count) { return Pack(Instructions::load_first(from, count)); }

    SURI_FN void store(T* to) const { Instructions::store(to, lanes_); }

    /// Writes lane `i` to `to[i]` for `first <= i < last`, and touches nothing else. Both bounds lie in [0, W].
    SURI_FN void store(T* to, int first, int last) const { Instructions::store_between(to, lanes_, first, last); }

    SURI_FN Lanes lanes() const { return lanes_; }
    SURI_FN T operator[](int lane) const { return lanes_[lane]; }

    SURI_FN friend Pack operator-(Pack a) { return Pack(-a.lanes_); }
    SURI_FN friend Pack operator+(Pack a, Pack b) { return Pack(a.lanes_ + b.lanes_); }
    SURI_FN friend Pack operator-(Pack a, Pack b) { return Pack(a.lanes_ - b.lanes_); }
    SURI_FN friend Pack operator*(Pack a, Pack b) { return Pack(a.lanes_ * b.lanes_); }
    SURI_FN friend Pack operator/(Pack a, Pack b) { return Pack(a.lanes_ / b.lanes_); }
    SURI_FN Pack& operator+=(Pack other) { return *this = *this + other; }
    SURI_FN Pack& operator-=(Pack other) { return *this = *this - other; }
    SURI_FN Pack& operator*=(Pack other) { return *this = *this * other; }
    SURI_FN Pack& operator/=(Pack other) { return *this = *this / other; }

    SURI_FN friend Mask<T, W> operator<(Pack a, Pack b) { return Mask<T, W>(a.lanes_ < b.lanes_); }
    SURI_FN friend Mask<T, W> operator<=(Pack a, Pack b) { return Mask<T, W>(a.lanes_ <= b.lanes_); }
    SURI_FN friend Mask<T, W> operator>(Pack a, Pack b) { return b < a; }
    SURI_FN friend Mask<T, W> operator>=(Pack a, Pack b) { return b <= a; }
    SURI_FN friend Mask<T, W> operator==(Pack a, Pack b) { return Mask<T, W>(a.lanes_ == b.lanes_); }
    SURI_FN friend Mask<T, W> operator!=(Pack a, Pack b) { return Mask<T, W>(a.lanes_ != b.lanes_); }

    SURI_FN friend Pack select(Mask<T, W> mask, Pack yes, Pack no) {
        return Pack(Instructions::blend(mask.lanes(), yes.lanes_, no.lanes_));
    }

    /// These behave as `std::min` and `std::max` do: where a lane of either pack is NaN, the result is the lane of `a`.
    SURI_FN friend Pack min(Pack a, Pack b) { return select(b < a, b, a); }
    SURI_FN friend Pack max(Pack a, Pack b) { return select(a < b, b, a); }

    /// Returns `a * b + c`, rounded once where the target has a fused instruction, and twice elsewhere.
    SURI_FN friend Pack mul_add(Pack a, Pack b, Pack c) {
        return Pack(Instructions::mul_add(a.lanes_, b.lanes_, c.lanes_));
    }

private:
    Lanes lanes_{};
};

/// Returns the sum of the lanes, added from the first to the last.
template <Number T, int W>
SURI_FN T sum(Pack<T, W> a) {
    T result = a[0];
    for (int lane = 1; lane < W; ++lane)
        result += a[lane];
    return result;
}

namespace detail {

template <Real T, int W>
SURI_FN Pack<T, W> rounded_product(Pack<T, W> a, Pack<T, W> b) {
    return Pack<T, W>(Instructions<T, W>::rounded_product(a.lanes(), b.lanes()));
}

/// Bypasses the caches with a non-temporal store, at an address that is aligned to the pack. `finish_streaming` must
/// follow the last such store.
template <Real T, int W>
SURI_FN void stream(T* to, Pack<T, W> value) {
    Instructions<T, W>::stream(to, value.lanes());
}

} // namespace detail
} // namespace suri
