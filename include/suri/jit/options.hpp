// The options with which users steer the code generator.
#pragma once

#include <suri/analysis/argument.hpp>
#include <suri/runtime/gpu_model.hpp>

namespace suri {
namespace jit {

/// Holds what the cost model knows of a GPU.
using Gpu = detail::GpuDescription;

/// Returns the description of an "A100", "H100", "H200" or "MI250X", also called "MI250". Throws for any other name.
Gpu gpu(std::string_view name);

/// Says how a stage is cut into sections, which are kernels on a GPU, and loops over a short row on a CPU. No result
/// depends on it.
enum class Split : std::uint8_t {
    automatic,   ///< The cost model chooses.
    none,        ///< There is only one section.
    by_output,   ///< Each section computes all that its outputs need.
    derivatives, ///< The first sections store the derivatives, and the others read no neighbours.
    random,      ///< The cuts are drawn from `Options::seed`, for tests.
};

/// Says how a GPU reads a field's neighbours.
enum class Reads : std::uint8_t { automatic, read_only, shared };

struct Options {
    Split split = Split::automatic;
    Reads reads = Reads::automatic;
    /// Takes 0 * x for 0 and x + 0 for x, where that zero is a literal or `fixed`. That can change the sign of a zero,
    /// and lose a NaN or an infinity.
    bool drop_zero_terms = false;
    /// Reorders sums, merges constant factors and fuses products. That changes the rounding.
    bool reassociate = false;
    std::uint64_t seed = 0;
    /// If it is given, it replaces Suri's own description of the device.
    Gpu gpu{};
};

/// A fixed number is written into the generated code. A plain number is a parameter, and can change without new code.
struct Fixed {
    double value;
};

Fixed fixed(Number auto value) {
    return {static_cast<double>(value)};
}

} // namespace jit

template <detail::Use U>
struct detail::ParameterOf<jit::Fixed, U> : MapsTo<NumberParameter> {
    static void add(StageBuilder& stage, suri::jit::Fixed number) {
        stage.add(Role::number, number.value).is_fixed = true;
    }
};

} // namespace suri
