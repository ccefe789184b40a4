#pragma once

#include <suri/backends/cpu/backend.hpp>

namespace suri {
namespace detail {

struct CallingThread {
    static constexpr std::string_view name = "serial";
    static bool starts_at_once() { return true; }
    static int count() { return 1; }
    static void run(backend::Job const& job) { job.run(job.data, 0, job.count); }
};

} // namespace detail

/// Runs blocks one after another, on the calling thread.
struct AccSerial : backend::Cpu<detail::CallingThread> {};

} // namespace suri
