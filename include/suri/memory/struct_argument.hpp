// A struct of buffers can be an argument of `launch`. Its buffers travel as views, and the kernel gets a struct of the
// same type again, whose buffers own nothing.
#pragma once

#include <suri/core/visit_members.hpp>
#include <suri/memory/buffer.hpp>

#include <array>

namespace suri::detail {

/// This admits a struct that has buffers among its members, or would have to in order to be an argument.
template <class T>
concept StructOfBuffers = std::is_class_v<T> && std::is_aggregate_v<T> && !Bitwise<T>;

template <class T>
inline constexpr bool is_std_array = false;

template <class T, std::size_t Size>
inline constexpr bool is_std_array<std::array<T, Size>> = true;

/// A class that only inherits its members specialises this with its base.
template <class Struct>
struct MembersFrom : std::type_identity<Struct> {};

/// Returns `visit(members...)`.
#ifdef __NVCC__
#pragma nv_exec_check_disable
#endif
template <class Struct, class Visit>
SURI_FN auto with_all_members(Struct& given, Visit const& visit) {
    constexpr std::size_t count = count_default_members<typename MembersFrom<std::remove_const_t<Struct>>::type>();
    static_assert(count >= 1 && count <= max_members, "a struct of buffers needs 1 to 24 members, all with default "
                                                      "constructors; group more in structs or std::array");
    return visit_members<count>(given, visit);
}

/// Holds a `T` in a form that can be copied byte by byte. `set` makes it on the host, and `get` restores it in a
/// kernel.
template <class T>
struct PackedValue {
    static_assert(
        Bitwise<T>,
        "the members of a struct of buffers must be buffers, trivially copyable, or structs or arrays of those");

    template <class Site>
    void set(Site site, T const& given) {
        if constexpr (std::is_pointer_v<T>)
            value = KernelArgument<T>::pass(site, given);
        else
            value = given;
    }

    SURI_FN void get(T& to) const { to = value; }

    T value;
};

template <class T, int N, class Acc, Place P>
struct PackedValue<Buffer<T, N, Acc, P>> {
    template <class Site>
    void set(Site site, Buffer<T, N, Acc, P> const& buffer) {
        view = KernelArgument<Buffer<T, N, Acc, P>>::pass(site, buffer);
    }

    SURI_FN void get(Buffer<T, N, Acc, P>& to) const { BufferAccess::view(to) = view; }

    View<T, N> view;
};

template <class T, std::size_t Size>
struct PackedArray {
    template <class Site, class Given>
    void set(Site site, Given const& given) {
        for (std::size_t i = 0; i < Size; ++i)
            elements[i].set(site, given[i]);
    }

    template <class To>
    SURI_FN void get(To& to) const {
        for (std::size_t i = 0; i < Size; ++i)
            elements[i].get(to[i]);
    }

    PackedValue<T> elements[Size];
};

template <class T, std::size_t Size>
struct PackedValue<T[Size]> : PackedArray<T, Size> {};

template <class T, std::size_t Size>
    requires(!Bitwise<T>)
struct PackedValue<std::array<T, Size>> : PackedArray<T, Size> {};

template <std::size_t Number, class T>
struct PackedMember {
    PackedValue<T> packed;
};

template <class Numbers, class... Members>
struct PackedMembers;

template <std::size_t... Number, class... Members>
struct PackedMembers<std::index_sequence<Number...>, Members...> : PackedMember<Number, Members>... {
    template <class Site>
    void set_all(Site site, Members const&... members) {
        (PackedMember<Number, Members>::packed.set(site, members), ...);
    }

    SURI_FN void operator()(Members&... members) const { (PackedMember<Number, Members>::packed.get(members), ...); }
};

struct MakePackedMembers {
    template <class... Members>
    SURI_FN auto operator()(Members&...) const {
        return static_cast<PackedMembers<std::index_sequence_for<Members...>, Members...>*>(nullptr);
    }
};

template <StructOfBuffers T>
    requires(!is_std_array<T>)
struct PackedValue<T> {
    template <class Site>
    void set(Site site, T const& given) {
        with_all_members(given, [&](auto const&... each) { members.set_all(site, each...); });
    }

    SURI_FN void get(T& to) const { with_all_members(to, members); }

    std::remove_pointer_t<decltype(with_all_members(std::declval<T&>(), MakePackedMembers{}))> members;
};

template <class Struct>
struct PackedStruct : Packed {
    using Type = Struct;
    static constexpr bool is_restricted = false;

    SURI_FN void* restricted() const { return nullptr; }

    SURI_FN Struct unpack(void* /*restricted*/) const {
        Struct made{};
        packed.get(made);
        return made;
    }

    PackedValue<Struct> packed{};
};

} // namespace suri::detail

// `PackedValue` has checked each member.
template <class Struct>
inline constexpr bool suri::enable_bitwise<suri::detail::PackedStruct<Struct>> = true;

namespace suri::detail {

template <StructOfBuffers Struct>
struct KernelArgument<Struct> {
    template <class Site>
    static PackedStruct<Struct> pass(Site site, Struct const& given) {
        PackedStruct<Struct> made;
        made.packed.set(site, given);
        return made;
    }
};

} // namespace suri::detail
