#include "saving.hpp"

#include <algorithm>

namespace suri_simd {
namespace {

constexpr double register_bytes = 32;

/// An operation that waits for the one before takes this much longer.
constexpr double latency = 3;

/// Loading the lanes one by one leaves this much of the gain.
constexpr double gain_at_other_strides = 2;

Times times_of(Operation const& operation, bool becomes_contiguous) {
    Evidence const& evidence = operation.evidence;
    Shares const& shares = evidence.shares;
    double const lanes = std::max(register_bytes / operation.instruction->bytes, 1.0);
    Direction const& inner = evidence.directions[0];
    if (operation.is_vectorised) {
        double const best = operation.count * operation.instruction->cost / lanes;
        double const scattered = becomes_contiguous ? 1 - ratio(inner.contiguous, inner.pairs) : 0;
        return {best * (1 + scattered * std::max(lanes / gain_at_other_strides - 1, 0.0)), best};
    }
    double const waiting = ratio(evidence.chained + evidence.accumulating, shares.instances);
    double const now = operation.count * (operation.instruction->cost + waiting * latency);
    auto const saved = [&](double instances, double gain) {
        return ratio(instances, shares.instances) * (1 - 1 / std::clamp(gain, 1.0, lanes));
    };
    // Any two instances form a run, so a run of two promises nothing.
    double const other_gain = std::min(shares.other_stride.mean_length() / 2, gain_at_other_strides);
    double const saving =
        saved(shares.unit_stride.instances, becomes_contiguous ? lanes : shares.unit_stride.mean_length()) +
        saved(shares.other_stride.instances, becomes_contiguous ? lanes : other_gain) + saved(shares.reduction, lanes);
    return {now, now * (1 - saving)};
}

} // namespace

Times estimate_times(Finding const& finding) {
    bool const becomes_contiguous = std::ranges::any_of(finding.advice, [](Advice const& advice) {
        return advice.kind == "interchange" || advice.kind == "struct_of_arrays" || advice.kind == "transpose";
    });
    Times total;
    for (Operation const& operation : finding.operations) {
        Times const times = times_of(operation, becomes_contiguous);
        total.now += times.now;
        total.with_simd += times.with_simd;
    }
    for (Operation const& operation : finding.in_libraries) {
        double const time = times_of(operation, false).now;
        total.now += time;
        total.with_simd += time;
    }
    return total;
}

} // namespace suri_simd
