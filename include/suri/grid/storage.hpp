// Allocates a grid's memory, and widens its fields' halos.
#pragma once

#include <suri/grid/host_copies.hpp>
#include <suri/grid/wrapped.hpp>

namespace suri::detail {

struct Storage {
    Layout layout;
    bool is_array = false; ///< This says whether the field's first buffer is the caller's array.
};

/// Returns the storage that the field would get on a grid with this halo and these ghost widths. It follows the grid's
/// pattern as long as the pattern has enough ghosts.
Storage storage_for(FieldState const& field, Vec<3> const& halo, GhostWidths const& ghost_widths);

/// Makes the array's shape the pattern of its grid, if sweeps can work on the array and it has more ghosts than the
/// present pattern.
void offer_pattern(Wrapped const& array);

/// Gives the field storage with its grid's present halo. If that fails, the field keeps its values.
void lay_out(FieldState& field);

void provide_buffer(FieldState& field, int buffer);

/// Allocates new memory for the values of the field's walls that have formulas.
void provide_wall_values(FieldState& field);

/// Widens a grid's halo, and undoes that unless `keep` is called. So if a widening fails, the steps that fitted in
/// memory before still fit.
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

/// `bytes` must be a multiple of 8. If there is not enough memory, the error begins with `kind` and `name`.
Shared<Allocation> allocate_zeroed(GridState const& grid, Index bytes, char const* kind, std::string_view name);

/// Returns new memory that holds the values. If there is not enough, the error begins with `kind` and `name`.
template <class T>
Shared<Allocation> copy_to_device(GridState const& grid, std::vector<T> const& values, char const* kind,
                                  std::string_view name) {
    auto const bytes = static_cast<Index>(values.size() * sizeof(T));
    auto const memory = allocate_zeroed(grid, greater(round_up(bytes, 8), 8), kind, name);
    copy_now(grid, memory->data(), values.data(), bytes);
    return memory;
}

/// Returns a buffer that owns no memory, and that begins this many bytes from `memory`.
Shared<Allocation> borrowed_buffer(std::byte* memory, Index bytes);

} // namespace suri::detail
