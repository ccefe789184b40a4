// The fields and scalars that hold derivatives, and those that the work on them needs.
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

    /// It is made when it is first asked for.
    Quantity derivative(Quantity const& of, int buffer = 0);

    /// A whole field of doubles, whose points hold what they have yet to add to the derivative of a scalar or profile.
    /// Stages in float have their own, since they round what they add to.
    Shared<FieldState> spread(Quantity const& of, bool in_float);

    /// The stages that add it up, if there is one.
    Stages collect(Quantity const& of);
    Stages collect_all();

    /// A field with the points of this one and no conditions, which is zero between the derivatives of two stages.
    Shared<FieldState> blank(Shared<FieldState> const& like);

    /// Adds the stages that find where a minimum or maximum is taken. Returns each point's share in the result.
    int share_in(Assignment const& reduction, Expressions& expressions, bool in_float, Stages& all);

    /// Adds the stage that writes the results, after the passes that it is better off with.
    void write(std::string const& name, Expressions& expressions, std::vector<Result> results, bool in_float,
               Stages& to);
    void write_passes(std::string const& name, Expressions& expressions, Passes const& passes, bool in_float,
                      Stages& to) const;

    /// What an integrator does to its buffers after the stage, for their derivatives. It is its own transpose.
    Stages swaps_after(TracedStage const& traced);

    /// The stages of the user's rule, if the stage has one and needs it.
    std::optional<Stages> by_rule(Shared<DifferentiationContext> const& self, StageState const& stage) const;

    /// Gives storage to all inputs' derivatives, and to the others that a user may ask for, and makes no more.
    void close();
    Quantity for_user(Quantity const& of);

    void clear_all() const;

    Direction direction;
    Target target;
    std::vector<TracedStage> stages;
    std::vector<Quantity> inputs;
    Activity is_active;
    Temporaries temporaries;
    /// Both by the receivers' action: those of a tangent, and the stages that feed an adjoint.
    std::map<Action const*, Shared<StageState>> of_receivers;
    std::map<Action const*, Stages> feeders;

private:
    enum class Purpose : std::uint8_t { derivative, spread, blank };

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
