#pragma once

#include <suri/analysis/argument.hpp>
#include <suri/runtime/gpu_model.hpp>

namespace suri {
namespace jit {

/// What the model knows of a GPU.
using Gpu = detail::GpuDescription;

/// The description of an "A100", "H100", "H200" or "MI250". Throws for another name.
Gpu gpu(std::string_view name);

/// How a stage is cut into pieces: kernels on a GPU, and loops over a short row on a CPU. No result depends on it.
enum class Split : std::uint8_t {
    automatic,   ///< as the model finds best
    none,        ///< one piece
    by_output,   ///< each piece computes all that its outputs need
    derivatives, ///< the first pieces store the derivatives, and the others read no neighbours
    random,      ///< drawn from `Options::seed`, for tests
};

/// How a GPU reads a field's neighbours.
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

/// A number that is written into the generated code. A plain one is a parameter, which needs no new code to change.
struct Fixed {
    double value;
};

Fixed fixed(Number auto value) {
    return {static_cast<double>(value)};
}

} // namespace jit

template <detail::Use U>
struct detail::ParameterOf<jit::Fixed, U> : Becomes<NumberParameter> {
    static void add(StageBuilder& stage, suri::jit::Fixed number) {
        stage.add(Role::number, number.value).is_fixed = true;
    }
};

} // namespace suri
