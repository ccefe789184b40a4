// A grid can be made only if a step is exported for its number of axes. host.f90 also wraps arrays of one and three.
#include <suri/export.hpp>

namespace st = suri::stencil;

namespace {

constexpr auto tick = [](auto const& host) { return st::make_step(st::tick(host, 1.0)); };

st::Export<1> const on_a_line("tick", tick);
st::Export<3> const in_a_cube("tick", tick);

} // namespace
