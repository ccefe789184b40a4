// What the code generator needs in order to turn a functor into machine code for a backend, as plain data.
#pragma once

#include <suri/grid/grid_state.hpp>
#include <suri/runtime/work_div.hpp>

namespace suri::detail {

/// Describes how the calling file's compiled-in stencils compute. Generated code does the same, and so gives the same
/// bits.
struct Arithmetic {
    bool in_float;
    bool invariant_in_float;
    bool has_fma;
    int lanes; ///< A GPU has 1.
};

/// Loads and launches generated kernels on a GPU-shaped backend.
struct Launcher {
    /// The first two are null if the backend's kernels are host code. It then runs a host build of the same text.
    std::string (*architecture)(GridState const&) = nullptr;
    void const* (*load)(GridState const&, std::string const& image, std::string const& name,
                        Index shared_bytes) = nullptr;
    void (*launch)(GridState const&, std::string_view label, void const* kernel, WorkDiv<3> const&,
                   void* arguments) = nullptr;
};

struct TracedCode {
    void (*trace)() = nullptr; ///< This calls the functor with symbols.
    Arithmetic arithmetic{};
    Launcher launcher{};
};

/// A GPU fuses the steps of stencils with at most this many reads for each point. Larger ones leave no registers for
/// it.
inline constexpr int most_fused_reads = 48;

} // namespace suri::detail
