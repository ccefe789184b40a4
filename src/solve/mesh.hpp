// The grids that the solver's vectors and matrices lie on, with their halos, and the moves between two splits of one.
#pragma once

#include "executor.hpp"

#include <suri/grid/boxes.hpp>
#include <suri/grid/storage.hpp>
#include <suri/halo/routes.hpp>

#include <map>

namespace suri::detail::solver {

/// Along a split or periodic axis, a mesh has a halo this deep. That is enough for two sweeps and a residual.
inline constexpr Index deep_halo = 5;

/// Holds a value for each cell of a mesh, in a field whose indices may be those of another grid.
struct Part {
    Array array() const;
    Values values() const;
    View<std::byte, 3> bytes(Box<3> const& box) const { return field->bytes(moved_by(box, corner)); }

    Shared<FieldState> field;
    Vec<3> corner{}; ///< The mesh's first cell has this index in the field.
};

/// Holds a table in the device's memory, with entries for some indices beyond either end.
template <class T>
class Table {
public:
    static constexpr Index padding = 32;

    Table() = default;

    Table(GridState const& grid, Index count, std::invocable<Index> auto const& entry) {
        std::vector<T> entries;
        for (Index i = -padding; i < count + padding; ++i)
            entries.push_back(static_cast<T>(entry(i)));
        memory_ = copy_to_device(grid, entries, "a table of", "solve");
    }

    T const* data() const { return static_cast<T const*>(memory_->data()) + padding; }

private:
    Shared<Allocation> memory_;
};

/// Holds an entry for each index of each axis.
class AxisTables {
public:
    AxisTables() = default;

    AxisTables(GridState const& grid, std::invocable<int, Index> auto const& entry) {
        for (int axis = 0; axis < 3; ++axis)
            tables_[axis] = Table<double>(grid, grid.axes[axis].cells, [&](Index i) { return entry(axis, i); });
    }

    operator Weights() const { return {{tables_[0].data(), tables_[1].data(), tables_[2].data()}}; }

private:
    Table<double> tables_[3];
};

/// A mesh is a grid of cells that count from 0. It has two or three axes, and zeros beyond its walls.
class Mesh {
public:
    /// This rank gets the cells in `own`. All ranks of the executor call it.
    Mesh(Executor& its_executor, Vec<3> const& cells, Vec<3> const& periodic, Box<3> const& own);

    /// Returns the same cells with another split, or other cells with the same axes.
    Shared<Mesh> with_cells(Vec<3> const& cells, Box<3> const& own) const;

    /// Returns the same cells, cut evenly into these parts. Some ranks may get none.
    Shared<Mesh> split_into(Vec<3> const& parts) const;

    Part make_part(std::string_view name) const;

    Vec<3> cells() const { return grid->cells(); }
    Vec<3> periodic() const;
    Box<3> own() const { return grid->own_cells; }
    bool has_halo() const { return halo_axes_ != Vec<3>{}; }

    /// Returns this rank's cells and so many layers around them, but none beyond a wall.
    Box<3> grown(Index depth) const;

    /// Returns the index within the axis that an index stands for: its periodic image, or else the nearest.
    Index inside(int axis, Index i) const;

    template <SolverKernel K>
    void add(K const& kernel, Index depth = 0) const {
        executor.add(this, kernel, grown(depth));
    }

    /// Brings so many layers of halo up to date.
    void exchange(std::vector<Part> const& parts, Index depth);

    void clear(Part const& part) const;

    Executor& executor;
    Shared<GridState> grid;

private:
    Vec<3> halo_axes_;
    std::map<Index, Routes> routes_; ///< These go by depth.
};

/// Copies values between two splits of the same cells.
class Redistribution {
public:
    Redistribution() = default;
    Redistribution(Mesh const& to, Mesh const& from);

    void operator()(Part const& to, Part const& from) const;

private:
    Executor* executor_ = nullptr;
    Shared<GridState> grid_;
    Box<3> kept_;
    std::vector<Segment> sends_;
    std::vector<Segment> receives_;
};

} // namespace suri::detail::solver
