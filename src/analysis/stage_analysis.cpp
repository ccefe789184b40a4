// Turns a footprint and the fields that it applies to into a stage's plain data, or into an error.
#include <suri/analysis/stage_state.hpp>
#include <suri/grid/metric.hpp>
#include <suri/grid/wrapped.hpp>

#include <algorithm>
#include <cfloat>
#include <cmath>

namespace suri::detail {
namespace {

void require_cells(StageState const& stage, FieldState const& field, int axis, Index distance, Index needed) {
    if (Index const cells = stage.grid->axes[axis].cells; cells < needed && !stage.grid->axes[axis].periodic)
        fail({"stage \"", stage.name, "\" reads \"", field.name, "\" ", distance, " cells away along ", axis_name(axis),
              ", but that axis has only ", cells, "; give it at least ", needed, ", or make it periodic"});
}

/// Says whether some of the stage's fields hold floats, and a float can hold the values of all its fields.
bool fits_floats(StageState const& stage) {
    auto const holds = [&](ElementType type) {
        return std::ranges::any_of(stage.arguments, [&](Argument const& argument) {
            return argument.field && !argument.field->is_metric() && argument.field->type == type;
        });
    };
    return holds(ElementType::float32) && !holds(ElementType::float64) && !holds(ElementType::int32);
}

class StageAnalysis {
public:
    explicit StageAnalysis(StageState& stage) : stage_(stage), arguments_(stage.arguments.data()) {}

    void run(Summary const& footprint, Read const* reads) {
        stage_.operations = footprint.operations;
        stage_.reads = footprint.count;
        stage_.has_non_finite_literal = footprint.has_non_finite_literal;
        stage_.in_float = stage_.code.evaluate == nullptr && fits_floats(stage_) && !needs_double_positions(stage_);
        check_ranges(footprint.derivative_axes | metric_axes());
        for (int i = 0; i < count(); ++i) {
            arguments_[i].evolves = contains(footprint.evolved, i);
            if (contains(footprint.written, i))
                add_output(arguments_[i], contains(footprint.written_twice, i));
            else if (arguments_[i].role == Role::reduction)
                fail({"stage \"", stage_.name, "\" gives nothing to its reduction into \"", arguments_[i].scalar->name,
                      "\"; assign to next() of it"});
        }
        for (int i = 0; i < footprint.count; ++i)
            add_read(reads[i]);
        check_stretching(footprint);
        check_profiles(footprint.position_axes);
        check_boxes();
        if (stage_.code.fill_cache != nullptr) {
            // Each cached term is computed wherever any of them is used.
            stage_.cached = footprint.cached;
            stage_.cached_offsets = footprint.cached_offsets;
            stage_.halo = stage_.halo + max(0 - footprint.cached_offsets.lo, footprint.cached_offsets.hi - 1);
        }
        provide_windows(stage_);
    }

private:
    int count() const { return static_cast<int>(stage_.arguments.size()); }

    /// The stage's numbers must fit the precision that it computes in. So must 1/h², even after averages have halved it
    /// a few times.
    void check_ranges(unsigned derivative_axes) const {
        bool const in_float = stage_.in_float;
        char const* const remedy = in_float ? "; choose other units, or use double fields" : "; choose other units";
        for (int i = 0; i < count(); ++i)
            if (double const number = arguments_[i].number;
                in_float && std::isfinite(number) && std::abs(number) > FLT_MAX)
                fail({"stage \"", stage_.name, "\": argument ", i + 1, ", ", number, ", is too large for a float",
                      remedy});
        double const limit = in_float ? 1e17 : 1e150;
        for (int axis = 0; axis < 3; ++axis)
            if (double const h = stage_.grid->geometry[axis].narrowest();
                contains(derivative_axes, axis) && (h > limit || h < 1 / limit))
                fail({"stage \"", stage_.name, "\" takes derivatives along ", axis_name(axis), ", whose spacing ", h,
                      " is not between ", 1 / limit, " and ", limit, remedy});
    }

    unsigned metric_axes() const {
        unsigned axes = 0;
        for (auto const& argument : stage_.arguments)
            if (argument.field && argument.field->is_metric() &&
                Metric::of(argument.field->metric).kind != MetricKind::position)
                axes |= 1U << Metric::of(argument.field->metric).axis;
        return axes;
    }

    /// A handle that was copied to a plain `Field` or `Grid` no longer tells the compiler of its stretched axes.
    void check_stretching(Summary const& footprint) const {
        bool const is_swept = stage_.kind == StageState::Kind::stencil;
        for (int axis = 0; axis < 3; ++axis) {
            auto const reads_along = [&](Argument const& input) {
                return !input.offsets.empty() && (input.offsets.lo[axis] < 0 || input.offsets.hi[axis] > 1);
            };
            if (stage_.grid->is_stretched(axis) && (stage_.stretched_axes >> axis & 1) == 0 &&
                (contains(footprint.derivative_axes | (is_swept ? footprint.position_axes : 0), axis) ||
                 std::ranges::any_of(stage_.arguments, reads_along)))
                fail({"stage \"", stage_.name, "\" works along ", axis_name(axis),
                      ", which is stretched, but the types of its handles have lost that; ",
                      "keep grids and fields as `auto`, or as decltype(make_field<double>(grid, name))"});
        }
    }

    /// All that a stage of profiles or slabs reads and writes must be the same along the axes that they lack.
    void check_profiles(unsigned position_axes) {
        auto const profile = std::ranges::find_if(stage_.arguments, [](Argument const& argument) {
            return argument.written && argument.field && !spans_all(argument.field->location);
        });
        stage_.writes_profiles = profile != stage_.arguments.end();
        if (!stage_.writes_profiles)
            return;
        auto const refuse = [&](Pieces why) {
            fail({"stage \"", stage_.name, "\" writes \"", profile->field->name, "\", ", join(why)});
        };
        for (auto const& other : stage_.arguments) {
            if (other.role == Role::reduction)
                refuse({"which is a profile or a slab, and also has a reduction; use two stages"});
            for (int axis = 0; axis < stage_.grid->dimensions && other.field; ++axis) {
                bool const has_axis = spans(profile->field->location, axis);
                if (other.written && has_axis != spans(other.field->location, axis))
                    refuse({"and also \"", other.field->name, "\", but only one of them varies along ", axis_name(axis),
                            "; use two stages"});
                if (!has_axis && !other.offsets.empty() && spans(other.field->location, axis))
                    refuse({"which does not vary along ", axis_name(axis), ", but reads \"", other.field->name,
                            "\", which does; reduce that with sum_into or mean_into first"});
                if (!has_axis && contains(position_axes, axis))
                    refuse({"which does not vary along ", axis_name(axis), ", but takes the position along that axis"});
            }
        }
    }

    /// A sweep loads a field at all of its points, so a stage that goes far beyond a box would defeat its purpose.
    void check_boxes() const {
        for (auto const& argument : stage_.arguments) {
            if (!argument.field || !argument.field->support || (!argument.written && argument.offsets.empty()))
                continue;
            auto const box = argument.field->all_points();
            if (intersection(stage_.box, {box.lo - stage_.halo - 1, box.hi + stage_.halo + 1}) != stage_.box &&
                !stage_.box.empty())
                fail({"stage \"", stage_.name, "\" computes the points ", describe_box(*stage_.grid, stage_.box),
                      ", but \"", argument.field->name, "\" exists only ", describe_box(*stage_.grid, box),
                      "; limit all that the stage writes with within(field, box)"});
        }
    }

    static bool same(Argument const& a, Argument const& b) {
        return a.field ? a.field == b.field : a.scalar && b.scalar && a.scalar->data == b.scalar->data;
    }

    /// Says whether two boxes meet. They may also meet across the ends of a periodic axis, since a time block computes
    /// the periodic image in place too.
    bool meet(Box<3> const& a, Box<3> const& b) const {
        bool all = !b.empty();
        for (int axis = 0; axis < 3; ++axis) {

            // This is the last image of `a` that begins below the end of `b`.
            Index const gap = b.hi[axis] - 1 - a.lo[axis];
            Index const by = gap - stage_.grid->geometry[axis].wrapped(gap);
            all &= a.lo[axis] + by < b.hi[axis] && b.lo[axis] < a.hi[axis] + by;
        }
        return all;
    }

    void add_output(Argument& output, bool twice) {
        bool first = true;
        for (auto const& other : stage_.arguments) {
            first &= !other.written;
            twice |= other.written && same(other, output);
        }
        if (twice)
            fail({"stage \"", stage_.name, "\" writes \"", output.field ? output.field->name : output.scalar->name,
                  "\" twice; assign next() or rate() of each once, or use two stages"});
        output.written = true;
        if (output.field)
            output.region = intersection(output.region, output.field->owned());
        stage_.box = hull(stage_.box, output.region);
        stage_.core = first ? output.region : intersection(stage_.core, output.region);
    }

    void add_read(Read const& read) {
        auto& input = arguments_[read.slot];
        Vec<3> const offset{read.x, read.y, read.z};
        input.offsets = hull(input.offsets, {offset, offset + 1});
        if (stage_.box.empty() || stage_.code.evaluate != nullptr)
            return;
        for (int i = 0; i < count(); ++i) {
            auto const& region = arguments_[i].region;
            if (!contains(read.outputs, i) || region.empty())
                continue;
            auto const touched = moved_by(region, offset);
            add_access(stage_, input, {region, {offset, offset + 1}});
            // This compares fields and not slots, since one field may be passed twice.
            for (auto& output : stage_.arguments)
                if (output.written && output.field == input.field && offset != Vec<3>{} && meet(touched, output.region))
                    output.target = 1;
        }
        for (int axis = 0; axis < 3; ++axis) {
            Index const distance = greater(offset[axis], -offset[axis]);
            if (!input.field->is_metric())
                require_cells(stage_, *input.field, axis, distance, distance);
            stage_.halo[axis] = greater(stage_.halo[axis], distance);
        }
    }

    StageState& stage_;
    Argument* arguments_;
};

} // namespace

bool needs_double_positions(StageState const& stage) {
    constexpr double most_cells = 1 << 15; // This many cells from zero, a float's error reaches 0.002 of a cell.
    auto const is_far = [&](AxisGeometry const& axis) {
        // Among equal cells, those at the ends lie furthest out.
        for (Index face = 0; face <= axis.cells && axis.cells > 0; face += axis.places != nullptr ? 1 : axis.cells)
            if (std::abs(axis.coordinate(face, true)) / most_cells > axis.width(face, true))
                return true;
        return false;
    };
    return fits_floats(stage) && std::ranges::count(stage.arguments, Role::position, &Argument::role) > 0 &&
           std::ranges::any_of(stage.grid->geometry.axes, is_far);
}

bool add_once(std::vector<AccessExtent>& accesses, AccessExtent const& access) {
    bool const is_new = std::ranges::find(accesses, access) == accesses.end();
    if (is_new)
        accesses.push_back(access);
    return is_new;
}

void require_ghosts(StageState& stage, FieldState const& field, int axis, Index layers) {
    if (!spans_all(field.location) || layers <= 0)
        return;
    if (field.wrapped && layers > field.wrapped->ghosts[axis])
        fail({"stage \"", stage.name, "\" needs ", layers, layers == 1 ? " ghost of \"" : " ghosts of \"", field.name,
              "\" along ", axis_name(axis), ", but its array has ", field.wrapped->ghosts[axis],
              "; give it more, or use a narrower stencil"});
    stage.ghost_widths.ghosts[axis] = greater(stage.ghost_widths.ghosts[axis], layers);
}

bool is_tick(StageState const& stage) {
    double const* const residue = scalar_of(stage.grid, GridScalar::time_residue)->data;
    return std::ranges::any_of(stage.arguments, [&](Argument const& argument) {
        return argument.written && argument.scalar && argument.scalar->data == residue;
    });
}

void provide_windows(StageState const& stage) {
    for (auto const& argument : stage.arguments)
        if (argument.field && !stage.box.empty() && (argument.written || !argument.offsets.empty()))
            provide_window(*argument.field, {stage.box.lo - stage.halo, stage.box.hi + stage.halo});
}

void add_access(StageState& stage, Argument& input, AccessExtent access) {
    auto const& field = *input.field;
    if (field.is_metric())
        return;
    for (int axis = 0; axis < 3 && field.support; ++axis) {
        if (!stage.grid->axes[axis].periodic) { // The storage holds zeros beyond the box, so nothing has to be filled.
            access.clip.lo[axis] = greater(access.clip.lo[axis], field.support->points.lo[axis]);
            access.clip.hi[axis] = lesser(access.clip.hi[axis], field.support->points.hi[axis]);
        }
    }
    if (field.support && access.from(access.region).empty())
        return;
    auto const touched = access.from(access.region);
    auto const points = field.points();
    auto const owned = field.owned();
    bool const caller_fills = field.wrapped && field.wrapped->caller_fills;
    for (int axis = 0; axis < 3 && spans_all(field.location) && !touched.empty(); ++axis) {
        Index const beyond = greater(-touched.lo[axis], touched.hi[axis] - points[axis]);
        Index const layers = greater(beyond, stage.grid->is_split(axis) ? access.depth()[axis] : 0);
        require_ghosts(stage, field, axis, layers);
        input.reads_callers_ghosts |= caller_fills && layers > 0;
        if (field.has_wall_faces(axis)) {
            stage.ghost_widths.above_cells[axis] = greater(stage.ghost_widths.above_cells[axis], beyond + 1);
            if (stage.grid->is_split(axis)) // A wall face may follow from another rank's point.
                stage.ghost_widths.ghosts[axis] = greater(stage.ghost_widths.ghosts[axis], 1);
        }
        if (caller_fills)
            stage.halo[axis] = greater(stage.halo[axis], layers);
    }
    if (caller_fills)
        return;
    if (stage.grid->ranks && spans_all(field.location) &&
        (access.depth() != Vec<3>{} || intersection(touched, owned) != touched))
        add_once(input.accesses, access);
    for (int axis = 0; axis < 3; ++axis) {
        if (!spans(field.location, axis))
            continue;
        input.reads_ghosts |= touched.lo[axis] < owned.lo[axis] || touched.hi[axis] > owned.hi[axis];
        for (int side = 0; side < 2; ++side) {
            Index const depth = side == 0 ? -touched.lo[axis] : touched.hi[axis] - points[axis];
            if (depth <= 0)
                continue;
            if (!stage.grid->axes[axis].periodic && field.walls[axis][side].kind == Wall::Kind::none)
                fail({"stage \"", stage.name, "\" reads \"", field.name, "\" ", depth, depth == 1 ? " cell" : " cells",
                      " beyond the ", side == 0 ? "low " : "high ", axis_name(axis),
                      " wall, where it has no boundary condition; give it one in make_field"});
            if (field.wall_weights[axis] && depth >= WallWeights::depth)
                fail({"stage \"", stage.name, "\" reads \"", field.name, "\" ", depth, " cells beyond a wall across ",
                      axis_name(axis), ", but its condition reaches only ", WallWeights::depth - 1});
            // A ghost's mirror image must be an owned point.
            require_cells(stage, field, axis, depth, depth + (field.has_wall_faces(axis) ? 1 : 0));
            // A periodic axis is filled only on the sides that are read, as a lattice's populations need.
            auto& [below, above] = input.ghost_depth;
            bool const is_periodic = stage.grid->axes[axis].periodic;
            below[axis] = greater(below[axis], side == 0 || !is_periodic ? depth : 0);
            above[axis] = greater(above[axis], side == 1 || !is_periodic ? depth : 0);
            stage.halo[axis] = greater(stage.halo[axis], depth);
        }
    }
}

Shared<StageState> StageBuilder::finish(StageCode const& code, Summary const& footprint, Read const* reads) {
    if (!stage_->grid)
        fail({"stage \"", stage_->name, "\" has no field or Scalar, and so no grid"});
    for (auto& argument : stage_->arguments)
        if (argument.role == Role::time)
            argument.scalar = scalar_of(stage_->grid, GridScalar::time);
    stage_->code = code;
    StageAnalysis(*stage_).run(footprint, reads);
    return stage_;
}

} // namespace suri::detail
