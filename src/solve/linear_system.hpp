// The linearised equations of all unknowns, M x = b, as a Krylov method sees them.
#pragma once

#include "block.hpp"

#include <suri/solve/options.hpp>

#include <deque>
#include <optional>

namespace suri::detail::solver {

using Vector = std::vector<Part>; ///< This has a part for each unknown.

class LinearSystem {
public:
    /// `residual` is as for `make_solve`.
    LinearSystem(BackendTable const& backend_table, Shared<StageState> const& residual, int count,
                 stencil::SolveOptions const& options);

    /// Builds the matrices again if anything that they depend on has changed. Returns whether they are finite.
    bool update();

    /// Derives the stages that apply the transpose, and returns their plan.
    Plan const& provide_transpose();

    /// Returns a vector with halos. The first call with each number makes it.
    Vector const& vector(std::size_t number);
    Vector make_plain_vector(std::string_view name) const;

    /// Multiplies each row by a factor, by one of its block's weights, and perhaps by its block's sign.
    struct Scaling {
        double factor = 1;
        bool by_sign = false;
        Weights (Block::*weights)() const = &Block::ones;
    };

    /// Sets `to` to `from` with this scaling, plus `base` unless that is empty.
    void convert(Vector const& to, Scaling const& scaling, Vector const& from, Vector const& base = {});

    void clear(Vector const& x);
    void combine(Vector const& to, Factor const& a, Vector const& x, Factor const& b, Vector const& y);

    /// Adds a dot product to the executor's first sum. `as_residuals` takes the rows' weights out of both vectors.
    void dot(Vector const& x, Vector const& y, bool as_residuals = false);
    double norm(Vector const& x, bool as_residual = true);

    /// Applies the matrix, or its transpose if `is_transposed` is set. Isolated rows are left out if they are
    /// eliminated.
    void multiply(Vector const& to, Vector const& from);
    /// Applies all of it, through derived stages.
    void multiply_by_stages(Vector const& to, Vector const& from);
    void precondition(Vector const& z, Vector const& r);

    /// If the system is singular, takes the mean out of a right side, so that a solution can meet the rest.
    void remove_incompatible_part(Vector const& b);
    /// Returns the norm of what the last such call took out.
    double incompatible_norm();
    /// Takes the mean out of a solution.
    void remove_mean(Vector const& x);

    /// Says whether the rows that are coupled to no other point are solved apart from the Krylov method.
    bool eliminates_isolated() const { return is_single_multigrid() && blocks[0].traits.has_isolated_rows; }
    bool is_singular() const {
        return blocks.size() == 1 && blocks[0].traits.is_singular && !jacobian.couples_at_walls;
    }
    bool is_banded() const { return is_banded_; }
    bool is_direct() const { return is_banded_ && may_be_direct() && blocks[0].banded->is_exact; }
    /// Says whether a banded solve would be tried, and would be exact.
    bool may_be_direct() const { return may_be_banded() && !jacobian.couples_at_walls; }
    bool is_symmetric() const { return is_symmetric_; }
    bool is_updated() const { return builds > 0; }

    /// Returns the preconditioner's name, and then any further lines, for `explain`.
    std::string describe_preconditioner() const;

    void run(Plan const& plan);

    Executor executor;
    autodiff::Jacobian jacobian;
    std::deque<Block> blocks;
    Vector unknowns;
    Vector residuals;
    Shared<Plan> users_step; ///< This is the preconditioner, if the user has given one.
    bool is_transposed = false;
    Index builds = 0;

private:
    using Kind = Preconditioning::Kind;

    /// These stages take a vector in `from`, and give the product in `to`.
    struct Derived {
        Shared<Plan> plan;
        Vector from;
        Vector to;
    };

    bool may_be_banded() const { return kind_ == Kind::automatic && blocks.size() == 1 && blocks[0].band_axis() >= 0; }
    bool is_single_multigrid() const { return blocks.size() == 1 && uses_multigrid(); }
    bool uses_multigrid() const { return !is_banded_ && (kind_ == Kind::automatic || kind_ == Kind::multigrid); }
    Reading reading() const;
    void shift(Vector const& x, Weights const& in_sum, Weights const& in_shift);
    void apply_preconditioner(Vector const& z, Vector const& r);

    Vector parts_of(std::vector<autodiff::Quantity> const& fields) const;
    void take_users_step(Preconditioning const& given);
    Derived derive(bool transposes) const;
    std::vector<double> stamp() const;
    bool build();
    bool proves_symmetric();

    BackendTable backend_table_;
    Shared<StageState> residual_;
    suri::autodiff::Code code_;
    Kind kind_;
    int mean_place_; ///< The sums for a mean lie here, after those of the Krylov methods.
    Executor for_tables_;
    Shared<Plan> coefficients_;
    Derived derived_[2]; ///< The second is the transpose.
    Vector users_residuals_;
    Vector users_corrections_;
    std::deque<Vector> vectors_;

    std::optional<std::vector<double>> built_for_;
    bool is_banded_ = false;
    bool is_exact_ = false;
    bool is_symmetric_ = false;
};

/// Records that a kernel has written the parts of the user's grid.
void mark_written(Vector const& parts);

} // namespace suri::detail::solver
