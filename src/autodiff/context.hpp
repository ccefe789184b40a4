// The state of one differentiation, which tangents and adjoints share: the traced stages, their activity, and the
// fields and scalars that hold derivatives or intermediate results.
#pragma once

#include "activity.hpp"
#include "passes.hpp"

#include <optional>

namespace suri::detail::autodiff {

enum class Direction : std::uint8_t { forward, reverse };

class DifferentiationContext {
public:
    /// Throws if the stages cannot be differentiated with respect to these inputs.
    DifferentiationContext(Direction its_direction, BackendTable const& backend_table, suri::autodiff::Code code,
                           Traceable const& part, std::vector<Quantity> const& its_inputs);

    /// Returns the quantity that holds the derivative, and makes it on the first call.
    Quantity derivative(Quantity const& of, int buffer = 0);

    /// Returns a field of doubles over the whole grid, whose points hold what they have yet to add to the derivative of
    /// a scalar or profile. Stages in float get a separate field, since they round what they add to.
    Shared<FieldState> partial_sums(Quantity const& of, bool in_float, int buffer = 0);

    /// These return the stages that add partial sums to their derivatives.
    Stages collect(Quantity const& of);
    Stages collect_all();

    /// Returns a field with the same points and no boundary conditions. It is zero between the adjoints of two stages.
    Shared<FieldState> staging_field(Shared<FieldState> const& like);

    /// Adds the stages that find where a minimum or maximum is taken. Returns each point's share in the result.
    NodeId share_in(Assignment const& reduction, Expressions& expressions, bool in_float, Stages& all);

    /// Adds the stage that writes the results, after any passes that make it cheaper.
    void write(std::string const& name, Expressions& expressions, std::vector<Assignment> results, bool in_float,
               Stages& to);
    void write_passes(std::string const& name, Expressions& expressions, Passes const& passes, bool in_float,
                      Stages& to) const;

    /// Returns the stages that swap the derivatives' buffers as an integrator swaps the fields' after this stage. A
    /// swap is its own transpose, so they serve both directions.
    Stages swaps_after(TracedStage const& traced);

    /// Returns the stages that do to the derivatives what a rotation does to its fields, or that undo it.
    Stages rotation_of(StageState const& stage);

    /// Returns a new field of doubles that has the same points.
    Shared<FieldState> doubles_like(Shared<FieldState> const& like, std::string const& name);

    /// Returns each point's share in the result of a reduction along axes, after the stages that find it.
    NodeId share_in_column(StageState const& stage, Expressions& expressions, Stages& all);

    /// Returns nothing if the stage has no rule from the user, and no stages if its rule is not needed.
    std::optional<Stages> stages_from_rule(Shared<DifferentiationContext> const& self, StageState const& stage) const;

    /// Gives storage to every derivative that a user may ask for. After this, no more derivatives are made.
    void close();
    Quantity derivative_for_user(Quantity const& of);

    void clear_all() const;

    Direction direction;
    StageFactory factory;
    std::vector<TracedStage> stages;
    std::vector<Quantity> inputs;
    Activity is_active;
    Temporaries temporaries;
    /// Both are found by the receivers' action. The first holds a tangent's receivers, and the second holds the stages
    /// that feed the samples' derivatives into an adjoint.
    std::map<Action const*, Shared<StageState>> of_receivers;
    std::map<Action const*, Stages> feeders;

private:
    enum class Purpose : std::uint8_t { derivative, partial_sums, partial_sums_in_float, staging_field, column_values };

    struct Made {
        Purpose purpose;
        Quantity of;
        int buffer;
        Quantity made;
    };

    Quantity const* find(Purpose purpose, Quantity const& of, int buffer = 0) const;
    Shared<FieldState> derivative_field(Shared<FieldState> const& of, int buffer);
    Shared<StageState> tangent_of_wall(Shared<FieldState> const& field, StageState const& formula);

    std::vector<Made> made_;
    bool is_closed_ = false;
};

} // namespace suri::detail::autodiff
