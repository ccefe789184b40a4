// The last step towards a GPU's fused kernel: its text, and the argument that it takes. No text from a user goes into
// it.
#pragma once

#include "../source.hpp"
#include "layout.hpp"

#include <functional>

namespace suri::detail::jit {

inline constexpr char const* fused_kernel_name = "fused_steps";

/// The loops of inner and side rounds are unrolled this many times. Three planes of a value then pass through their
/// registers without being moved.
inline constexpr int unrolled_rounds = 3;

/// The argument begins with this header. The text declares the same members.
struct PassHeader {
    using Place = Vec<3, int>;

    Place lo; ///< The launch writes this box.
    Place hi;
    Place reach_lo; ///< It may load these points.
    Place reach_hi;
    Place inner_lo; ///< An inner round keeps to these points.
    Place inner_hi;
    Place origin;
    Place blocks;
    Place first_block;
    int length; ///< A block writes this many planes.
    Index step;
    double const* scalars;
};

/// The weights of a stage of sources or receivers lie in the device's memory in this form, sorted by `key`. An array of
/// indices says where the weights of each plane begin.
struct PointWeight {
    Index key; ///< This is the point's `key_of`.
    Index site;
    double factor;
};

inline Index key_of(Vec<3> const& point, int dimensions) {
    return point[0] + (dimensions == 3 ? point[1] << 32 : 0);
}

struct PointTable {
    Shared<Allocation> weights;
    Shared<Allocation> plane_starts;
};

/// Holds what a launch knows beyond the plan.
struct PassLaunch {
    FrozenValues const& frozen;
    std::map<int, PointTable> const& points; ///< The key is the number of the stage.
};

struct PassSource {
    std::string text;
    /// These give the eight bytes of each member that follows the header.
    std::vector<std::function<std::uint64_t(PassLaunch const&)>> members;
};

/// This text follows those of the stencils. It ends inside the struct of arguments.
extern char const* const fused_prelude;

PassSource write_pass(PassLayout const& layout);

/// The text of one stencil, which goes into a namespace. It defines `Arguments` and the function `compute`. That takes
/// the arguments, the point, a number for each of the stage's reads, and then for each output a reference to its
/// result. An evolved output adds its current and previous values, and a reference to its carry.
struct StageSource {
    std::string text;
    std::map<std::string, KernelArgument> members; ///< These follow the `CallHeader` in `Arguments`.
};

StageSource write_stage(PassStage const& stage);

} // namespace suri::detail::jit
