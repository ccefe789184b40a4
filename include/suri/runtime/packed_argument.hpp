// Some arguments of `launch` travel to the device in another form than the one that the kernel receives. Such a form
// derives from `Packed`, and has these members:
//
//   Type                   what the kernel receives
//   is_restricted          whether `restricted` is ever anything but null
//   restricted()           a pointer through which alone the kernel reaches some memory, or null
//   unpack(restricted)     the kernel's argument, made with that pointer
#pragma once

#include <suri/runtime/kernel_traits.hpp>

namespace suri::detail {

struct Packed {};

template <class Parameter>
concept IsPacked = std::is_base_of_v<Packed, Parameter>;

template <class Parameter>
concept IsRestricted = IsPacked<Parameter> && Parameter::is_restricted;

template <class Parameter>
SURI_FN decltype(auto) unpack(Parameter const& parameter, [[maybe_unused]] void* restricted) {
    if constexpr (IsPacked<Parameter>)
        return parameter.unpack(restricted);
    else
        return parameter;
}

template <class Parameter>
SURI_FN void* restricted_pointer([[maybe_unused]] Parameter const& parameter) {
    if constexpr (IsPacked<Parameter>)
        return parameter.restricted();
    else
        return nullptr;
}

template <class Parameter>
struct UnpackedType : std::type_identity<Parameter> {};

template <IsPacked Parameter>
struct UnpackedType<Parameter> : std::type_identity<typename Parameter::Type> {};

template <class Parameter>
using Unpacked = typename UnpackedType<Parameter>::type;

template <class Kernel>
struct BoundsOf {};

template <HasLaunchBounds Kernel>
struct BoundsOf<Kernel> {
    static constexpr LaunchBounds launch_bounds = Kernel::launch_bounds;
};

template <class>
struct VoidFor : std::type_identity<void> {};

/// Unpacks the arguments, and calls the kernel.
template <class Kernel, class... Parameters>
struct Unpacking : BoundsOf<Kernel> {
    static constexpr bool has_restricted = (IsRestricted<Parameters> || ...);

    explicit Unpacking(Kernel const& given) : kernel(given) {}

    template <class A>
    SURI_FN void operator()(A const& acc, Parameters const&... parameters) const {
        if constexpr (has_restricted)
            call(acc, parameters..., detail::restricted_pointer(parameters)...);
        else
            kernel(acc, static_cast<Unpacked<Parameters> const&>(detail::unpack(parameters, nullptr))...);
    }

    // g++ and clang honour `__restrict` only on parameters, and only for the code that has been inlined into their
    // function by then. So this function must not be inlined early by force.
    template <class A>
    SURI_HOST_DEVICE void call(A const& acc, Parameters const&... parameters,
                               typename VoidFor<Parameters>::type* __restrict... pointers) const {
        kernel(acc, static_cast<Unpacked<Parameters> const&>(detail::unpack(parameters, pointers))...);
    }

    Kernel kernel;
};

template <class Kernel>
concept HasRestricted = requires { requires Kernel::has_restricted; };

/// This is the kernel that the backend launches.
template <class Kernel, class... Parameters>
using Entry = std::conditional_t<(IsPacked<Parameters> || ...), Unpacking<Kernel, Parameters...>, Kernel>;

} // namespace suri::detail
