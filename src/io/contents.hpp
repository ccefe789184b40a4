// A state as arrays, wherever their values lie. All that writes or digests values goes through these.
#pragma once

#include "files.hpp"

#include <suri/grid/clock.hpp>
#include <suri/grid/names.hpp>
#include <suri/io/state.hpp>
#include <suri/run/kernels.hpp>

#include <memory>

namespace suri::detail {

struct Dataset {
    enum class Kind : std::uint8_t { field, scalar, traces, coordinates, positions };

    Kind kind;
    std::string name;
    ElementType type = ElementType::float64;
    stencil::Location location{};
    int rank = 0; ///< the axes that it has in a file
    Vec<3> points = Vec<3>::all(1);
    bool is_shared_out = false; ///< if not, every rank holds all of it

    Box<3> held{};
    std::byte const* data = nullptr; ///< of `held.lo`
    Vec<3> pitches{};                ///< in elements
    AnyQueue const* queue = nullptr; ///< if the host cannot read the data itself
    std::shared_ptr<void> owner{};

    std::vector<std::pair<std::string, std::string>> attributes{}; ///< names and texts, beyond those that all have

    Index element_bytes() const { return bytes_of(type); }
    Index bytes() const { return product(points) * element_bytes(); }

    /// What this rank writes.
    Box<3> share(Shared<Transport> const& ranks) const { return is_shared_out || is_root(ranks) ? held : Box<3>{}; }

    /// Copies a box within `held` to dense host memory.
    void pack(Box<3> const& box, std::vector<std::byte>& values) const;
};

/// The field's region, with indices that begin at its corner, as it lies until the next step. All ranks call it.
Dataset dataset_of(Kernels const& kernels, FieldPart const& field);

/// `values` has `points`, x fastest. It must outlive the dataset.
Dataset view_of(Dataset::Kind kind, std::string const& name, int rank, Vec<3> const& points,
                std::vector<double> const& values);

/// Likewise, but the dataset owns the values.
Dataset dataset_of(Dataset::Kind kind, std::string const& name, int rank, Vec<3> const& points,
                   std::vector<double> values);

/// Every `stride`-th point along each axis.
Dataset strided(Dataset dataset, Index stride);

struct Clock {
    double time = 0;
    Index step = 0;
    Index loop_steps = -1;
    double residue = 0; ///< what rounding has left out of the time
    bool is_in_loop = false;
    Index steps_since_loop = 0; ///< those that the grid has made outside any loop, after the last

    /// The number that output goes by.
    Index count() const { return loop_steps >= 0 ? loop_steps : step; }
};

Clock clock_of(Shared<GridState> const& grid);

struct Contents {
    Shared<Transport> ranks;
    std::vector<stencil::Axis> axes;
    Clock clock;
    std::vector<Dataset> datasets;
};

/// All that ranks must agree on about a state.
std::string describe_parts(StateParts const& parts);

/// The fields and scalars, as they lie until the next step. All ranks call it.
Contents contents_of(StateParts const& parts);

/// The receivers' names in a file: their fields', and from the second on one field, with a count.
std::vector<std::string> receivers_names(StateParts const& parts);
std::string nth_receivers_name(std::string const& field, int count);

/// Each gives one number for each field and then for each scalar, the same on all ranks. All ranks call them.
std::vector<std::uint64_t> checksums_of(StateParts const& parts);
std::vector<std::uint64_t> count_not_finite(StateParts const& parts);

/// The share of a box, whose values are dense, in the checksum of an array of `points`. Shares add up.
std::uint64_t checksum_share(ElementType type, Vec<3> const& points, Box<3> const& box, std::byte const* values);

/// Calls `use` with each piece of the box, in the order of its points, and with its dense values.
void for_values(Dataset const& dataset, Box<3> const& box,
                std::function<void(Box<3> const&, std::byte const*)> const& use);

/// The name with `%XX` for each byte that could be more than text to HDF5, XDMF or a file system.
std::string escaped_name(std::string_view name);

/// The name with `%XX` only for the `barred` bytes, and for those that are not printable UTF-8. It ends with the first
/// character that reaches `most_bytes`.
std::string printable_name(std::string_view name, std::string_view barred = "", std::size_t most_bytes = SIZE_MAX);

/// The name of the dataset with the coordinates of a location's points.
std::string coordinates_name(stencil::Location location, int rank, int axis);

/// Where a dataset lies in an HDF5 file.
std::string path_in_file(Dataset::Kind kind, std::string_view name);

} // namespace suri::detail
