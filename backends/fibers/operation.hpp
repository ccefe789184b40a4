#pragma once

#include "mapping.hpp"
#include "ordering.hpp"

#include <chrono>

namespace suri::detail::fibers {

/// An operation is a launch or a copy.
struct Operation {
    /// Names some pages of an allocation that the operation has been given.
    struct Argument {
        std::weak_ptr<Mapping> mapping;
        std::size_t first_page;
        std::size_t last_page;
        bool is_only_read;
    };

    /// Describes an access of the host to the pages of an argument, before the operation has ended.
    struct HostAccess {
        void const* address;
        bool writes;
    };

    /// Reports that the host has touched a byte that the use conflicts with, if it has.
    static void judge(HostAccess const& access, Mapping const& mapping, PageUse const& use);

    std::string name; ///< It is `kernel "Name"` or `a copy`.
    Shared<Timeline> timeline;
    std::vector<Argument> arguments{};
    std::vector<HostAccess> host_accesses{};

    VectorClock after{};
    std::uint64_t number = 0; ///< It counts the operations of the queue, from 1.
    // These are ticks.
    std::uint64_t submitted = 0;
    std::uint64_t started = 0;
    std::uint64_t awaited = UINT64_MAX;
    std::chrono::steady_clock::time_point submitted_at = std::chrono::steady_clock::now();
};

/// Puts the operation into the order of its queue, and protects its pinned and managed arguments from the host.
void submit_operation(std::shared_ptr<Operation> const& operation);

/// TSan must not be interrupted by faults. So under it, nothing is watched.
bool can_watch();

} // namespace suri::detail::fibers
