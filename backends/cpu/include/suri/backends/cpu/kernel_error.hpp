// These functions build the messages that say where in a launch something failed.
#pragma once

#include <suri/backends/cpu/kernel_call.hpp>

namespace suri::detail::cpu {

inline std::string text_of(Where where) {
    std::string_view const path = where.file;
    return join({path.substr(path.rfind('/') + 1), ":", where.line});
}

inline std::string thread_name(KernelCall const& call, int thread) {
    return join({"thread ", AnyVec(unflatten(thread, call.division.threads), call.rank)});
}

inline std::string caller_name(KernelCall const& call, Caller caller) {
    return join({"block ", AnyVec(unflatten(caller.block, call.division.blocks), call.rank), ", ",
                 thread_name(call, caller.thread)});
}

/// This error names the kernel, block and thread that failed.
struct KernelError : Error {
    KernelError(KernelCall const& call, Caller caller, std::string_view what)
        : Error(join({"kernel \"", call.label, "\", ", caller_name(call, caller), ": ", what})) {}
};

} // namespace suri::detail::cpu
