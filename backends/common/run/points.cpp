#include "box_taps.hpp"
#include "execute.hpp"

#include <suri/grid/storage.hpp>
#include <suri/ranks/collective.hpp>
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
public:
    PointOrigin origin;

protected:
    TapAction(PointSet const& points, bool injects)
        : origin{points}, sites(static_cast<Index>(points.positions.size())), injects_(injects) {
        for (Index site = 0; site < sites; ++site)
            add_taps(*points.field, site, points.positions[static_cast<std::size_t>(site)], all_taps);
        for (auto const& tap : all_taps)
            origin.box = hull(origin.box, {tap.point, tap.point + 1});
        auto taps = all_taps;
        for (std::size_t i = 0; i < taps.size() && !injects; ++i)
            taps[i] = {taps[i].point, static_cast<Index>(i), 1};
        auto const served = injects ? intersection(points.field.region, points.field->owned()) : points.field->held();
        std::erase_if(taps, [&](Tap const& tap) { return !served.contains(tap.point); });
        std::ranges::sort(taps, {},
                          [](Tap const& tap) { return std::tuple(place_of(tap.point), tap.site, tap.weight); });
        ordered_taps = taps;
        std::erase_if(taps, [&](Tap const& tap) { return !points.field->held().contains(tap.point); });

        std::vector<Index> starts;
        for (std::size_t i = 0; i <= taps.size(); ++i)
            if (i == 0 || i == taps.size() || !injects || taps[i].point != taps[i - 1].point)
                starts.push_back(static_cast<Index>(i));
        groups_ = static_cast<Index>(starts.size()) - 1;
        taps_ = upload(*points.field, taps);
        starts_ = upload(*points.field, starts);
    }

    ~TapAction() = default;

    /// `values` has one for each site.
    void apply(FieldState const& field, double* values) const {
        origin.points.launch(*field.grid,
                             {static_cast<Tap const*>(taps_->data()), static_cast<Index const*>(starts_->data()),
                              groups_, injects_, values, field.data(), field.type, field.layout.pitches});
    }

    /// What `apply` of a source does, with `values` in host memory.
    Shared<BoxAction> freeze_source(FieldState const& field, double const* values) const {
        std::vector<Tap> totals;
        for (auto const& tap : ordered_taps) {
            if (totals.empty() || totals.back().point != tap.point)
                totals.push_back({tap.point, 0, 0});
            totals.back().weight = std::fma(tap.weight, values[tap.site], totals.back().weight);
        }
        return Shared<BoxSource>(std::in_place, field, totals);
    }

    Index sites;
    std::vector<Tap> ordered_taps; ///< by point: a source's of all ranks, since they compute each other's halos
    std::vector<Tap> all_taps;     ///< of all ranks, site by site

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

    bool injects_;
    Index groups_ = 0;
    Shared<Allocation> taps_;
    Shared<Allocation> starts_;
};

class FormulaSource final : public TapAction {
public:
    FormulaSource(PointSet const& points, Shared<StageState> const& formula)
        : TapAction(points, true), positions_(upload(*points.field, points.positions)),
          values_(upload(*points.field, std::vector<double>(points.positions.size()))) {
        origin.formula = formula;
    }

    void run(Kernels const& kernels, StageState const& stage) override {
        apply(*stage.arguments[0].field, evaluate(kernels, *stage.grid));
    }

    Shared<BoxAction> freeze(Kernels const& kernels, StageState const& stage) override {
        return freeze_source(*stage.arguments[0].field, evaluate(kernels, *stage.grid));
    }

private:
    double* evaluate(Kernels const& kernels, GridState const& grid) const {
        auto where = sites_on(grid);
        where.box.hi[0] = sites;
        where.periods = {};
        where.positions = static_cast<Vec<3, double> const*>(positions_->data());
        auto slots = bind_scalars(*origin.formula);
        slots[0] = {.data = values_->data(), .pitches = {1, 0, 0}};
        evaluate_formula(kernels, *origin.formula, slots, where);
        return static_cast<double*>(values_->data());
    }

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

    Shared<BoxAction> freeze(Kernels const& /*kernels*/, StageState const& stage) override {
        if (Index const step = stage.grid->step; step < steps_)
            return freeze_source(*stage.arguments[0].field, static_cast<double*>(samples_->data()) + step * sites);
        return {};
    }

private:
    Shared<Allocation> samples_;
    Index steps_ = 0;
};

class Feeder final : public TapAction {
public:
    explicit Feeder(PointSet const& points) : TapAction(points, true) {}

    void feed(std::vector<double> const& samples) {
        samples_ = upload(*origin.points.field, samples);
        left_ = std::ssize(samples);
    }

    void run(Kernels const& /*kernels*/, StageState const& stage) override {
        if (left_ > 0)
            apply(*stage.arguments[0].field, static_cast<double*>(samples_->data()) + (left_ -= sites));
    }

private:
    Shared<Allocation> samples_;
    Index left_ = 0;
};

/// Rows of the taps' values wait on the device, so that few steps need a trip to the host or to other ranks. They are
/// weighed on the host, in an order that no split changes.
class Recorder final : public TapAction {
public:
    explicit Recorder(PointSet const& points)
        : TapAction(points, false), capacity_(std::clamp((Index{1} << 20) / greater(width_, 1), Index{1}, Index{256})),
          waiting_(upload(*points.field, std::vector<double>(static_cast<std::size_t>(capacity_ * width_)))) {}

    void run(Kernels const& /*kernels*/, StageState const& stage) override {
        apply(*stage.arguments[0].field, next_row(*stage.grid));
    }

    Shared<BoxAction> freeze(Kernels const& /*kernels*/, StageState const& stage) override {
        auto const keep = [this, &grid = *stage.grid](std::vector<double> const& row) {
            std::ranges::copy(row, next_row(grid));
        };
        return Shared<BoxReceivers>(std::in_place, *stage.arguments[0].field, ordered_taps, width_, keep);
    }

    std::vector<double>& collect(GridState const& grid) {
        std::vector<std::uint64_t> values(static_cast<std::size_t>(rows_ * width_));
        auto row = samples_.insert(samples_.end(), static_cast<std::size_t>(rows_ * sites), 0.0);
        rows_ = 0;
        copy_now(grid, values.data(), waiting_->data(), std::ssize(values) * 8);
        if (grid.ranks) // each has left zeros for the others' taps
            grid.ranks->combine(values.data(), std::ssize(values), Transport::Merge::bit_or);
        for (auto value = values.begin(); value != values.end(); row += sites)
            for (auto const& tap : all_taps)
                row[tap.site] += tap.weight * bit_cast<double>(*value++);
        return samples_;
    }

    void replace(std::vector<double> const& samples) {
        samples_ = samples;
        rows_ = 0;
    }

    using TapAction::sites;

private:
    double* next_row(GridState const& grid) {
        if (rows_ == capacity_)
            collect(grid);
        return static_cast<double*>(waiting_->data()) + rows_++ * width_;
    }

    Index width_ = std::ssize(all_taps);
    Index capacity_;
    Shared<Allocation> waiting_;
    Index rows_ = 0;
    std::vector<double> samples_;
};

namespace {

template <class T>
std::string digest_of(char const* what, std::vector<T> const& values) {
    return join({", ", std::ssize(values), " ", what, " #",
                 static_cast<Index>(digest(values.data(), values.size() * sizeof(T)) % 1'000'000'000)});
}

Shared<StageState> point_stage(StageBuilder& builder, PointSet const& points, Shared<Action> const& action,
                               std::vector<double> const& samples = {}) {
    auto const stage = builder.finish(action);
    if (stage->grid->ranks)
        stage->details =
            digest_of("positions", points.positions) + (samples.empty() ? "" : digest_of("samples", samples));
    return stage;
}

std::vector<double>& collect(StageState const& receivers) {
    if (auto const& ranks = receivers.grid->ranks)
        agree(*ranks, join({"the traces of \"", receivers.arguments[0].field->name, "\"", receivers.details}));
    return static_cast<Recorder&>(*receivers.action).collect(*receivers.grid);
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
    return point_stage(builder, points, Shared<FormulaSource>(std::in_place, points, formula));
}

Shared<StageState> make_source(PointSet const& points, std::vector<double> const& samples) {
    StageBuilder builder(StageState::Kind::source, "sources");
    builder.add(points.field).written = true;
    return point_stage(builder, points, Shared<TableSource>(std::in_place, points, samples), samples);
}

Shared<StageState> make_receivers(PointSet const& points) {
    StageBuilder builder(StageState::Kind::receivers, "receivers");
    builder.add({points.field, {{}, points.field->points()}}).offsets = {{}, Vec<3>::all(1)};
    return point_stage(builder, points, Shared<Recorder>(std::in_place, points));
}

std::vector<double> const& recorded(StageState const& receivers) {
    return collect(receivers);
}

void forget_recorded(StageState const& receivers) {
    collect(receivers).clear();
}

void replace_recorded(StageState const& receivers, std::vector<double> const& samples) {
    static_cast<Recorder&>(*receivers.action).replace(samples);
}

Index receiver_count(StageState const& receivers) {
    return static_cast<Recorder const&>(*receivers.action).sites;
}

PointOrigin const& origin_of(StageState const& stage) {
    return static_cast<TapAction const&>(*stage.action).origin;
}

Shared<StageState> make_feeder(PointSet const& points) {
    StageBuilder builder(StageState::Kind::source, "adjoint of receivers");
    builder.add(points.field).written = true;
    return point_stage(builder, points, Shared<Feeder>(std::in_place, points));
}

void feed(StageState const& feeder, std::vector<double> const& samples) {
    static_cast<Feeder&>(*feeder.action).feed(samples);
}

} // namespace suri::detail
