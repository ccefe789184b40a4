// Printing and assertions in kernels.
#pragma once

#include <suri/kernel/accelerator.hpp>

/// As `printf`. A GPU's output appears by the next `wait`.
#if SURI_DEVICE_PASS
#define SURI_PRINTF(...) static_cast<void>(::printf(__VA_ARGS__))
#else
#define SURI_PRINTF(...) static_cast<void>(__builtin_printf(__VA_ARGS__))
#endif

/// Unless the condition holds, ends the launch with an error that names it, the kernel, the block and the thread.
#define SURI_REQUIRE(acc, ...) ((__VA_ARGS__) ? void() : (acc).fail(#__VA_ARGS__, ::suri::Where(__FILE__, __LINE__)))

/// As `SURI_REQUIRE`, but with NDEBUG only a backend that checks evaluates it.
#ifdef NDEBUG
#define SURI_ASSERT(acc, ...) (std::remove_cvref_t<decltype(acc)>::checked ? SURI_REQUIRE(acc, __VA_ARGS__) : void())
#else
#define SURI_ASSERT(acc, ...) SURI_REQUIRE(acc, __VA_ARGS__)
#endif
