// The users' entry to the gradient of a misfit after many steps, which runs the steps and then their adjoints.
#pragma once

#include <suri/autodiff/misfit.hpp>

namespace suri {
namespace autodiff {

/// With no limit, all states are kept, and no step runs twice. No result depends on a limit.
struct Options {
    /// The most states that are kept at once, counting the first.
    Index states = detail::overflow;
    /// The most bytes that they take on any rank.
    Index bytes = detail::overflow;
    Code code = Code::automatic;
};

/// Says what the last evaluation took.
struct Cost {
    Index state_bytes = 0;   ///< One state takes so many bytes on the rank that has most.
    Index states = 0;        ///< At most so many states were kept at once.
    Index forward_steps = 0; ///< This counts every repeat of a step, even a partial one.
};

} // namespace autodiff

namespace detail::autodiff {

class GradientState;

Shared<GradientState> make_gradient_state(BackendTable const& backend_table, Traceable const& step, Index count,
                                          MisfitTerms const& misfit, std::vector<Quantity> const& inputs,
                                          suri::autodiff::Options const& options);
double evaluate_gradient(GradientState& state);
Shared<DifferentiationContext> context_of(GradientState const& state);
double misfit_of(GradientState const& state);
suri::autodiff::Cost cost_of(GradientState const& state);

} // namespace detail::autodiff

namespace autodiff {

/// Holds a misfit and its derivatives, which `gradient[x]` gives for each input `x`. It keeps the memory for its states
/// until its last copy is destroyed.
template <Backend Acc>
class Gradient : public detail::Opaque<detail::Shared<detail::autodiff::GradientState>>, public Derivatives<Acc> {
public:
    explicit Gradient(detail::Shared<detail::autodiff::GradientState> const& state)
        : Gradient::Opaque(state), Derivatives<Acc>(context_of(*state)) {}

    double misfit() const { return misfit_of(*detail::state_of(*this)); }
    Cost cost() const { return cost_of(*detail::state_of(*this)); }
};

/// Works the gradient out again, from the present values, and returns the misfit.
template <Backend Acc>
double update(Gradient<Acc> const& gradient) {
    return evaluate_gradient(*detail::state_of(gradient));
}

/// Returns the gradient of the misfit after `count` steps from the present values. It leaves fields, scalars, traces
/// and the clock as they were. All of the grid's ranks call it.
template <Backend Acc, detail::autodiff::PartOn<Acc> Step>
Gradient<Acc> gradient(Step const& step, Index count, Misfit<Acc> const& misfit, Inputs<Acc> const& inputs,
                       Options const& options = {}) {
    using namespace detail::autodiff;
    Gradient<Acc> made(make_gradient_state(backend_table_of<Acc>(), traceable(step), count, detail::state_of(misfit),
                                           detail::state_of(inputs), options));
    update(made);
    return made;
}

} // namespace autodiff
} // namespace suri
