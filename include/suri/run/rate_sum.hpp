// The library's own stage that adds up rates which other stages have left in fields.
#pragma once

#include <suri/run/step.hpp>
#include <suri/stencil/arithmetic.hpp>

namespace suri::detail {

struct SumOfRates {
    static constexpr int terms = 4;

    SURI_FN constexpr void operator()(auto F, auto k0, auto k1, auto k2, auto k3, auto w0, auto w1, auto w2,
                                      auto w3) const {
        rate(F) = w0 * k0 + w1 * k1 + w2 * k2 + w3 * k3;
    }
};

/// This signature serves fields of any location, on any grid. Any of them may be in a box.
template <class T, class F = FieldParameter<T, stencil::Location::cell, true>, class W = NumberParameter>
using RateSumSignature = Signature<SumOfRates, 3, F, F, F, F, F, W, W, W, W>;

/// Holds a GPU's code for the sums. A CPU's code is compiled once, with the library.
struct RateSumCode {
    StageCode in_double{};
    StageCode in_float{};
};

template <Backend Acc>
RateSumCode rate_sum_code() {
    if constexpr (Acc::shape == Shape::gpu)
        return {code_of<RateSumSignature<double>, Acc, true>(), code_of<RateSumSignature<float>, Acc, true>()};
    else
        return {};
}

struct WeightedRate {
    FieldPart rate;
    double weight;
};

/// Makes the stage give each of its rates to a new field instead of an integrator. Returns the slots of the fields that
/// have the rates. Each has the slot of its new field in `rate_slot`.
std::vector<int> keep_rates(StageState& stage);

/// Returns stages, the last of which gives the region of the field the weighted sum of the rates as its rate.
Stages sum_rates(RateSumCode const& code, FieldPart const& field, std::vector<WeightedRate> rates);

} // namespace suri::detail
