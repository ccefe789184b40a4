#pragma once

#include <suri/memory/buffer.hpp>

namespace suri {
namespace detail {

template <class Array, bool ReadOnly>
struct NoAlias {
    Array array;
};

template <class Given, class Target>
struct PackedNoAlias : Packed {
    using Type = Target;
    static constexpr bool is_restricted = true;

    SURI_FN void* restricted() const { return const_cast<void*>(static_cast<void const*>(view.data())); }

    SURI_FN Target unpack(void* pointer) const {
        return {static_cast<typename Target::Element*>(pointer), view.extents(), view.pitches()};
    }

    Given view;
};

template <class Array, bool ReadOnly>
struct KernelArgument<NoAlias<Array, ReadOnly>> {
    template <class Acc, class Idx>
    static auto pass(LaunchSite<Acc, Idx> site, NoAlias<Array, ReadOnly> const& given) {
        using Element = std::conditional_t<ReadOnly, typename Array::Element const, typename Array::Element>;
        using Target = KernelView<LaunchSite<Acc, Idx>::checked, Element, Array::rank, Idx>;
        return PackedNoAlias<KernelParameter<Acc, Idx, Array>, Target>{{},
                                                                       KernelArgument<Array>::pass(site, given.array)};
    }
};

} // namespace detail

/// As an argument of `launch`, this gives the kernel a view that is like a `__restrict__` pointer. It promises that an
/// element which one thread writes is touched only by that thread, and only through this view.
template <Bitwise T, int N, Backend Acc, Place P>
detail::NoAlias<Buffer<T, N, Acc, P>, false> no_alias(Buffer<T, N, Acc, P> const& buffer) {
    return {buffer};
}

template <Bitwise T, int N>
detail::NoAlias<View<T, N>, false> no_alias(View<T, N> const& view) {
    return {view};
}

/// As an argument of `launch`, this gives the kernel a view of `const` elements, and promises that nothing writes them
/// while the kernel runs.
template <Bitwise T, int N, Backend Acc, Place P>
detail::NoAlias<Buffer<T, N, Acc, P>, true> read_only(Buffer<T, N, Acc, P> const& buffer) {
    return {buffer};
}

template <Bitwise T, int N>
detail::NoAlias<View<T, N>, true> read_only(View<T, N> const& view) {
    return {view};
}

} // namespace suri
