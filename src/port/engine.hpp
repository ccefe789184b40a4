#pragma once

#include <suri/port/program.hpp>

#include <map>
#include <memory>

namespace suri::detail::port {

struct Statistics {
    Index passes = 0;
    Index fused_calls = 0;
    Index transfers = 0;
    Index transferred_bytes = 0;
    /// This counts the transfers of at least half of an array that has two or more dimensions.
    std::map<std::string_view, Index> whole_arrays;
};

enum class Touch : std::uint8_t { reads, writes, wrote };

/// Runs calls in order, and keeps the host's memory as the Fortran expects it at the moments when the Fortran looks.
class Engine {
public:
    virtual ~Engine() = default;

    /// Says whether the call must be left to the Fortran, because MPI may be writing some of its memory.
    virtual bool is_blocked(Call const& /*call*/) const { return false; }
    /// The call has at most three axes, and may run later. If its reductions are wanted, they are added to `totals`
    /// before this returns.
    virtual void run(Call call, Superaccumulator* totals) = 0;
    virtual void wait() = 0;

    virtual void touch(Section const& section, Touch how) = 0;
    virtual void fresh(FortranArray const& /*array*/) {}
    virtual void release(Section const& section, bool keeps_values) = 0;

    virtual void receiving(Section const& /*section*/, Index /*request*/) {}
    virtual void received(Index /*request*/) {}

    Statistics statistics;
};

std::unique_ptr<Engine> make_cpu_engine(BackendCode const& backend);
std::unique_ptr<Engine> make_gpu_engine(BackendCode const& backend);

/// Stands for the end of an array whose size is not known.
inline constexpr Index far_bytes = Index{1} << 46;

inline Section all_memory() {
    return Section::of_bytes(0, overflow / 4);
}

} // namespace suri::detail::port
