#include "diagnosis.hpp"

#include <algorithm>
#include <cmath>

namespace suri_simd {
namespace {

/// The ends of rows, and the edges of samples, keep a share from reaching 1.
constexpr double most = 0.75;
constexpr double many = 0.25;

Layout layout_of(Direction const& direction) {
    if (direction.contiguous >= most * direction.pairs)
        return Layout::contiguous;
    double const scattered = direction.pairs - direction.contiguous;
    if (direction.regular < scattered / 2 && scattered > 4)
        return Layout::irregular;
    return direction.in_structs > scattered / 2 ? Layout::structs : Layout::strided;
}

Axis axis_of(Operations const& operations, std::size_t level) {
    Axis axis;
    Direction all;
    for (Operation const* const operation : operations) {
        Direction const& direction = operation->evidence.directions[level];
        all.add(direction, 1);
        axis.is_independent = axis.is_independent && direction.independent >= most * direction.pairs;
        axis.reuses_scratch = axis.reuses_scratch || direction.overwriting > many * direction.pairs;
        axis.layout = std::max(axis.layout, layout_of(direction));
        axis.stride = std::max(axis.stride, ratio(direction.stride, direction.pairs - direction.contiguous));
    }
    axis.loop = all.loop;
    axis.trips = ratio(all.iterations, all.executions);
    return axis;
}

std::optional<Axis> best_outer_axis(Operations const& operations) {
    auto const merit = [](Axis const& axis) {
        return std::pair(axis.trips >= short_trips, axis.layout == Layout::contiguous);
    };
    std::optional<Axis> best;
    for (std::size_t level = 1; level < Evidence{}.directions.size(); ++level)
        if (Axis const axis = axis_of(operations, level); axis.is_independent && axis.trips >= 2)
            if (!best || merit(axis) > merit(*best))
                best = axis;
    return best;
}

} // namespace

Diagnosis diagnose(Finding const& finding) {
    double most_frequent = 0;
    for (Operation const& operation : finding.operations)
        most_frequent = std::max(most_frequent, operation.evidence.shares.instances);

    Diagnosis diagnosis;
    Evidence of_distant;
    Shares of_chained;
    for (Operation const& operation : finding.operations) {
        Evidence const& evidence = operation.evidence;
        double const instances = evidence.shares.instances;
        if (instances <= most_frequent / 20)
            continue;
        diagnosis.all.push_back(&operation);
        if (evidence.chained > many * instances) {
            diagnosis.chained.push_back(&operation);
            of_chained.add(evidence.shares, 1);
        } else if (evidence.accumulating > many * instances) {
            diagnosis.accumulating.push_back(&operation);
        } else if (evidence.distant > many * instances) {
            diagnosis.distant.push_back(&operation);
            of_distant.add(evidence, 1);
        } else {
            diagnosis.free.push_back(&operation);
            if (evidence.feeds_later > many * instances)
                diagnosis.feeding.push_back(&operation);
        }
    }
    diagnosis.distance = ratio(of_distant.distance, of_distant.distant);
    diagnosis.inner = axis_of(diagnosis.all, 0);
    diagnosis.outer = best_outer_axis(diagnosis.all);
    // In a triangular nest, neighbouring rows begin at different columns, so that only the runs show the unit stride.
    Runs const& unit = finding.shares.unit_stride;
    if (diagnosis.outer && diagnosis.inner.layout == Layout::strided && diagnosis.outer->layout == Layout::strided &&
        std::abs(diagnosis.outer->stride - diagnosis.inner.stride) <= 1.5 &&
        unit.instances > most * finding.shares.instances && unit.mean_length() >= 8)
        diagnosis.outer->layout = Layout::contiguous;
    Runs runs = of_chained.unit_stride;
    runs.add(of_chained.other_stride, 1);
    diagnosis.is_wavefront = runs.instances > most * of_chained.instances && runs.mean_length() >= 4;
    return diagnosis;
}

} // namespace suri_simd
