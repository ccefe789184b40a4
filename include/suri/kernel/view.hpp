#pragma once

#include <suri/core/box.hpp>
#include <suri/kernel/view_iterator.hpp>

namespace suri {

/// A view treats memory as an array of `N` axes. It owns nothing and checks nothing. Kernels receive buffers as views.
template <Bitwise T, int N = 1, std::signed_integral Idx = Index>
    requires(N >= 1 && N <= 4)
class View {
public:
    using Element = T;
    static constexpr int rank = N;

    View() = default;

    /// Views elements that have no gaps between their rows.
    SURI_FN constexpr View(T* data, Vec<N, Idx> const& extents) : data_(data), extents_(extents) {
        for (int axis = 1; axis < N; ++axis)
            pitches_[axis] = pitches_[axis - 1] * extents[axis - 1];
    }

    /// Neighbours along an axis lie `pitches[axis]` elements apart. The first pitch must be 1.
    SURI_FN constexpr View(T* data, Vec<N, Idx> const& extents, Vec<N, Idx> const& pitches)
        : data_(data), extents_(extents), pitches_(pitches) {}

    /// Any view converts to a read-only one.
    template <class U, class J>
        requires(std::same_as<U const, T> || std::same_as<U, T>) && (sizeof(J) <= sizeof(Idx))
    SURI_FN constexpr View(View<U, N, J> const& other) : View(other.data(), other.extents(), other.pitches()) {}

    SURI_FN constexpr T* data() const { return data_; }
    SURI_FN constexpr Vec<N, Idx> extents() const { return extents_; }
    SURI_FN constexpr Vec<N, Idx> pitches() const { return pitches_; }
    SURI_FN constexpr Idx size() const { return product(extents_); }

    /// The iterators visit all elements, x fastest, and skip the gaps between rows. With one axis, they are pointers.
    SURI_FN constexpr auto begin() const {
        if constexpr (N == 1)
            return data_;
        else
            return detail::ViewIterator<View>(*this, 0);
    }

    SURI_FN constexpr auto end() const { return begin() + size(); }

    template <Integer J>
    SURI_FN constexpr T& operator[](Vec<N, J> const& position) const {
        std::common_type_t<Idx, J> offset = position[0];
        for (int axis = 1; axis < N; ++axis)
            offset += position[axis] * pitches_[axis];
        return data_[offset];
    }

    template <Integer J>
        requires(N == 1)
    SURI_FN constexpr T& operator[](J position) const {
        return data_[position];
    }

    template <Ordinal... Js>
        requires(sizeof...(Js) == N)
    SURI_FN constexpr T& operator()(Js... position) const {
        return (*this)[Vec<N, Idx>(static_cast<Idx>(position)...)];
    }

private:
    T* data_ = nullptr;
    Vec<N, Idx> extents_;
    Vec<N, Idx> pitches_ = Vec<N, Idx>::all(1);
};

/// Returns the part of `view` in `box`, which must lie inside the view. Positions in the result count from the box's
/// corner.
template <Bitwise T, int N, std::signed_integral Idx>
SURI_FN constexpr View<T, N, Idx> subview(View<T, N, Idx> const& view, std::type_identity_t<Box<N>> const& box) {
    return {box.empty() ? view.data() : &view[box.lo], Vec<N, Idx>(box.extents()), view.pitches()};
}

} // namespace suri

template <class T, int N, class Idx>
inline constexpr bool std::ranges::enable_borrowed_range<suri::View<T, N, Idx>> = true;
