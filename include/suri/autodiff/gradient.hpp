// The gradient of a misfit after many steps.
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

/// What the last evaluation took.
struct Cost {
    Index state_bytes = 0;   ///< of one state, on the rank that has most
    Index states = 0;        ///< the most that were kept at once
    Index forward_steps = 0; ///< with all repeats, whole or in part
};

} // namespace autodiff

namespace detail::autodiff {

class Sweeps;

Shared<Sweeps> make_sweeps(BackendTable const& backend_table, Traceable const& step, Index count,
                           MisfitTerms const& misfit, std::vector<Quantity> const& inputs,
                           suri::autodiff::Options const& options);
double run_sweeps(Sweeps& sweeps);
Shared<DifferentiationContext> derivation_of(Sweeps const& sweeps);
double misfit_of(Sweeps const& sweeps);
suri::autodiff::Cost cost_of(Sweeps const& sweeps);

} // namespace detail::autodiff

namespace autodiff {

/// A misfit and its derivatives, which `gradient[x]` gives for each input `x`. It keeps the memory for its states until
/// its last copy ends.
template <Backend Acc>
class Gradient : public detail::Opaque<detail::Shared<detail::autodiff::Sweeps>>, public Derivatives<Acc> {
public:
    explicit Gradient(detail::Shared<detail::autodiff::Sweeps> const& sweeps)
        : Gradient::Opaque(sweeps), Derivatives<Acc>(derivation_of(*sweeps)) {}

    double misfit() const { return misfit_of(*detail::state_of(*this)); }
    Cost cost() const { return cost_of(*detail::state_of(*this)); }
};

/// Works the gradient out again, from the present values, and returns the misfit.
template <Backend Acc>
double update(Gradient<Acc> const& gradient) {
    return run_sweeps(*detail::state_of(gradient));
}

/// The gradient of the misfit after `count` steps from the present values. It leaves fields, scalars, traces and the
/// clock as they were. All of the grid's ranks call it.
template <Backend Acc, detail::autodiff::PartOn<Acc> Step>
Gradient<Acc> gradient(Step const& step, Index count, Misfit<Acc> const& misfit, Inputs<Acc> const& inputs,
                       Options const& options = {}) {
    using namespace detail::autodiff;
    Gradient<Acc> made(make_sweeps(backend_table_of<Acc>(), traceable(step), count, detail::state_of(misfit),
                                   detail::state_of(inputs), options));
    update(made);
    return made;
}

} // namespace autodiff
} // namespace suri
