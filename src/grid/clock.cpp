// Reads, sets and advances a grid's clock on the host.
#include <suri/grid/clock.hpp>
#include <suri/simd/pack.hpp>

#include <cmath>

namespace suri::detail {

Instant after(Instant const& now, double dt) {
    using Lane = Pack<double, 1>;
    auto const [time, residue] = after(InstantOf<Lane>{now.time, now.residue}, Lane(dt));
    return {time[0], residue[0]};
}

Instant instant_of(Shared<GridState> const& grid) {
    return {read_scalar(*scalar_of(grid, GridScalar::time)), read_scalar(*scalar_of(grid, GridScalar::time_residue))};
}

void set_clock(Shared<GridState> const& grid, Instant const& instant, Index step) {
    if (!std::isfinite(instant.time) || !std::isfinite(instant.residue) || step < 0)
        fail({"set_clock: time ", instant.time + instant.residue, " and step ", step,
              "; the time must be finite, and the step 0 or more"});
    write_scalar(*scalar_of(grid, GridScalar::time), instant.time);
    write_scalar(*scalar_of(grid, GridScalar::time_residue), instant.residue);
    grid->step = step;
}

} // namespace suri::detail
