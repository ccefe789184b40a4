// What an implicit solver needs to know of a stencil that computes residuals. Each residual belongs to one unknown.
#pragma once

#include <suri/autodiff/linearised.hpp>

namespace suri::detail::autodiff {

/// Holds the derivative of a residual with respect to its own unknown at one offset, taking ghosts for points.
struct Coefficient {
    Vec<3> offset;
    Shared<FieldState> values; ///< This is a profile or a slab if the derivative is the same along some axes.
    unsigned axes;             ///< The derivative may vary along these axes.
};

/// Stands for a field's value at the point itself, times a number.
struct ScaledField {
    Shared<FieldState> field{};
    double factor = 1;
};

struct Jacobian {
    std::vector<std::vector<Coefficient>> coefficients; ///< These go by unknown.
    Stages stages;                                      ///< These compute all coefficients.
    std::vector<Quantity> sources;                      ///< The coefficients depend on these.
    /// For each unknown, this is the residual of a zero unknown away from the walls, if that is a number times a field.
    /// Otherwise it has no field.
    std::vector<ScaledField> right_sides;
    bool reads_step_number = false;
    bool is_linear = true;
    /// This says that the formula of a wall reads an unknown. The coefficients leave that dependence out.
    bool couples_at_walls = false;
};

/// The stage's outputs are the residuals, in the order of the unknowns. Throws if a residual depends on no unknown, or
/// if no residual depends on some unknown.
Jacobian find_jacobian(BackendTable const& backend_table, Shared<StageState> const& residual,
                       std::vector<Quantity> const& unknowns);

/// Returns a stage that sets each residual to the sum of the magnitudes of its terms, which bounds its rounding error.
Shared<StageState> magnitude_stage(BackendTable const& backend_table, Shared<StageState> const& residual);

/// Returns the stages that multiply by the stencil's Jacobian, or by its transpose, without running the stencil.
Linearisation linearise_stencil(BackendTable const& backend_table, Shared<StageState> const& stencil,
                                std::vector<Quantity> const& inputs, bool transposes, suri::autodiff::Code code);

/// Returns the tangent or the adjoint of a stencil that the context does not have among its own stages. The tangent
/// does not include the stencil.
Stages derivative_stages(Shared<DifferentiationContext> const& context, Shared<StageState> const& stencil);

} // namespace suri::detail::autodiff
