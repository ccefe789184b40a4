// A kernel can describe itself with optional members, which this header reads.
#pragma once

#include <suri/core/error.hpp>

namespace suri {

/// As a kernel's `static constexpr LaunchBounds launch_bounds`, this tells a GPU's compiler how many registers it may
/// use.
struct LaunchBounds {
    /// Every backend refuses larger blocks.
    int max_threads = 0;
    /// This many blocks should fit on a multiprocessor together. With 0, the compiler weighs registers against blocks
    /// by itself.
    int min_blocks = 1;
};

namespace detail {

template <class Kernel>
struct KernelIndex : std::type_identity<Index> {};

template <class Kernel>
    requires std::signed_integral<typename Kernel::Index>
struct KernelIndex<Kernel> : std::type_identity<typename Kernel::Index> {};

template <class Kernel>
concept HasLaunchBounds = requires { Kernel::launch_bounds; };

template <class Kernel>
constexpr Index thread_bound() {
    if constexpr (HasLaunchBounds<Kernel>) {
        static_assert(Kernel::launch_bounds.max_threads >= 1 && Kernel::launch_bounds.max_threads <= 1024 &&
                          Kernel::launch_bounds.min_blocks >= 0,
                      "launch_bounds needs max_threads from 1 to 1024, and min_blocks of 0 or more");
        return Kernel::launch_bounds.max_threads;
    } else {
        return INT64_MAX;
    }
}

/// Returns the kernel's static `label`, or else the name of its type.
template <class Kernel>
std::string_view label_of() {
    if constexpr (requires {
                      requires std::is_pointer_v<decltype(&Kernel::label)>;
                      std::string_view(Kernel::label);
                  }) {
        return Kernel::label;
    } else {
        static auto const name = short_name(type_name<Kernel>());
        return name;
    }
}

} // namespace detail
} // namespace suri
