// Differentiates F(u, p) = 0, where J is the derivative of F with respect to the unknown u.
//
// A tangent takes the tangent of F, and corrects du by the solution of J x = -dF. An adjoint solves J^T y = -du, and
// hands y to the adjoint of F. That adds the right amounts to the derivatives of p, and leaves in du only what belongs
// to the first guess: the mean in a singular problem, and the points outside the region.
#include "derivatives.hpp"

namespace suri::detail::solver {
namespace {

class Call final : public Action {
public:
    explicit Call(std::function<void()> work) : work_(std::move(work)) {}
    void run(StageState const& /*stage*/) override { work_(); }

private:
    std::function<void()> work_;
};

class ImplicitRule final : public autodiff::Rule {
public:
    ImplicitRule(Shared<Solver> const& solver, StageState const& stage, bool is_adjoint)
        : solver_(solver), stage_(stage), is_adjoint_(is_adjoint) {}

    // Both rules begin with the fields as they were before the solve.
    Stages stages(Shared<autodiff::DifferentiationContext> const& context) const override {
        auto const solver = solver_;
        auto const of_unknowns = derivatives_of(*context, solver->system.unknowns);
        auto const of_residuals = derivatives_of(*context, solver->system.residuals);
        auto all = autodiff::derivative_stages(context, solver->residual);
        if (!is_adjoint_) {
            all.insert(all.begin(), stage_for("", [=] { solver->solve(true); }, {}));
            all.push_back(stage_for("tangent of ",
                                    [=] { solver->solve_linearised(false, of_unknowns, of_residuals, of_unknowns); },
                                    {of_unknowns, of_residuals}));
            all.push_back(stage_for("end of tangent of ", [=] { solver->restore_guess(); }, {}));
            return all;
        }
        auto const solve_adjoint = [=] {
            solver->solve(true);
            solver->solve_linearised(true, of_residuals, of_unknowns, {});
        };
        auto const first = stage_for("adjoint of ", solve_adjoint, {of_unknowns, of_residuals});
        auto const& transpose = solver->system.provide_transpose();
        first->halo = max(first->halo, transpose.halo);
        first->ghost_widths = wider(first->ghost_widths, transpose.ghost_widths);
        all.insert(all.begin(), first);
        all.push_back(stage_for("end of adjoint of ", [=] { solver->restore_guess(); }, {}));
        return all;
    }

private:
    static Vector derivatives_of(autodiff::DifferentiationContext& context, Vector parts) {
        for (auto& part : parts)
            part.field = derivative_in(context, autodiff::Quantity{part.field}).field;
        return parts;
    }

    /// Returns a stage that uses what the solve does, and also reads and writes these vectors.
    Shared<StageState> stage_for(char const* prefix, std::function<void()> const& work,
                                 std::vector<Vector> const& vectors) const {
        Shared<StageState> const stage(std::in_place, stage_);
        stage->name = prefix + stage->name;
        stage->action = Shared<Call>(std::in_place, work);
        for (auto const& vector : vectors)
            for (auto const& part : vector)
                stage->arguments.push_back({.role = Role::field,
                                            .field = part.field,
                                            .offsets = {{}, Vec<3>::all(1)},
                                            .written = true,
                                            .region = part.field->owned()});
        return stage;
    }

    Shared<Solver> solver_;
    StageState stage_;
    bool is_adjoint_;
};

} // namespace

autodiff::Rules derivative_rules(Shared<Solver> const& solver, StageState const& stage) {
    return {Shared<ImplicitRule>(std::in_place, solver, stage, true),
            Shared<ImplicitRule>(std::in_place, solver, stage, false)};
}

} // namespace suri::detail::solver
