// These macros hide the differences between compilers, and between the host and device passes of a GPU compiler.
#pragma once

#include <suri/core/name_clashes.hpp>
#include <suri/core/version.h>

// nvcc declares the device's maths and printf by itself.
#ifdef __HIP__
#include <hip/hip_runtime.h>
#endif

#if defined(__CUDACC__) || defined(__HIP__)
#define SURI_GPU_COMPILER 1
/// Marks an inline function that both the host and kernels may call, and leaves inlining to the compiler.
// `inline` comes first: with clang as its host compiler, nvcc drops a leading attribute from a function with `auto`
// parameters, and then silently leaves calls to it out of kernels.
#define SURI_HOST_DEVICE inline __attribute__((host, device))
#else
#define SURI_GPU_COMPILER 0
#define SURI_HOST_DEVICE inline
#endif

/// Names the backend for which this compiler builds kernels.
#if defined(__HIP__)
#define SURI_GPU_BACKEND "hip"
#elif defined(__CUDACC__)
#define SURI_GPU_BACKEND "cuda"
#endif

#if defined(__CUDA_ARCH__) || defined(__HIP_DEVICE_COMPILE__)
#define SURI_DEVICE_PASS 1
#else
#define SURI_DEVICE_PASS 0
#endif

/// Wraps a statement that only the host ever runs, inside a function that kernels may call too. Without it, nvcc would
/// reject the statement's calls of host functions.
#ifdef __CUDA_ARCH__
#define SURI_ON_HOST(...) __builtin_unreachable()
#else
#define SURI_ON_HOST(...) __VA_ARGS__
#endif

/// Makes HIP's compiler finish computing a number here. It would otherwise move the arithmetic into a later branch that
/// uses the number, and keep all the loads for it in registers until then.
#ifdef __HIP_DEVICE_COMPILE__
#define SURI_DETAIL_COMPUTE_HERE(number) asm volatile("" : : "v"(number))
#else
#define SURI_DETAIL_COMPUTE_HERE(number) static_cast<void>(0)
#endif

/// Marks a deduction guide as usable in kernels. clang would otherwise treat it as a host function.
#ifdef __HIP__
#define SURI_GUIDE __attribute__((host, device))
#else
#define SURI_GUIDE
#endif

// Debug builds do not force inlining, so that a debugger shows every call.
#ifdef __OPTIMIZE__
#define SURI_ALWAYS_INLINE __attribute__((always_inline))
#else
#define SURI_ALWAYS_INLINE
#endif

/// Marks a kernel, a stencil or anything that they call. It is always inlined, so it must not be recursive.
#define SURI_FN SURI_HOST_DEVICE SURI_ALWAYS_INLINE
