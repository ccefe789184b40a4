// The generated text, which the writers make and the compilers take, and the argument of its functions. No text from a
// user goes into it.
#pragma once

#include "gpu_model.hpp"

namespace suri::detail::jit {

/// A GPU's launch takes at most so many bytes of arguments.
inline constexpr std::size_t launch_bytes = 4096;

/// The argument begins with this header. The prelude declares the same members.
struct CallHeader {
    Vec<3> lo;
    Vec<3> hi;
    Vec<3> corner;     ///< On a GPU, this is the first thread's point.
    Index blocks[2];   ///< The box has so many blocks along x and y.
    Index first_block; ///< This launch begins at this block.
    void* scratch;
    Index step;
    Index update;
    Index writes_carry;
    double alpha;
    double beta;
    double dt;
    double const* dt_scalar;
};

/// Describes one of the eight-byte members that follow the header.
struct KernelArgument {
    enum class Meaning : std::uint8_t { input, output, previous, carry, scalar, double_number, float_number };

    Meaning meaning;
    int slot;
    double number = 0;
};

struct Source {
    std::string text{};
    std::vector<KernelArgument> arguments{};
    int stored_values = 0;
    /// A GPU has a kernel for each section. A CPU has none, and one function, `sweep`.
    std::vector<KernelPlan> kernels{};
    std::vector<int> operations{}; ///< Each section has so many operations.
};

inline std::string kernel_name(std::size_t number) {
    return join({"piece_", static_cast<int>(number)});
}

/// Holds the pitches of each slot's field. They are zero along the axes that the field lacks.
using Pitches = Table<Vec<3>>;

Source write_for_cpu(GraphAnalysis const& analysis, Sections const& sections, Pitches const& pitches);
Source write_for_gpu(GraphAnalysis const& analysis, Sections const& sections, Pitches const& pitches,
                     GpuDescription const& gpu, suri::jit::Reads reads);

/// These texts define types and functions. They need `number`, `invariant`, `lanes` and `has_fma` to be defined.
extern char const* const cpu_prelude;
extern char const* const gpu_prelude;
/// This text comes before `gpu_prelude`, and hides whether it is compiled for a GPU or for the host.
extern char const* const gpu_platform;
/// This text follows either of them. It ends inside the struct of arguments.
extern char const* const common_prelude;

} // namespace suri::detail::jit
