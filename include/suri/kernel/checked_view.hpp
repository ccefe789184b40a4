#pragma once

#include <suri/core/error.hpp>
#include <suri/kernel/view.hpp>

namespace suri {
namespace detail {

struct OutOfRange : Error {
    using Error::Error;

    void const* data = nullptr; ///< The view begins here.
};

[[noreturn]] void fail_out_of_range(void const* data, AnyVec const& position, AnyVec const& extents);

/// On a backend that checks, a kernel receives each view as one of these, which checks its bounds.
template <class T, int N, class Idx>
class CheckedView : public View<T, N, Idx> {
public:
    using View<T, N, Idx>::View;
    SURI_FN CheckedView(View<T, N, Idx> const& view) : View<T, N, Idx>(view) {}

    template <Integer J>
    SURI_FN T& operator[](Vec<N, J> const& position) const {
        if (!Box<N>{{}, this->extents()}.contains(Vec<N>(position)))
            SURI_ON_HOST(
                fail_out_of_range(static_cast<void const*>(this->data()), Vec<N>(position), Vec<N>(this->extents())));
        return View<T, N, Idx>::operator[](position);
    }

    template <Integer J>
        requires(N == 1)
    SURI_FN T& operator[](J position) const {
        return (*this)[Vec<1>(position)];
    }

    template <Ordinal... Js>
        requires(sizeof...(Js) == N)
    SURI_FN T& operator()(Js... position) const {
        return (*this)[Vec<N>(static_cast<Index>(position)...)];
    }
};

template <bool Checked, class T, int N, class Idx>
using KernelView = std::conditional_t<Checked, CheckedView<T, N, Idx>, View<T, N, Idx>>;

} // namespace detail

template <Bitwise T, int N, std::signed_integral Idx>
SURI_FN detail::CheckedView<T, N, Idx> subview(detail::CheckedView<T, N, Idx> const& view,
                                               std::type_identity_t<Box<N>> const& box) {
    if (!box.empty()) {
        static_cast<void>(view[box.lo]);
        static_cast<void>(view[box.hi - 1]);
    }
    return subview(static_cast<View<T, N, Idx> const&>(view), box);
}

} // namespace suri
