// An array that the caller owns, behind a field. Either it is the field's first buffer between calls, or the field is
// its mirror.
#pragma once

#include <suri/grid/field_state.hpp>

namespace suri {
namespace stencil {

/// The copies between an array and its mirror.
struct Transfers {
    Index to_device = 0;
    Index from_device = 0;
    Index bytes_to_device = 0;
    Index bytes_from_device = 0;
};

} // namespace stencil

namespace detail {

struct WrappedArray {
    std::byte* data; ///< of `box.lo`
    Vec<3> pitches;  ///< in elements
    Box<3> box;      ///< this rank's points with their ghosts
    Vec<3> ghosts;
    bool caller_fills;
    /// Whether the device cannot reach it. If it can, the array holds the field's values between any two calls.
    bool is_host_only;

    /// Whether x is dense, and each other axis lies beyond the one before it.
    bool is_plain() const;

    /// In elements, from `data`.
    Index offset(Vec<3> const& point) const { return dot(point - box.lo, pitches); }
    Index span() const { return box.empty() ? 0 : offset(box.hi - 1) + 1; }
};

/// It is on its grid's list for as long as it lives.
struct Wrapped : WrappedArray {
    Wrapped(WrappedArray const& array, FieldState& its_field);
    Wrapped(Wrapped const&) = delete;
    Wrapped& operator=(Wrapped const&) = delete;
    ~Wrapped();

    FieldState* field;
    Shared<GridState> grid;
    Shared<Allocation> as_buffer{}; ///< null while the field is a mirror
    /// Where only one side is current. No two of these boxes meet.
    std::vector<Box<3>> newer_in_array{};
    std::vector<Box<3>> newer_in_field{};
    stencil::Transfers transfers{};
};

/// These two are for a call that is about to read fields. The first takes all near arrays to have changed, unless a run
/// is in progress. The second brings a mirror up to date.
void expect_changes(GridState& grid);
void update_from_array(FieldState& field);

/// Notes that the field's points in `box` have changed, and outside a run puts them into a near array.
void note_written(FieldState const& field, Box<3> const& box);

/// Ends the outermost run: every near array gets its field's values.
void hand_back(GridState& grid);

void note_array_changed(Wrapped& array, Box<3> const& box);

/// Returns when the array is current in `box`.
void update_array(Wrapped& array, Box<3> const& box);

} // namespace detail
} // namespace suri
