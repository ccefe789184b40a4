// The grid's time is a compensated sum of its time steps, so it does not drift however many there are.
#pragma once

#include <suri/grid/scalar.hpp>

#ifdef set_clock
#error "set_clock is a macro, as after <term.h>, and hides suri::stencil::set_clock; #undef it before including Suri"
#undef set_clock
#endif

namespace suri::detail {

/// Holds a time, and the residue that rounding has left out of it.
template <class X>
struct InstantOf {
    X time;
    X residue;
};

using Instant = InstantOf<double>;

/// Adds `dt` by Knuth's two-sum, in packs or in a stencil's values. Starting from time zero, n equal steps give the
/// same bits as the product of n and `dt`.
template <class X>
SURI_FN constexpr InstantOf<X> after(InstantOf<X> const& now, X const& dt) {
    X const sum = now.time + dt;
    X const share = sum - now.time;
    X const error = (now.time - (sum - share)) + (dt - share);
    // A stage may have set the time since the last step. The residue then belongs to another time, and is dropped.
    X const lost = error + select(now.time + now.residue == now.time, now.residue, X{});
    // An exact sum is not corrected, so that a step of `end - time` lands on `end`.
    X const time = select(error == X{}, sum, sum + lost);
    return {time, lost - (time - sum)};
}

Instant after(Instant const& now, double dt);

Instant instant_of(Shared<GridState> const& grid);

/// Throws unless the time is finite and the step is 0 or more.
void set_clock(Shared<GridState> const& grid, Instant const& instant, Index step);

} // namespace suri::detail
