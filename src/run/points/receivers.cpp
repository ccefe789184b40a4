// Receivers, which record a field on the device and bring their traces to the host now and then.
#include "interpolation.hpp"
#include "point_action.hpp"

#include <suri/grid/host_copies.hpp>
#include <suri/grid/wrapped.hpp>
#include <suri/ranks/collective.hpp>

namespace suri::detail {
namespace {

/// Fills one row with the value at each weight's point.
class BoxReceivers final : public BoxWeights {
public:
    BoxReceivers(FieldState const& field, std::span<InterpolationWeight const> weights, double* row)
        : BoxWeights(field, weights), row_(row) {}

    void run(Box<3> const& box, Vec<3> const& shift) override {
        for_weights(box, shift, [&](InterpolationWeight const& weight, Index at) {
            row_[weight.site] = load_element(type, data, at);
        });
    }

private:
    double* row_;
};

/// Makes each weight a site of its own, with a factor of one.
std::vector<InterpolationWeight> one_by_one(std::vector<InterpolationWeight> weights) {
    for (Index number = 0; auto& weight : weights) {
        weight.site = number++;
        weight.factor = 1;
    }
    return weights;
}

/// Rows of raw values wait on the device, so that few steps need a trip to the host or to other ranks. The weights are
/// applied on the host, in an order that does not depend on the split.
class Recorder final : public PointAction {
public:
    Recorder(PointSet const& points, Interpolation const& interpolation)
        : PointAction(points, one_by_one(interpolation.weights), false), constants_(interpolation.constants),
          usual_rows_(std::clamp((Index{1} << 20) / greater(values_per_run, 1), Index{1}, Index{256})) {
        shares_.reserve(interpolation.weights.size());
        for (auto const& weight : interpolation.weights)
            shares_.push_back({weight.site, weight.factor});
        provide_rows(usual_rows_);
    }

    void run(StageState const& stage) override {
        expect(1);
        apply(*stage.arguments[0].field, row(rows_++));
    }

    void expect(Index runs) override {
        if (rows_ + runs > capacity_)
            collect();
        if (runs > capacity_)
            provide_rows(runs);
    }

    Shared<BoxAction> freeze(StageState const& stage) override {
        return Shared<BoxReceivers>(std::in_place, *stage.arguments[0].field, ordered_weights, row(rows_++));
    }

    double* next_row(StageState const& /*stage*/) override { return row(rows_++); }

    std::vector<double> const& collect() {
        auto const& grid = *origin.points.field->grid;
        std::vector<std::uint64_t> values;
        Index const all_rows = std::ssize(samples_) / greater(sites, 1) + rows_;
        auto sample =
            within_memory({"the traces of \"", origin.points.field->name, "\", which have grown to ", all_rows,
                           " rows of ", sites, " receivers; save them and call clear_traces now and then"},
                          [&] {
                              values.resize(static_cast<std::size_t>(lesser(rows_, usual_rows_) * values_per_run));
                              return samples_.insert(samples_.end(), static_cast<std::size_t>(rows_ * sites), 0.0);
                          });
        for (Index first = 0; first < rows_; first += usual_rows_) {
            Index const count = lesser(rows_ - first, usual_rows_);
            copy_now(grid, values.data(), row(first), count * values_per_run * 8);
            if (grid.ranks) // Each rank has left zeros for the weights of other ranks.
                grid.ranks->combine(values.data(), count * values_per_run, Transport::Merge::bit_or);
            auto value = values.begin();
            for (Index left = count; left > 0; --left, sample += sites) {
                std::ranges::copy(constants_, sample);
                for (auto const& [site, weight] : shares_)
                    sample[site] += weight * bit_cast<double>(*value++);
            }
        }
        rows_ = 0;
        return samples_;
    }

    /// Dropping all samples needs no memory, so it works even when memory has run out.
    void replace(std::vector<double> const& samples) {
        within_memory({"the traces of \"", origin.points.field->name, "\""}, [&] { samples_ = samples; });
        rows_ = 0;
    }

private:
    struct Share {
        Index site;
        double weight;
    };

    double* row(Index number) const { return static_cast<double*>(waiting_->data()) + number * values_per_run; }

    void provide_rows(Index count) {
        auto const& field = *origin.points.field;
        waiting_ =
            allocate_zeroed(*field.grid, greater(count * values_per_run * 8, 8), "the receivers of field", field.name);
        capacity_ = count;
    }

    std::vector<Share> shares_; ///< These cover the weights of all ranks.
    std::vector<double> constants_;
    Index usual_rows_;
    Index capacity_ = 0;
    Shared<Allocation> waiting_;
    Index rows_ = 0;
    std::vector<double> samples_;
};

Recorder& recorder_for_call(StageState const& receivers, char const* call) {
    if (auto const& ranks = receivers.grid->ranks)
        agree(*ranks, join({call, " of \"", receivers.arguments[0].field->name, "\"", receivers.details}));
    return static_cast<Recorder&>(*receivers.action);
}

} // namespace

Shared<StageState> make_receivers(PointSet const& points) {
    auto const recorder =
        within_memory({std::ssize(points.positions), " receivers of \"", points.field->name, "\""},
                      [&] { return Shared<Recorder>(std::in_place, points, interpolate(points, false)); });
    StageBuilder builder(StageState::Kind::receivers, "receivers");
    auto& input = builder.add({points.field, hull(points.field->owned(), recorder->origin.box)});
    input.offsets = {{}, Vec<3>::all(1)};
    for (auto const& offset : recorder->origin.offsets)
        input.offsets = hull(input.offsets, {Vec<3>(offset), Vec<3>(offset) + 1});
    for (int axis = 0; axis < 3 && points.field->wrapped; ++axis)
        if (input.offsets.extents()[axis] > 1 && points.field->wrapped->ghosts[axis] == 0)
            fail({"a receiver of \"", points.field->name, "\" lies within half a cell of a ", axis_name(axis),
                  " wall whose condition has a functor, so it needs a ghost there, but the array has none; give the ",
                  "array one, or move the receiver to the nearest cell's centre"});
    if (input.offsets.extents() != Vec<3>::all(1))
        input.region = points.field->all_points();
    return point_stage(builder, recorder);
}

std::vector<double> const& recorded(StageState const& receivers) {
    return recorder_for_call(receivers, "the traces").collect();
}

std::vector<double> copy_of_recorded(StageState const& receivers) {
    auto const& samples = recorded(receivers);
    return within_memory({"a copy of the traces of \"", receivers.arguments[0].field->name, "\", which have grown to ",
                          std::ssize(samples), " samples; take them and call clear_traces more often"},
                         [&] { return samples; });
}

void forget_recorded(StageState const& receivers) {
    recorder_for_call(receivers, "clear_traces").replace({});
}

void replace_recorded(StageState const& receivers, std::vector<double> const& samples) {
    static_cast<Recorder&>(*receivers.action).replace(samples);
}

Index receiver_count(StageState const& receivers) {
    return static_cast<Recorder const&>(*receivers.action).sites;
}

} // namespace suri::detail
