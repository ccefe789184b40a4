// A field as plain data, for the code that is compiled once.
#pragma once

#include <suri/core/box.hpp>
#include <suri/grid/element.hpp>
#include <suri/grid/halo_widths.hpp>
#include <suri/grid/layout.hpp>
#include <suri/grid/provenance.hpp>
#include <suri/grid/walls.hpp>
#include <suri/memory/allocation.hpp>

#include <string>
#include <vector>

namespace suri::detail {

/// Holds a row for each ghost of an axis, by depth and then by side. A row has the factor of the wall's value, and then
/// the weights of the owned points from the wall inwards.
struct WallWeights {
    static constexpr int depth = 64;
    static constexpr int row_size = 9;

    std::vector<double> rows;
    Shared<Allocation> on_device{}; ///< Only a GPU has this copy.
};

/// Between steps, only a field's owned points in its first buffer hold state. Ghosts, halos and the other buffers can
/// be made again from those points.
struct FieldState {
    Shared<GridState> grid;
    std::string name;
    stencil::Location location;
    ElementType type;
    Index element_bytes;
    Condition walls[3][2]{}; ///< These go by axis, and then low before high. A periodic axis has no conditions.

    Layout layout{};
    Shared<WallWeights> wall_weights[3]{}; ///< An axis has these if its ghosts depend on the places of its points.
    Shared<Support> support{};             ///< This is set if the field exists only in a box.
    int metric = -1;                 ///< This is the key of the metric that the field holds, if it is not negative.
    Shared<Allocation> buffers[3]{}; ///< The later buffers exist once a stage has needed them.
    /// These hold the doubles that each wall's formula has given, laid out by `wall_layout`.
    Shared<Allocation> wall_values[3][2]{};

    /// This says whether the wall faces, and the ghosts to `filled_depth`, agree with the owned points.
    bool filled = false;
    HaloWidths filled_depth{};
    /// These are the keys of the accesses for which other ranks' points have arrived.
    std::vector<std::uint64_t> fresh_halos{};
    int open_views = 0;   ///< While any view is open, the first buffer must stay where it is.
    int open_writers = 0; ///< Through this many of the open views, the field may change at any time.
    Index open_halo = 0;  ///< The view that was last opened for writing has this many layers of halo.
    bool open_halo_is_read = false;
    int integrators = 0;       ///< This many integrators are in the middle of a step, and keep its start in buffer 1.
    bool may_hold_nan = false; ///< NaN does no harm in such a field, so no check looks at it.
    Shared<Wrapped> wrapped{}; ///< This is set if the field's values are in a caller's array.
    Index changes = 0;         ///< This rises whenever this rank's points may have changed.
    Provenance provenance{};
    Attachments attachments{};

    /// Says whether the first and last points along `axis` lie on its walls.
    bool has_wall_faces(int axis) const { return staggered(location, axis) && !grid->axes[axis].periodic; }

    bool has_formulas() const;
    bool is_metric() const { return metric >= 0; }

    /// Returns the most points along each axis that one ghost is fitted to. It is zero where walls only mirror.
    Vec<3> fitted_points() const;
    bool has_fitted_walls() const { return fitted_points() != Vec<3>{}; }

    void mark_changed() {
        ++changes;
        filled = false;
        fresh_halos.clear();
    }

    /// Makes `buffer`, which a stage has written, the first buffer.
    void commit(int buffer) {
        mark_changed();
        std::swap(buffers[0], buffers[buffer]);
    }

    /// Does what `mark_changed` does, and records who has given the field its new values.
    void mark_written_by(Writer writer) {
        mark_changed();
        provenance.note(*grid, writer);
    }

    /// These return this rank's cells, its points, and all points that it has storage for. Every rank holds all of a
    /// profile or a slab.
    Box<3> held_cells() const { return spans_all(location) ? grid->own_cells : Box<3>{{}, grid->cells()}; }
    Box<3> held() const;
    Box<3> stored() const;

    /// Returns the extents of the grid's points at the field's location.
    Vec<3> points() const { return points_at(*grid, location); }

    /// Returns the points that the field has.
    Box<3> all_points() const { return support ? support->points : Box<3>{{}, points()}; }

    /// Cuts the box off at each wall that has no boundary condition, since nothing defines the ghosts there.
    Box<3> defined_part(Box<3> box) const;

    /// Returns the points that stages compute, which are all but the wall faces that a condition sets.
    Box<3> owned() const;

    /// Returns the address of point (0, 0, 0) in a buffer.
    std::byte* data(int buffer = 0) const {
        return static_cast<std::byte*>(buffers[buffer]->data()) + layout.origin * element_bytes;
    }

    template <class T>
    View<T, 3> view() const {
        return {reinterpret_cast<T*>(data()), points(), layout.pitches};
    }

    /// Returns a box of a buffer for copying. Only the view's address is in bytes: its extents and pitches count the
    /// field's elements.
    View<std::byte, 3> bytes(Box<3> const& box, int buffer = 0) const {
        return {data(buffer) + dot(box.lo, layout.pitches) * element_bytes, box.extents(), layout.pitches};
    }

    /// Returns the layout of the values on a wall across `axis`.
    Layout wall_layout(int axis) const;
};

/// In the `Form` of a field's handle, the bits below this one are the stretched axes, and this one stands for a box.
inline constexpr int boxed_form = 8;

constexpr bool is_boxed(int form) {
    return form >= boxed_form;
}

constexpr int stretched_axes_of(int form) {
    return form % boxed_form;
}

/// A field's handle holds the field and a region of it.
struct FieldPart : Shared<FieldState> {
    void check_handle() const {
        if (!*this)
            fail(Pieces{"a field is used before it has been made; assign the result of make_field to it first"});
    }

    Box<3> region;
};

Shared<FieldState> field_without_storage(Shared<GridState> const& grid, std::string_view name,
                                         stencil::Location location, ElementType type, stencil::Walls const& walls);

FieldPart make_field_state(Shared<GridState> const& grid, std::string_view name, stencil::Location location,
                           ElementType type, stencil::Walls const& walls);

/// Gives all walls the same condition.
FieldPart make_field_state(Shared<GridState> const& grid, std::string_view name, stencil::Location location,
                           ElementType type, stencil::Boundary const& boundary);

/// Makes a field that exists only in the box.
FieldPart make_field_state(Shared<GridState> const& grid, std::string_view name, stencil::Location location,
                           ElementType type, Box<3> const& box);

/// Makes a field with the same points as `like`, and no boundary conditions.
Shared<FieldState> field_like(FieldState const& like, std::string_view name);

/// Makes sure that a field in a box will have storage for all of `loaded`.
void provide_window(FieldState const& field, Box<3> const& loaded);

/// Describes everything about the field that the ranks must agree on.
std::string describe_field(FieldState const& field);

/// Describes a collective call on a box of a field, for `agree`.
std::string call_on(char const* name, FieldState const& field, Box<3> const& box);

/// Gives the field the weights that its walls need. Throws if the axis is too short for them.
void provide_wall_weights(FieldState& field, int axis);

/// Throws if the field holds integers, and the value is beyond their range.
void check_fits(FieldState const& field, double value);

/// Throws unless the field has that axis.
std::vector<double> coordinates_along(FieldPart const& field, int axis);

/// Throws unless the box lies within the field's points.
FieldPart part_of(FieldPart const& field, Box<3> const& box);

/// Throws if more layers would be removed than the region has.
FieldPart inner_part(FieldPart const& field, Vec<3> const& layers);

} // namespace suri::detail
