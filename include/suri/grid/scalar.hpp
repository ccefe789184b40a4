// Scalars, which are single numbers in the memory of a grid's device.
#pragma once

#include <suri/grid/grid.hpp>
#include <suri/grid/provenance.hpp>

#include <string>

namespace suri {
namespace detail {

struct ScalarState {
    Shared<GridState> grid;
    std::string name;
    Shared<Allocation> memory;
    double* data;
    Provenance provenance{};
};

Shared<ScalarState> make_scalar_state(Shared<GridState> const& grid, std::string_view name, double value);

/// Every grid has these scalars. Reductions that return to the host leave their results from `results` on.
enum class GridScalar : std::uint8_t { time, time_residue, step_start, results };
inline constexpr int max_reductions = 16;

Shared<ScalarState> scalar_of(Shared<GridState> const& grid, GridScalar which, int number = 0);

double read_scalar(ScalarState const& scalar);
void write_scalar(ScalarState const& scalar, double value);

} // namespace detail

namespace stencil {

/// A scalar is a double on a grid's device, which stages can read and set with no trip to the host. Copies of a handle
/// refer to the same scalar.
template <Backend Acc>
class Scalar : public detail::Opaque<detail::Shared<detail::ScalarState>> {
public:
    using Scalar::Opaque::Opaque;
};

template <Backend Acc, int N>
Scalar<Acc> make_scalar(Grid<Acc, N> const& grid, std::string_view name, double value = 0) {
    return Scalar<Acc>(detail::make_scalar_state(detail::state_of(grid), name, value));
}

template <Backend Acc>
double value(Scalar<Acc> const& scalar) {
    return detail::read_scalar(*detail::state_of(scalar));
}

/// Steps that use the scalar see the new value from their next run on.
template <Backend Acc>
void assign(Scalar<Acc> const& scalar, double value) {
    auto& state = *detail::state_of(scalar);
    detail::write_scalar(state, value);
    state.provenance.note(*state.grid, detail::Writer::data);
}

} // namespace stencil
} // namespace suri
