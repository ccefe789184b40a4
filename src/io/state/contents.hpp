// Presents a state as arrays, wherever their values lie. All code that writes or checksums values goes through these.
#pragma once

#include "../files/files.hpp"

#include <suri/grid/clock.hpp>
#include <suri/grid/names.hpp>
#include <suri/io/state.hpp>
#include <suri/run/kernels.hpp>

#include <array>
#include <memory>

namespace suri::detail {

struct Dataset {
    enum class Kind : std::uint8_t { field, scalar, traces, coordinates, positions };

    Kind kind;
    std::string name;
    ElementType type = ElementType::float64;
    stencil::Location location{};
    int ndims = 0; ///< The dataset has so many dimensions in a file.
    Vec<3> points = Vec<3>::all(1);
    bool is_distributed = false; ///< If not, every rank holds all points.

    Box<3> held{};
    std::byte const* data = nullptr; ///< This is the address of the point `held.lo`.
    Vec<3> pitches{};                ///< These count elements.
    AnyQueue const* queue = nullptr; ///< This is set if the host cannot read the data directly.
    std::shared_ptr<void> owner{};

    std::vector<std::pair<std::string, std::string>> attributes{}; ///< These are extra attributes, as names and texts.
    Vec<3> corner{};                                               ///< This is the grid's index of the first point.
    bool is_boxed = false; ///< The field exists only in the box of these points.

    Index element_bytes() const { return bytes_of(type); }
    Index bytes() const { return product(points) * element_bytes(); }

    /// Returns the box that this rank writes.
    Box<3> own_part(Shared<Transport> const& ranks) const { return is_distributed || is_root(ranks) ? held : Box<3>{}; }

    /// Copies a box within `held` to dense host memory.
    void pack(Box<3> const& box, std::vector<std::byte>& values) const;
};

/// Refers to the field's region until the next step. Indices begin at the region's corner. All ranks call it.
Dataset dataset_of(Kernels const& kernels, FieldPart const& field);

/// Refers to `values`, which has the shape `points` with x fastest, and must outlive the dataset.
Dataset view_of(Dataset::Kind kind, std::string const& name, int ndims, Vec<3> const& points,
                std::vector<double> const& values);

/// Makes the same dataset as `view_of`, but the dataset owns the values.
Dataset dataset_of(Dataset::Kind kind, std::string const& name, int ndims, Vec<3> const& points,
                   std::vector<double> values);

/// Keeps every `stride`-th point along each axis.
Dataset strided(Dataset dataset, Index stride);

struct Clock {
    double time = 0;
    Index step = 0;
    Index loop_steps = -1;
    double residue = 0; ///< This is what rounding has left out of the time.
    bool is_in_loop = false;
    Index steps_since_loop = 0; ///< The grid has made so many steps since its last loop ended.

    /// Returns the count of steps by which output is numbered.
    Index count() const { return loop_steps >= 0 ? loop_steps : step; }
};

Clock clock_of(Shared<GridState> const& grid);

struct Contents {
    Shared<Transport> ranks;
    std::vector<stencil::Axis> axes;
    Clock clock;
    std::vector<Dataset> datasets;
    std::array<Places, 3> places{};

    AxisGeometry geometry(int axis) const {
        auto const& own = places[static_cast<std::size_t>(axis)];
        return AxisGeometry::of(axes[static_cast<std::size_t>(axis)], own ? own->data() : nullptr);
    }
};

/// Describes a state, so that the ranks can check that they agree.
std::string describe_parts(StateParts const& parts);

/// Begins a collective call on a state, by checking that all ranks make the same call.
inline void agree_on_state(StateParts const& parts, char const* call) {
    if (auto const& ranks = parts.grid->ranks)
        agree(*ranks, join({call, "\n", describe_parts(parts)}));
}

/// Refers to the values of the fields and scalars until the next step. All ranks call it.
Contents contents_of(StateParts const& parts);

/// Names each set of receivers after its field. Further sets on the same field get ".2", ".3" and so on.
std::vector<std::string> receivers_names(StateParts const& parts);
std::string nth_receivers_name(std::string const& field, int count);

/// Counts the NaNs and infinities of each field, and then of each scalar, over all ranks. All ranks call it.
std::vector<std::uint64_t> count_not_finite(StateParts const& parts);

/// Returns a box's contribution to the checksum of an array of `points`. The values are dense. Contributions add up.
std::uint64_t partial_checksum(ElementType type, Vec<3> const& points, Box<3> const& box, std::byte const* values);

/// Calls `use` with each piece of the box, in the order of its points, and with its dense values.
void for_values(Dataset const& dataset, Box<3> const& box,
                std::function<void(Box<3> const&, std::byte const*)> const& use);

/// Writes `%XX` for each byte that could have a special meaning to HDF5, XDMF or a file system.
std::string escaped_name(std::string_view name);

/// Writes `%XX` only for the `barred` bytes, and for bytes that are not printable UTF-8. The result ends with the first
/// character that reaches `most_bytes`.
std::string printable_name(std::string_view name, std::string_view barred = "", std::size_t most_bytes = SIZE_MAX);

/// Returns "_20_from_80" or the like if the field exists only in a box, and otherwise nothing.
std::string range_name(Dataset const& field, int axis);

/// Names the points of a field. Fields with the same points have the same name.
std::string mesh_name(Dataset const& field, int ndims);

/// Names the dataset that holds the coordinates of a field's points.
std::string coordinates_name(Dataset const& field, int ndims, int axis);

/// Returns where a dataset lies in an HDF5 file.
std::string path_in_file(Dataset::Kind kind, std::string_view name);

} // namespace suri::detail
