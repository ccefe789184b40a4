// Keeps a field in step with an array that the caller owns. Either the array is the field's first buffer between calls,
// or the field is a mirror: a copy of the array in Suri's own memory.
#pragma once

#include <suri/grid/field_state.hpp>

namespace suri {
namespace stencil {

/// Counts the copies between an array and its mirror.
struct Transfers {
    Index to_device = 0;
    Index from_device = 0;
    Index bytes_to_device = 0;
    Index bytes_from_device = 0;
};

} // namespace stencil

namespace detail {

struct WrappedArray {
    std::byte* data; ///< This is the address of point `box.lo`.
    Vec<3> pitches;  ///< These count elements.
    Box<3> box;      ///< These are this rank's points with their ghosts.
    Vec<3> ghosts;
    bool caller_fills;
    /// This is set if the device cannot address the array. Any other array holds the field's values between any two
    /// calls.
    bool is_host_only;

    /// Says whether x is dense, and each other axis has a longer stride than the extent of the axes before it.
    bool is_plain() const;

    /// Returns how many elements the point lies from `data`.
    Index offset(Vec<3> const& point) const { return dot(point - box.lo, pitches); }
    Index span() const { return box.empty() ? 0 : offset(box.hi - 1) + 1; }
};

/// A wrapped array is on its grid's list for as long as it lives.
struct Wrapped : WrappedArray {
    Wrapped(WrappedArray const& array, FieldState& its_field);
    Wrapped(Wrapped const&) = delete;
    Wrapped& operator=(Wrapped const&) = delete;
    ~Wrapped();

    FieldState* field;
    Shared<GridState> grid;
    Shared<Allocation> as_buffer{}; ///< This is null while the field is a mirror.
    /// In these boxes, only the array or only the field is current. No two of the boxes meet.
    std::vector<Box<3>> newer_in_array{};
    std::vector<Box<3>> newer_in_field{};
    stencil::Transfers transfers{};
};

/// These two precede a call that reads fields. The first assumes that the caller has changed all arrays that the device
/// can address, unless a run is in progress. The second brings a mirror up to date.
void expect_changes(GridState& grid);
void update_from_array(FieldState& field);

/// Records that the field's points in `box` have changed. Outside a run, it also copies them into an array that the
/// device can address.
void note_written(FieldState const& field, Box<3> const& box);

/// Ends the outermost run. Every array that the device can address gets its field's values.
void hand_back(GridState& grid);

void note_array_changed(Wrapped& array, Box<3> const& box);

/// Brings the array up to date in `box`, and waits for that.
void update_array(Wrapped& array, Box<3> const& box);

} // namespace detail
} // namespace suri
