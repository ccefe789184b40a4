// Sources, which add values from a formula or a table to a field.
#include "../formulas.hpp"
#include "interpolation.hpp"
#include "point_action.hpp"

#include <cmath>

namespace suri::detail {
namespace {

/// Does box by box what `PointAction::apply` does for a source.
class BoxSource final : public BoxWeights {
public:
    BoxSource(FieldState const& field, std::span<InterpolationWeight const> weights, std::span<double const> values)
        : BoxWeights(field, weights), end_(weights.data() + weights.size()), values_(values.begin(), values.end()) {}

    void run(Box<3> const& box, Vec<3> const& shift) override {
        double total = 0;
        for_weights(box, shift, [&](InterpolationWeight const& weight, Index at) {
            total = std::fma(weight.factor, values_[static_cast<std::size_t>(weight.site)], total);
            if (InterpolationWeight const* const next = &weight + 1; next == end_ || next->point != weight.point)
                add_element(type, data, at, std::exchange(total, 0));
        });
    }

private:
    InterpolationWeight const* end_;
    std::vector<double> values_;
};

class Source : public PointAction {
public:
    void run(StageState const& stage) final {
        if (double* const values = next_row(stage))
            apply(*stage.arguments[0].field, values);
    }

    Shared<BoxAction> freeze(StageState const& stage) final {
        if (double const* const values = next_row(stage))
            return Shared<BoxSource>(std::in_place, *stage.arguments[0].field, ordered_weights,
                                     std::span(values, static_cast<std::size_t>(sites)));
        return {};
    }

protected:
    Source(PointSet const& points, std::vector<InterpolationWeight> const& weights)
        : PointAction(points, weights, true) {}
    ~Source() = default;
};

class FormulaSource final : public Source {
public:
    FormulaSource(PointSet const& points, Shared<StageState> const& formula)
        : Source(points, interpolate(points, true).weights), positions_(upload(*points.field, points.positions)),
          values_(upload(*points.field, std::vector<double>(points.positions.size()))) {
        origin.formula = formula;
    }

    /// A CPU's time block copies the values, so only a GPU needs a row for each run.
    void expect(Index runs) override {
        auto const& field = *origin.points.field;
        if (runs <= rows_ || !field.grid->is_gpu())
            return;
        values_ = allocate_zeroed(*field.grid, greater(runs * sites * 8, 8), "the points of field", field.name);
        rows_ = runs;
    }

    double* next_row(StageState const& stage) override {
        row_ = (row_ + 1) % rows_;
        double* const values = static_cast<double*>(values_->data()) + row_ * sites;
        auto where = sites_on(*stage.grid);
        where.box.hi[0] = sites;
        for (auto& axis : where.geometry.axes)
            axis.period = 0; // The index along x numbers the sources.
        where.positions = static_cast<Vec<3, double> const*>(positions_->data());
        auto slots = bind_scalars(*origin.formula);
        slots[0] = {.data = values, .pitches = {1, 0, 0}};
        evaluate_formula(origin.points.kernels, *origin.formula, slots, where);
        return values;
    }

private:
    Shared<Allocation> positions_;
    Shared<Allocation> values_;
    Index rows_ = 1;
    Index row_ = 0;
};

class TableSource final : public Source {
public:
    TableSource(PointSet const& points, std::vector<double> const& samples)
        : Source(points, interpolate(points, true).weights), samples_(upload(*points.field, samples)) {
        auto const count = static_cast<Index>(samples.size());
        if (sites == 0 ? count != 0 : count % sites != 0)
            fail({"sources of \"", points.field->name, "\": ", count, " samples for ", sites,
                  " sources; give one for each source in each step"});
        steps_ = count / greater(sites, 1);
    }

    double* next_row(StageState const& stage) override {
        Index const step = stage.grid->step;
        return step < steps_ ? static_cast<double*>(samples_->data()) + step * sites : nullptr;
    }

private:
    Shared<Allocation> samples_;
    Index steps_ = 0;
};

class Feeder final : public Source {
public:
    Feeder(PointSet const& points, std::vector<InterpolationWeight> const& weights) : Source(points, weights) {}

    void feed(std::vector<double> const& samples) {
        samples_ = upload(*origin.points.field, samples);
        left_ = std::ssize(samples);
    }

    double* next_row(StageState const& /*stage*/) override {
        return left_ > 0 ? static_cast<double*>(samples_->data()) + (left_ -= sites) : nullptr;
    }

private:
    Shared<Allocation> samples_;
    Index left_ = 0;
};

template <class Kind>
Shared<Kind> make_action(PointSet const& points, auto const& strengths) {
    return within_memory({std::ssize(points.positions), " sources of \"", points.field->name, "\""},
                         [&] { return Shared<Kind>(std::in_place, points, strengths); });
}

} // namespace

Shared<StageState> make_source(PointSet const& points, Shared<StageState> const& formula) {
    StageBuilder builder(StageState::Kind::source, formula->name);
    builder.add(points.field).written = true;
    for (auto const& argument : formula->arguments) {
        if (argument.scalar)
            builder.add(argument.scalar);
        else if (argument.role == Role::number)
            builder.add(Role::number, argument.number);
    }
    return point_stage(builder, make_action<FormulaSource>(points, formula));
}

Shared<StageState> make_source(PointSet const& points, std::vector<double> const& samples) {
    StageBuilder builder(StageState::Kind::source, "sources");
    builder.add(points.field).written = true;
    return point_stage(builder, make_action<TableSource>(points, samples), samples);
}

Shared<StageState> make_feeder(PointSet const& points, Vec<3, int> const& offset) {
    auto weights = interpolate(points, false).weights;
    std::erase_if(weights, [&](InterpolationWeight const& weight) { return weight.beyond != offset; });
    for (auto& weight : weights)
        weight.beyond = {};
    StageBuilder builder(StageState::Kind::source, "adjoint of receivers");
    builder.add(points.field).written = true;
    return point_stage(builder, make_action<Feeder>(points, weights));
}

void feed(StageState const& feeder, std::vector<double> const& samples) {
    static_cast<Feeder&>(*feeder.action).feed(samples);
}

} // namespace suri::detail
