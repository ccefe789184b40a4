// Allocating a grid's memory, and widening its fields' halos.
#pragma once

#include <suri/grid/host_copies.hpp>
#include <suri/grid/wrapped.hpp>

namespace suri::detail {

struct Storage {
    Layout layout;
    bool is_array = false; ///< whether its first buffer is the caller's array
};

/// What the field would get on a grid with this halo and room. It follows the pattern for as long as that has the room.
Storage storage_for(FieldState const& field, Vec<3> const& halo, GhostWidths const& ghost_widths);

/// Makes the array's shape its grid's pattern, if sweeps can work on it, and it has more ghosts than the present one.
void offer_pattern(Wrapped const& array);

/// Gives the field storage with its grid's present halo. If that fails, the field keeps its values.
void lay_out(FieldState& field);

void provide_buffer(FieldState& field, int buffer);

/// New room for the values of its walls that have formulas.
void provide_wall_values(FieldState& field);

/// Widens a grid's halo, and takes that back unless `keep` is called: steps that fitted in memory before still do.
class Widening {
public:
    Widening(GridState& grid, Vec<3> const& halo, GhostWidths const& ghost_widths);
    Widening(Widening const&) = delete;
    Widening& operator=(Widening const&) = delete;
    ~Widening() {
        grid_.halo = kept_;
        grid_.ghost_widths = kept_ghost_widths_;
    }

    void keep() {
        kept_ = grid_.halo;
        kept_ghost_widths_ = grid_.ghost_widths;
    }

private:
    GridState& grid_;
    Vec<3> kept_;
    GhostWidths kept_ghost_widths_;
};

/// `bytes` is a multiple of 8. `kind` and `name` begin the message if they are not there.
Shared<Allocation> allocate_zeroed(GridState const& grid, Index bytes, char const* kind, std::string_view name);

/// A buffer that owns nothing, and would begin so many bytes from `memory`.
Shared<Allocation> borrowed_buffer(std::byte* memory, Index bytes);

} // namespace suri::detail
