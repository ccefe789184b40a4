#pragma once

#include <suri/kernel/memory.hpp>

namespace suri {
namespace detail {

/// A GPU's compiler gives each source file a separate variable for a constant, and the linker may take a kernel from
/// any of those files. So each file that declares the constant adds its variable to a list, and the host sets them all.
struct ConstantCopy {
    ConstantCopy(ConstantCopy const*& list, std::string_view its_backend, void const* its_symbol) noexcept
        : backend(its_backend), symbol(its_symbol), next(std::exchange(list, this)) {}

    std::string_view backend;
    void const* symbol;
    ConstantCopy const* next;
};

// The list is hidden from other shared libraries, because each of them may have its own copy of the vendor's runtime.
#ifdef __NVCC__
#pragma nv_diagnostic push
#pragma nv_diag_suppress 1407 // It warns that a name in an unnamed namespace is hidden already.
#endif
template <class Name>
__attribute__((visibility("hidden"))) inline ConstantCopy const* constant_copies = nullptr;
#ifdef __NVCC__
#pragma nv_diagnostic pop
#endif

#if SURI_GPU_COMPILER
// clang lets the host set a variable with internal linkage only if the variable is declared `static` and a host
// function names it. Otherwise clang assumes that the variable is always zero.
template <class T, class Name>
static __attribute__((constant)) backend::Storage<T> constant_variable;

template <class T, class Name>
static void const* constant_symbol() noexcept {
    return &constant_variable<T, Name>;
}

template <class T, class Name>
static ConstantCopy const constant_copy(constant_copies<Name>, SURI_GPU_BACKEND, constant_symbol<T, Name>());
#endif

} // namespace detail

/// Derive from this to name a value in constant memory, as in `struct Weights : Constant<float[5], Weights> {};`.
template <Bitwise T, class Name>
    requires(sizeof(T) <= 65536)
struct Constant { // NOLINT(bugprone-crtp-constructor-accessibility): no object is ever made
    using Type = T;

#if SURI_GPU_COMPILER
private:
    using Listed = std::integral_constant<detail::ConstantCopy const*, &detail::constant_copy<T, Name>>;
#endif
};

template <class Name>
concept ConstantName = std::derived_from<Name, Constant<typename Name::Type, Name>>;

/// Returns the value that `set_constant<Name>` last gave this device.
template <ConstantName Name, Accelerator A>
SURI_FN typename Name::Type const& constant(A const& acc) {
    return acc.template constant<Name>();
}

} // namespace suri
