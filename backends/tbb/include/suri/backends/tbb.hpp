#pragma once

#include <suri/backends/cpu/backend.hpp>

namespace suri {
namespace detail {

struct TbbArena {
    static constexpr std::string_view name = "tbb";
    static int count();
    static void run(backend::Job const& job);
};

} // namespace detail

/// Runs blocks in the calling thread's TBB arena, whose idle threads steal them.
struct AccTbb : backend::Cpu<detail::TbbArena> {};

} // namespace suri
