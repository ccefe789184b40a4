// Allocating a grid's memory, and widening its fields' halos.
#pragma once

#include <suri/grid/field_state.hpp>

namespace suri::detail {

/// Gives the field storage with its grid's present halo. If that fails, the field keeps its values.
void lay_out(FieldState& field);

void provide_buffer(FieldState& field, int buffer);

/// New room for the values of its walls that have formulas.
void provide_wall_values(FieldState& field);

/// Widens a grid's halo, and takes that back unless `keep` is called: steps that fitted in memory before still do.
class Widening {
public:
    Widening(GridState& grid, Vec<3> const& halo);
    Widening(Widening const&) = delete;
    Widening& operator=(Widening const&) = delete;
    ~Widening() { grid_.halo = kept_; }

    void keep() { kept_ = grid_.halo; }

private:
    GridState& grid_;
    Vec<3> kept_;
};

/// `bytes` is a multiple of 8. `kind` and `name` begin the message if they are not there.
Shared<Allocation> allocate_zeroed(GridState const& grid, Index bytes, char const* kind, std::string_view name);

/// Copies between the host and the grid's device, in either direction, and waits for that.
void copy_now(GridState const& grid, void* to, void const* from, Index bytes);

} // namespace suri::detail
