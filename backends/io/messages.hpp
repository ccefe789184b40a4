// How suri::io reports what is not the fault of one file.
#pragma once

#include <suri/core/error.hpp>

#include <cstdio>
#include <new>

namespace suri::detail {

/// Writes one line to standard error, about something that the user should know but that does not stop the run.
inline void warn(Pieces message) {
    std::fprintf(stderr, "suri: %s\n", join(message).c_str());
}

/// Returns what `work` does. If the host's memory runs out meanwhile, the error names `what` has grown.
decltype(auto) needing_memory(Pieces what, auto const& work) {
    try {
        return work();
    } catch (std::bad_alloc const&) {
        fail({"the host has no memory left for ", join(what)});
    }
}

} // namespace suri::detail
