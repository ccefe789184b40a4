// One unknown, and the derivative of its residual with respect to it.
//
// The solver works on the Jacobian with each row times a sign and a weight. The sign makes the diagonal positive, and
// the weight is the cell's volume, which makes a Laplacian symmetric on any grid.
#pragma once

#include "banded.hpp"
#include "multigrid.hpp"

#include <suri/autodiff/jacobian.hpp>

namespace suri::detail::solver {

/// Says what the finest matrix has shown.
struct Traits {
    bool is_finite = true;
    bool is_exact = false; ///< The matrix is all of the block, apart from couplings to isolated rows.
    bool is_symmetric = false;
    bool is_singular = false; ///< Adding a constant to the unknown changes no coupled row.
    bool has_isolated_rows = false;
    bool has_empty_rows = false;
    bool has_only_empty_rows = false;
    /// Only a singular matrix has these. They are the number of its active points, and the sum of their weights.
    double active_points = 0;
    double active_weight = 0;
};

class Block {
public:
    /// `for_tables` is an executor without ranks.
    Block(Executor& executor, Executor& for_tables, FieldPart const& its_unknown,
          Shared<FieldState> const& its_residual, std::vector<autodiff::Coefficient> const& coefficients);

    /// Returns the region of a field that has the unknown's points.
    Part part_of(Shared<FieldState> const& field) const { return {field, region_.lo}; }

    /// Makes a vector that has no halo to speak of, and so is cheaper than one of the mesh.
    Part make_plain_part(std::string_view name) const;

    /// Returns the one axis along which the unknown is coupled, or -1 if there are several.
    int band_axis() const { return band_axis_; }

    // These take the present values of the coefficients.
    Banded::Outcome factorise();
    void assemble();
    /// This follows `assemble`. With `is_symmetric`, it makes the matrix so.
    void complete(bool is_symmetric, bool wants_multigrid);

    Matrix const& matrix() const { return store_->matrix; }
    Weights weights() const { return is_weighted_ ? volumes_ : ones_; }
    Weights inverse_weights() const { return is_weighted_ ? inverse_volumes_ : ones_; }
    Weights ones() const { return ones_; }

    Shared<Mesh> mesh;
    Part unknown;
    Part residual;
    double sign = 1;
    Traits traits;
    Shared<Banded> banded;
    Shared<Multigrid> multigrid;

private:
    Couplings couplings();
    LevelCells finest_cells() const;
    Executor* tables_for_matrix() const;
    double width_at(int axis, Index i) const;
    void assemble_once();

    Executor& for_tables_;
    Box<3> region_;
    std::vector<autodiff::Coefficient> coefficients_;
    Shared<Allocation> entries_;
    Vec<3> reach_;
    unsigned varying_ = 0;      ///< The coefficients vary along these axes.
    bool is_replicated_ = true; ///< Every rank has all of the coefficients.
    int band_axis_ = 0;

    AxisTables ones_;
    AxisTables volumes_;
    AxisTables inverse_volumes_;
    AxisTables widths_;
    bool is_weighted_ = false;

    Shared<MatrixStore> store_;
    Vec<3> weakness_;         ///< An axis with the entry n has about 2^(-n/2) times the greatest diffusivity.
    Vec<3> planned_weakness_; ///< The levels of `multigrid` were chosen for this.
};

} // namespace suri::detail::solver
