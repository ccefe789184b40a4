// The users' entry to Jacobian-vector and vector-Jacobian products, which are made as steps.
#pragma once

#include <suri/autodiff/derivatives.hpp>

namespace suri {
namespace detail::autodiff {

struct Linearisation {
    Shared<Plan> plan;
    Shared<DifferentiationContext> context;
};

Linearisation make_tangent(BackendTable const& backend_table, Traceable const& part,
                           std::vector<Quantity> const& inputs, suri::autodiff::Code code);
Linearisation make_adjoint(BackendTable const& backend_table, Traceable const& part,
                           std::vector<Quantity> const& inputs, suri::autodiff::Code code);

} // namespace detail::autodiff

namespace autodiff {

/// This step works on derivatives, which `step[x]` gives for a field or scalar `x`. They begin as zeros.
template <Backend Acc>
class Linearised : public stencil::Step<Acc, void>, public Derivatives<Acc> {
public:
    explicit Linearised(detail::autodiff::Linearisation const& made)
        : stencil::Step<Acc, void>(made.plan), Derivatives<Acc>(made.context) {}
};

/// Differentiates in forward mode. The step that it returns does all that `part` does, and carries a derivative along
/// with each input and with all that depends on an input.
template <Backend Acc, detail::autodiff::PartOn<Acc> Part>
Linearised<Acc> tangent(Part const& part, Inputs<Acc> const& inputs, Code code = Code::automatic) {
    using namespace detail::autodiff;
    return Linearised<Acc>(make_tangent(backend_table_of<Acc>(), traceable(part), detail::state_of(inputs), code));
}

/// Differentiates in reverse mode. The step that it returns turns derivatives with respect to what `part` writes into
/// derivatives with respect to what `part` reads. It adds to the derivatives of what is only read, and changes nothing
/// but derivatives. Every stage is linearised about the present values, so several stages are right together only at a
/// steady state.
template <Backend Acc, detail::autodiff::PartOn<Acc> Part>
Linearised<Acc> adjoint(Part const& part, Inputs<Acc> const& inputs, Code code = Code::automatic) {
    using namespace detail::autodiff;
    return Linearised<Acc>(make_adjoint(backend_table_of<Acc>(), traceable(part), detail::state_of(inputs), code));
}

} // namespace autodiff
} // namespace suri
