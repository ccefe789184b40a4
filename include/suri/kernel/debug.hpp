// These macros print and check conditions in kernels.
#pragma once

#include <suri/kernel/accelerator.hpp>

/// Prints as `printf` does. A GPU's output appears at the next `wait`, at the latest.
#if SURI_DEVICE_PASS
#define SURI_PRINTF(...) static_cast<void>(::printf(__VA_ARGS__))
#else
#define SURI_PRINTF(...) static_cast<void>(__builtin_printf(__VA_ARGS__))
#endif

/// If the condition is false, ends the launch with an error that names the condition, kernel, block and thread.
#define SURI_REQUIRE(acc, ...) ((__VA_ARGS__) ? void() : (acc).fail(#__VA_ARGS__, ::suri::Where(__FILE__, __LINE__)))

/// Works like `SURI_REQUIRE`, but if NDEBUG is defined, only a backend that checks evaluates the condition.
#ifdef NDEBUG
#define SURI_ASSERT(acc, ...) (std::remove_cvref_t<decltype(acc)>::checked ? SURI_REQUIRE(acc, __VA_ARGS__) : void())
#else
#define SURI_ASSERT(acc, ...) SURI_REQUIRE(acc, __VA_ARGS__)
#endif
