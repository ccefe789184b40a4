// A multigrid V-cycle, as a preconditioner. It is symmetric if its matrix is, and depends on no split or thread count.
#pragma once

#include "matrix_store.hpp"

namespace suri::detail::solver {

class Multigrid {
public:
    /// `finest` lies on `mesh`. `for_tables` is as for that matrix.
    Multigrid(Shared<Mesh> const& mesh, Shared<MatrixStore> const& finest, LevelCells const& cells,
              Executor* for_tables);

    /// Builds the coarse matrices from the finest, whose halo must be up to date.
    void update();

    /// Sets `z` to a rough solution for the right side `b`. It changes the halos of both.
    void apply(Part const& z, Part const& b, Reading reading);

    /// Returns a line for `explain`.
    std::string describe() const;

private:
    /// A level has two splits if it is gathered. The outer one nests in the split of the level above.
    struct Level {
        Shared<Mesh> outer;
        Shared<MatrixStore> outer_store;
        Part outer_z{};
        Part outer_b{};

        Shared<Mesh> mesh{};
        Shared<MatrixStore> store{};
        Part z{};
        Part b{};
        Redistribution gather{};
        Redistribution scatter{};

        AxisTables colours{};
        int colour_count = 2;
        int sweeps = 0;
        Index depth = 0; ///< The cycle uses this many layers of halo.

        // These lead to the next level.
        Table<Index> first[3]{};
        Table<Index> parent[3]{};
        AxisTables fractions{};
        Aggregates aggregates{};
    };

    void settle(Level& level, LevelCells const& cells, Executor* for_tables) const;
    static Shared<Mesh> coarser_mesh(Level& level, std::array<Joining, 3> const& joinings);
    void cycle(std::size_t number, Reading reading);

    std::vector<Level> levels_;
};

} // namespace suri::detail::solver
