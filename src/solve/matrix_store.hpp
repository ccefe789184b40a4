// The memory of one level's matrix.
#pragma once

#include "coarsening.hpp"
#include "mesh.hpp"

namespace suri::detail::solver {

/// A matrix is either shared among the ranks as its mesh is, or else it is a table with one row along x for each pair
/// of classes along y and z. Every rank builds all of a table.
class MatrixStore {
public:
    /// It is a table if `for_tables` is given, which must be an executor without ranks.
    MatrixStore(Shared<Mesh> const& mesh, LevelCells const& cells, Executor* for_tables, bool has_pivots);

    /// Runs a kernel that builds this matrix, and returns its sums.
    template <SolverKernel K>
    std::vector<double> build(K const& kernel) {
        storage_->executor.run(kernel, storage_->own());
        return K::sums > 0 ? storage_->executor.take_sums() : std::vector<double>();
    }

    /// Brings so many layers of the arrays' halos up to date.
    void exchange(Index depth) { storage_->exchange(arrays_, depth); }

    /// Readies a matrix that has been built for the kernels of a cycle.
    void finish();

    /// Takes the values of the same matrix with another split.
    void take_from(MatrixStore const& other, Redistribution const& move);

    Index stored_points() const { return product(storage_->cells()); }

    Matrix matrix{};

private:
    Shared<Mesh> storage_;
    bool is_table_;
    std::vector<Part> arrays_;
    Table<Index> rows_[2];
    Table<Index> representatives_[2];
};

} // namespace suri::detail::solver
