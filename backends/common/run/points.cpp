#include "execute.hpp"

#include <suri/grid/storage.hpp>
#include <suri/run/points.hpp>

#include <algorithm>
#include <cmath>
#include <tuple>

namespace suri::detail {

template <class T>
Shared<Allocation> upload(FieldState const& field, std::vector<T> const& values) {
    auto const bytes = static_cast<Index>(values.size() * sizeof(T));
    auto const memory = allocate_zeroed(*field.grid, greater(bytes, 8), "the points of field", field.name);
    copy_now(*field.grid, memory->data(), values.data(), bytes);
    return memory;
}

/// What sources and receivers share.
class TapAction : public Action {
protected:
    TapAction(PointSet const& points, bool injects)
        : sites(static_cast<Index>(points.positions.size())), launch_(points.launch), injects_(injects) {
        std::vector<Tap> taps;
        for (Index site = 0; site < sites; ++site)
            add_taps(*points.field, site, points.positions[static_cast<std::size_t>(site)], taps);
        auto const pitches = points.field->layout.pitches;
        auto const group_of = [&](Tap const& tap) { return injects ? dot(tap.point, pitches) : tap.site; };
        if (injects)
            std::erase_if(taps, [&](Tap const& tap) { return !points.field.region.contains(tap.point); });
        std::ranges::sort(taps, {}, [&](Tap const& tap) {
            return std::tuple(group_of(tap), tap.site, dot(tap.point, pitches), tap.weight);
        });

        std::vector<Index> starts;
        for (std::size_t i = 0; i <= taps.size(); ++i)
            if (i == 0 || i == taps.size() || group_of(taps[i]) != group_of(taps[i - 1]))
                starts.push_back(static_cast<Index>(i));
        groups_ = static_cast<Index>(starts.size()) - 1;
        taps_ = upload(*points.field, taps);
        starts_ = upload(*points.field, starts);
    }

    ~TapAction() = default;

    /// `values` has one for each site.
    void apply(FieldState const& field, double* values) const {
        launch_(*field.grid, {static_cast<Tap const*>(taps_->data()), static_cast<Index const*>(starts_->data()),
                              groups_, injects_, values, field.data(), field.type, field.layout.pitches});
    }

    Index sites;

private:
    void add_taps(FieldState const& field, Index site, Vec<3, double> const& position, std::vector<Tap>& taps) const {
        auto const& grid = *field.grid;
        Vec<3> below;
        Vec<3, double> share; // of the point above
        for (int a = 0; a < grid.rank; ++a) {
            auto const& axis = grid.axes[a];
            if (std::isnan(position[a]) || position[a] < axis.origin || position[a] > axis.origin + axis.length ||
                axis.cells == 0)
                fail({injects_ ? "source " : "receiver ", site, " of \"", field.name, "\" lies at ", axis_name(a),
                      " = ", position[a], ", outside the grid, which spans ", axis.origin, " to ",
                      axis.origin + axis.length});
            double const cells = (position[a] - coordinate(grid, field.location, a, 0)) / spacing(axis);
            below[a] = static_cast<Index>(std::floor(cells));
            share[a] = cells - std::floor(cells);
        }
        auto const points = field.points();
        Vec<3> corner;
        do {
            Tap tap{below + corner, site, 1};
            for (int a = 0; a < 3; ++a) {
                tap.weight *= corner[a] == 1 ? share[a] : 1 - share[a];
                // Between a wall and the outermost point, that point stands for the missing one too.
                tap.point[a] = grid.axes[a].periodic ? (tap.point[a] + points[a]) % points[a]
                                                     : std::clamp(tap.point[a], Index{0}, points[a] - 1);
            }
            if (tap.weight != 0)
                taps.push_back(tap);
        } while (advance(corner, Vec<3>::all(2)));
    }

    void (*launch_)(GridState const&, TapGroups const&);
    bool injects_;
    Index groups_ = 0;
    Shared<Allocation> taps_;
    Shared<Allocation> starts_;
};

class FormulaSource final : public TapAction {
public:
    FormulaSource(PointSet const& points, Shared<StageState> const& formula)
        : TapAction(points, true), formula_(formula), positions_(upload(*points.field, points.positions)),
          values_(upload(*points.field, std::vector<double>(points.positions.size()))) {}

    void run(Kernels const& kernels, StageState const& stage) override {
        auto where = sites_on(*stage.grid);
        where.box.hi[0] = sites;
        where.periods = {};
        where.positions = static_cast<Vec<3, double> const*>(positions_->data());
        auto slots = bind_scalars(*formula_);
        slots[0] = {.data = values_->data(), .pitches = {1, 0, 0}};
        evaluate_formula(kernels, *formula_, slots, where);
        apply(*stage.arguments[0].field, static_cast<double*>(values_->data()));
    }

private:
    Shared<StageState> formula_;
    Shared<Allocation> positions_;
    Shared<Allocation> values_;
};

class TableSource final : public TapAction {
public:
    TableSource(PointSet const& points, std::vector<double> const& samples)
        : TapAction(points, true), samples_(upload(*points.field, samples)) {
        auto const count = static_cast<Index>(samples.size());
        if (sites == 0 ? count != 0 : count % sites != 0)
            fail({"sources of \"", points.field->name, "\": ", count, " samples for ", sites,
                  " sources; give one for each source in each step"});
        steps_ = count / greater(sites, 1);
    }

    void run(Kernels const& /*kernels*/, StageState const& stage) override {
        if (Index const step = stage.grid->step; step < steps_)
            apply(*stage.arguments[0].field, static_cast<double*>(samples_->data()) + step * sites);
    }

private:
    Shared<Allocation> samples_;
    Index steps_ = 0;
};

/// Rows wait on the device, so that few steps need a trip to the host.
class Recorder final : public TapAction {
public:
    explicit Recorder(PointSet const& points)
        : TapAction(points, false), capacity_(std::clamp((Index{1} << 20) / greater(sites, 1), Index{1}, Index{256})),
          waiting_(upload(*points.field, std::vector<double>(static_cast<std::size_t>(capacity_ * sites)))) {}

    void run(Kernels const& /*kernels*/, StageState const& stage) override {
        if (rows_ == capacity_)
            collect(*stage.grid);
        apply(*stage.arguments[0].field, static_cast<double*>(waiting_->data()) + rows_++ * sites);
    }

    std::vector<double>& collect(GridState const& grid) {
        auto const old = samples_.size();
        samples_.resize(old + static_cast<std::size_t>(rows_ * sites));
        copy_now(grid, samples_.data() + old, waiting_->data(), std::exchange(rows_, 0) * sites * 8);
        return samples_;
    }

private:
    Index capacity_;
    Shared<Allocation> waiting_;
    Index rows_ = 0;
    std::vector<double> samples_;
};

namespace {

Shared<StageState> source_stage(FieldPart const& field, std::string_view name, Shared<Action> const& action,
                                std::vector<Argument> const& formula_arguments = {}) {
    StageBuilder builder(StageState::Kind::source, name);
    builder.add(field).written = true;
    for (auto const& argument : formula_arguments)
        if (argument.scalar)
            builder.add(argument.scalar);
    return builder.finish(action);
}

} // namespace

Shared<StageState> make_source(PointSet const& points, Shared<StageState> const& formula) {
    return source_stage(points.field, formula->name, Shared<FormulaSource>(std::in_place, points, formula),
                        formula->arguments);
}

Shared<StageState> make_source(PointSet const& points, std::vector<double> const& samples) {
    return source_stage(points.field, "sources", Shared<TableSource>(std::in_place, points, samples));
}

Shared<StageState> make_receivers(PointSet const& points) {
    StageBuilder builder(StageState::Kind::receivers, "receivers");
    builder.add({points.field, {{}, points.field->points()}}).offsets = {{}, Vec<3>::all(1)};
    return builder.finish(Shared<Recorder>(std::in_place, points));
}

std::vector<double> const& recorded(StageState const& receivers) {
    return static_cast<Recorder&>(*receivers.action).collect(*receivers.grid);
}

void forget_recorded(StageState const& receivers) {
    static_cast<Recorder&>(*receivers.action).collect(*receivers.grid).clear();
}

} // namespace suri::detail
