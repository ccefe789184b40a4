// How users describe the misfit, which is the number that a gradient is taken of.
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
    /// Without a function, the term is the least-squares misfit to `observed`.
    Shared<TraceFunction> function{};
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

/// Takes as the misfit the value of `total` after the last step, once the stages or steps `finish` have run too.
template <Backend Acc, detail::autodiff::PartOn<Acc>... Parts>
Misfit<Acc> misfit(stencil::Scalar<Acc> const& total, Parts const&... finish) {
    detail::autodiff::MisfitTerms terms{detail::autodiff::traceable(finish...)};
    terms.scalars.push_back(detail::state_of(total));
    return Misfit<Acc>(terms);
}

/// Takes as the misfit half the sum of the squared differences between what the receivers record and `observed`, which
/// is laid out like their traces.
template <Backend Acc>
Misfit<Acc> misfit(stencil::Receivers<Acc> const& receivers, std::vector<double> const& observed) {
    detail::autodiff::MisfitTerms terms;
    terms.traces.push_back(detail::autodiff::TraceTerm{.receivers = detail::state_of(receivers), .observed = observed});
    return Misfit<Acc>(terms);
}

/// Takes as the misfit what `function(traces, derivatives)` returns. The function also sets the misfit's derivative
/// with respect to each sample, in a vector that begins as zeros. Every rank calls it.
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
