#pragma once

#include <suri/core/box.hpp>
#include <suri/grid/boundary.hpp>
#include <suri/grid/layout.hpp>
#include <suri/grid/location.hpp>
#include <suri/memory/allocation.hpp>

#include <string>

namespace suri::detail {

/// A field as plain data. Only its owned points in the front buffer hold state: all else can be made again from them.
struct FieldState {
    Shared<GridState> grid;
    std::string name;
    stencil::Location location;
    Index element_bytes;
    Wall walls[3][2]{}; ///< by axis, low then high; none on a periodic axis

    Layout layout{};
    Shared<Allocation> buffers[2]{}; ///< the back one exists once a stage has needed it
    int front = 0;

    bool filled = false; ///< whether wall faces, and ghosts to `filled_depth`, agree with the owned points
    Vec<3> filled_depth{};

    /// Whether the first and last points along `axis` lie on its walls.
    bool has_wall_faces(int axis) const { return staggered(location, axis) && !grid->axes[axis].periodic; }

    /// The points that `gather` returns.
    Vec<3> points() const;

    /// The points that stages compute: all but the wall faces that a condition sets.
    Box<3> owned() const;

    /// Point (0, 0, 0) of the front buffer, or of the back one.
    std::byte* data(bool back = false) const {
        return static_cast<std::byte*>(buffers[back ? 1 - front : front]->data()) + layout.origin * element_bytes;
    }

    template <class T>
    View<T, 3> view() const {
        return {reinterpret_cast<T*>(data()), points(), layout.pitches};
    }
};

Shared<FieldState> make_field_state(Shared<GridState> const& grid, std::string_view name, stencil::Location location,
                                    Index element_bytes, Wall wall);

} // namespace suri::detail
