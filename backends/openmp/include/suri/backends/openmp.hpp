#pragma once

#include <suri/backends/cpu/backend.hpp>

namespace suri {
namespace detail {

struct OpenMpTeam {
    static constexpr std::string_view name = "openmp";
    static bool starts_at_once();
    static int count();
    static void run(backend::Job const& job);
};

} // namespace detail

/// Gives each OpenMP thread an equal, contiguous range of blocks.
struct AccOpenMp : backend::Cpu<detail::OpenMpTeam> {};

} // namespace suri
