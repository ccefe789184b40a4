// Follows a step's reads and writes, to find what it carries into the next step and how it uses the time.
#include "dataflow.hpp"

#include <suri/analysis/wall_formula.hpp>
#include <suri/grid/boxes.hpp>

#include <algorithm>
#include <map>

namespace suri::detail {
namespace {

using StageKind = StageState::Kind;

double const* time_address(Plan const& plan) {
    return scalar_of(plan.grid, GridScalar::time)->data;
}

bool writes_scalar(StageState const& stage, double const* address) {
    return std::ranges::any_of(stage.arguments, [&](Argument const& argument) {
        return argument.written && argument.scalar && argument.scalar->data == address;
    });
}

/// Follows one step, and keeps track of the points that still hold what the step before it wrote.
class CarrySearch {
public:
    explicit CarrySearch(Plan const& plan) {
        for (auto const& planned : plan.stages)
            for (auto const& argument : planned.stage->arguments)
                if (argument.written && is_users(argument))
                    inherited_[key_of(argument)].push_back(written_points(*planned.stage, argument));
        for (auto const& planned : plan.stages)
            follow(planned);
    }

    StateParts carried;

private:
    static constexpr Box<3> everywhere{Vec<3>::all(-overflow / 4), Vec<3>::all(overflow / 4)};

    /// The grid's own scalars are its clock, and the results of blocking reductions.
    static bool is_users(Argument const& argument) {
        return argument.field || (argument.scalar && argument.scalar->memory != argument.scalar->grid->scalars);
    }

    static void const* key_of(Argument const& argument) {
        return argument.field ? static_cast<void const*>(&*argument.field) : argument.scalar->data;
    }

    static Box<3> written_points(StageState const& stage, Argument const& argument) {
        if (stage.kind == StageKind::source)
            return origin_of(stage).box;
        return argument.field ? intersection(argument.region, argument.field->owned()) : everywhere;
    }

    /// The result may hold more points than are read, but never fewer.
    static Box<3> read_points(StageState const& stage, Argument const& argument) {
        if (argument.evolves || (argument.field && stage.kind == StageKind::source))
            return written_points(stage, argument);
        if (argument.offsets.empty())
            return argument.scalar && !argument.written ? everywhere : Box<3>{};
        if (!argument.field || argument.reads_ghosts || !spans_all(argument.field->location))
            return everywhere;
        auto const box = stage.kind == StageKind::stencil ? stage.box : argument.region;
        return spread_by(box, argument.offsets);
    }

    void follow(PlannedStage const& planned) {
        auto const& stage = *planned.stage;
        if (stage.kind == StageKind::receivers && std::ranges::count(carried.receivers, planned.stage) == 0)
            carried.receivers.push_back(planned.stage);
        for (auto const& need : planned.needs)
            for_wall_arguments(*need.field, [&](Argument const& argument) { read(argument, everywhere); });
        for (auto const& argument : stage.arguments)
            read(argument, read_points(stage, argument));
        for (auto const& argument : stage.arguments)
            if (argument.written && is_users(argument))
                remove_box(inherited_[key_of(argument)], written_points(stage, argument));
    }

    void read(Argument const& argument, Box<3> const& points) {
        if (!is_users(argument))
            return;
        auto& boxes = inherited_[key_of(argument)];
        if (std::ranges::all_of(boxes, [&](Box<3> const& box) { return intersection(box, points).empty(); }))
            return;
        boxes.clear(); // This ensures that the part is listed only once.
        if (argument.field)
            carried.fields.push_back(argument.field);
        else
            carried.scalars.push_back(argument.scalar);
    }

    std::map<void const*, std::vector<Box<3>>> inherited_;
};

} // namespace

bool may_read_time(Plan const& plan) {
    bool reads = false;
    auto const look_at = [&, time = time_address(plan)](Argument const& argument) {
        reads |= argument.scalar && argument.scalar->data == time;
    };
    for (auto const& planned : plan.stages) {
        reads |= planned.stage->kind == StageKind::opaque;
        if (!is_tick(*planned.stage))
            std::ranges::for_each(planned.stage->arguments, look_at);
    }
    for (auto const& planned : plan.fields)
        for_wall_arguments(*planned.field, look_at);
    return reads;
}

bool has_fixed_time_step(Plan const& plan) {
    auto const changes = [&](Argument const& argument) {
        return argument.scalar && argument.scalar->memory != plan.grid->scalars &&
               std::ranges::any_of(plan.stages, [&](PlannedStage const& planned) {
                   return writes_scalar(*planned.stage, argument.scalar->data);
               });
    };
    return std::ranges::none_of(plan.stages, [&, time = time_address(plan)](PlannedStage const& planned) {
        auto const& stage = *planned.stage;
        return stage.kind == StageKind::opaque ||
               (writes_scalar(stage, time) && (!is_tick(stage) || std::ranges::any_of(stage.arguments, changes)));
    });
}

StateParts carried_parts(Plan const& plan, Kernels const& kernels) {
    auto parts = CarrySearch(plan).carried;
    parts.grid = plan.grid;
    parts.kernels = kernels;
    return parts;
}

} // namespace suri::detail
