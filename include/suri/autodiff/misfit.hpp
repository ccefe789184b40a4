// The number that a gradient is taken of.
#pragma once

#include <suri/autodiff/derivatives.hpp>

namespace suri {
namespace detail::autodiff {

class TraceFunction {
public:
    virtual double call(std::vector<double> const& traces, std::vector<double>& derivatives) = 0;

protected:
    ~TraceFunction() = default;
};

template <class Function>
class TraceFunctionOf final : public TraceFunction {
public:
    explicit TraceFunctionOf(Function const& function) : function_(function) {}

    double call(std::vector<double> const& traces, std::vector<double>& derivatives) override {
        return function_(traces, derivatives);
    }

private:
    Function function_;
};

struct TraceTerm {
    Shared<StageState> receivers;
    Shared<TraceFunction> function{}; ///< or else least squares
    std::vector<double> observed{};
};

struct MisfitTerms {
    Traceable finish{};
    std::vector<Shared<ScalarState>> scalars{};
    std::vector<TraceTerm> traces{};
};

MisfitTerms add_misfits(MisfitTerms first, MisfitTerms const& second);

} // namespace detail::autodiff

namespace autodiff {

template <Backend Acc>
class Misfit : public detail::Opaque<detail::autodiff::MisfitTerms> {
public:
    using Misfit::Opaque::Opaque;

    friend Misfit operator+(Misfit const& a, Misfit const& b) {
        return Misfit(add_misfits(detail::state_of(a), detail::state_of(b)));
    }
};

/// The value of `total` after the last step, and after these stages or steps have then run once.
template <Backend Acc, detail::autodiff::PartOn<Acc>... Parts>
Misfit<Acc> misfit(stencil::Scalar<Acc> const& total, Parts const&... finish) {
    detail::autodiff::MisfitTerms terms{detail::autodiff::traceable(finish...)};
    terms.scalars.push_back(detail::state_of(total));
    return Misfit<Acc>(terms);
}

/// Half the sum of the squared differences between what the receivers record and `observed`, which is laid out alike.
template <Backend Acc>
Misfit<Acc> misfit(stencil::Receivers<Acc> const& receivers, std::vector<double> const& observed) {
    detail::autodiff::MisfitTerms terms;
    terms.traces.push_back(detail::autodiff::TraceTerm{.receivers = detail::state_of(receivers), .observed = observed});
    return Misfit<Acc>(terms);
}

/// What `function(traces, derivatives)` returns. It also sets the derivatives of that, of which it is given a zero for
/// each sample. Every rank calls it.
template <Backend Acc, std::copy_constructible Function>
    requires std::is_invocable_r_v<double, Function&, std::vector<double> const&, std::vector<double>&>
Misfit<Acc> misfit(stencil::Receivers<Acc> const& receivers, Function const& function) {
    detail::Shared<detail::autodiff::TraceFunctionOf<Function>> const given(std::in_place, function);
    detail::autodiff::MisfitTerms terms;
    terms.traces.push_back(detail::autodiff::TraceTerm{.receivers = detail::state_of(receivers), .function = given});
    return Misfit<Acc>(terms);
}

} // namespace autodiff
} // namespace suri
