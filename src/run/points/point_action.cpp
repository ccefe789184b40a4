// Sorts interpolation weights into groups, and keeps them on the device.
#include "point_action.hpp"

#include <suri/core/digest.hpp>

namespace suri::detail {
namespace {

template <class T>
std::string digest_of(char const* what, std::vector<T> const& values) {
    return join({", ", std::ssize(values), " ", what, " #",
                 static_cast<Index>(digest(values.data(), values.size() * sizeof(T)) % 1'000'000'000)});
}

} // namespace

PointAction::PointAction(PointSet const& points, std::vector<InterpolationWeight> weights, bool injects)
    : origin{points}, sites(std::ssize(points.positions)), values_per_run(injects ? sites : std::ssize(weights)),
      injects_(injects) {
    for (auto const& weight : weights) {
        origin.box = hull(origin.box, {weight.point, weight.point + 1});
        if (std::ranges::count(origin.offsets, weight.beyond) == 0)
            origin.offsets.push_back(weight.beyond);
    }
    auto const served = injects ? intersection(points.field.region, points.field->owned()) : points.field->held();
    std::erase_if(weights, [&](InterpolationWeight const& weight) { return !served.contains(weight.point); });
    std::ranges::sort(
        weights, {}, [](InterpolationWeight const& weight) { return std::tuple(place_of(weight.point), weight.site); });
    ordered_weights = weights;
    std::erase_if(weights,
                  [&](InterpolationWeight const& weight) { return !points.field->held().contains(weight.point); });

    std::vector<Index> starts;
    for (std::size_t i = 0; i <= weights.size(); ++i)
        if (i == 0 || i == weights.size() || !injects || weights[i].point != weights[i - 1].point)
            starts.push_back(static_cast<Index>(i));
    groups_ = std::ssize(starts) - 1;
    weights_ = upload(*points.field, weights);
    starts_ = upload(*points.field, starts);
}

void PointAction::apply(FieldState const& field, double* values) const {
    origin.points.launch(*field.grid, {static_cast<InterpolationWeight const*>(weights_->data()),
                                       static_cast<Index const*>(starts_->data()), groups_, injects_, values,
                                       field.data(), field.type, field.layout.pitches});
}

Shared<StageState> point_stage(StageBuilder& builder, Shared<PointAction> const& action,
                               std::vector<double> const& samples) {
    auto const stage = builder.finish(action);
    stage->frozen_bytes = action->values_per_run * 8;
    if (stage->grid->ranks)
        stage->details = digest_of("positions", action->origin.points.positions) +
                         (samples.empty() ? "" : digest_of("samples", samples));
    return stage;
}

PointOrigin const& origin_of(StageState const& stage) {
    return static_cast<PointAction const&>(*stage.action).origin;
}

std::vector<InterpolationWeight> const& weights_of(StageState const& stage) {
    return static_cast<PointAction const&>(*stage.action).ordered_weights;
}

} // namespace suri::detail
