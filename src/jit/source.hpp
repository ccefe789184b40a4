// Generated text, and the argument that its functions take. No text of a user's goes into it.
#pragma once

#include "gpu_model.hpp"

namespace suri::detail::jit {

/// The argument begins with this. The prelude declares the same.
struct CallHeader {
    Vec<3> lo;
    Vec<3> hi;
    Vec<3> corner;     ///< on a GPU: the first thread's point
    Index blocks[2];   ///< along x and y
    Index first_block; ///< of this launch
    void* scratch;
    Index step;
    Index update;
    Index writes_carry;
    double alpha;
    double beta;
    double dt;
    double const* dt_scalar;
};

/// One of the eight-byte members that follow the header.
struct KernelArgument {
    enum class Meaning : std::uint8_t { input, output, previous, carry, scalar, double_number, float_number };

    Meaning meaning;
    int slot;
    double number = 0;
};

struct Source {
    std::string text{};
    std::vector<KernelArgument> words{};
    int stored_values = 0;
    std::vector<KernelPlan> kernels{}; ///< on a GPU, `kernel_name(i)`; a CPU has one function, `sweep`
    std::vector<int> operations{};     ///< of each piece
};

inline std::string kernel_name(std::size_t number) {
    return join({"piece_", static_cast<int>(number)});
}

/// For each slot; zero along the axes that its field lacks.
using Pitches = Table<Vec<3>>;

Source write_for_cpu(Problem const& problem, Sections const& sections, Pitches const& pitches);
Source write_for_gpu(Problem const& problem, Sections const& sections, Pitches const& pitches,
                     GpuDescription const& gpu, suri::jit::Reads reads);

/// Types and functions. They need `number`, `invariant`, `lanes` and `has_fma`.
extern char const* const cpu_prelude;
extern char const* const gpu_prelude;
/// What both have, after that. It ends within the struct of arguments.
extern char const* const common_prelude;

} // namespace suri::detail::jit
