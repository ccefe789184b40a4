// Turns a footprint and the fields that it applies to into a stage's plain data, or into an error.
#include <suri/stencil/stage_state.hpp>

#include <algorithm>
#include <cfloat>
#include <cmath>

namespace suri::detail {
namespace {

class StageAnalysis {
public:
    explicit StageAnalysis(StageState& stage) : stage_(stage), arguments_(stage.arguments.data()) {}

    void run(AnyFootprint const& footprint) {
        find_grid();
        check_ranges(footprint.derivative_axes);
        for (int i = 0; i < count(); ++i)
            if (contains(footprint.written, i))
                add_output(arguments_[i], contains(footprint.written_twice, i));
        for (int i = 0; i < footprint.count; ++i)
            add_read(footprint.reads[i]);
    }

private:
    int count() const { return static_cast<int>(stage_.arguments.size()); }

    void find_grid() {
        FieldState const* first = nullptr;
        for (auto const& argument : stage_.arguments) {
            if (!argument.field)
                continue;
            if (first == nullptr)
                first = &*argument.field;
            if (argument.field->grid != first->grid)
                fail({"stage \"", stage_.name, "\": \"", first->name, "\" and \"", argument.field->name,
                      "\" belong to different grids; make all fields of a stage from one grid"});
            stage_.grid = first->grid;
        }
    }

    /// Numbers, and 1/h² with the halves of some means, must fit the precision that the stage computes in.
    void check_ranges(unsigned derivative_axes) const {
        bool const in_float = std::ranges::none_of(stage_.arguments, [](Argument const& argument) {
            return argument.field && argument.field->element_bytes == sizeof(double);
        });
        char const* const remedy = in_float ? "; choose other units, or use double fields" : "; choose other units";
        for (int i = 0; i < count(); ++i)
            if (double const number = arguments_[i].number;
                in_float && std::isfinite(number) && std::abs(number) > FLT_MAX)
                fail({"stage \"", stage_.name, "\": argument ", i + 1, ", ", number, ", is too large for a float",
                      remedy});
        double const limit = in_float ? 1e17 : 1e150;
        for (int axis = 0; axis < 3; ++axis)
            if (double const h = spacing(stage_.grid->axes[axis]);
                contains(derivative_axes, axis) && (h > limit || h < 1 / limit))
                fail({"stage \"", stage_.name, "\" takes derivatives along ", axis_name(axis), ", whose spacing ", h,
                      " is not between ", 1 / limit, " and ", limit, remedy});
    }

    void add_output(Argument& output, bool twice) {
        bool first = true;
        for (auto const& other : stage_.arguments) {
            first &= !other.written;
            twice |= other.written && other.field == output.field;
        }
        if (twice)
            fail({"stage \"", stage_.name, "\" writes \"", output.field->name,
                  "\" twice; assign next() of each field once, or use two stages"});
        output.written = true;
        output.region = output.field->owned();
        stage_.box = hull(stage_.box, output.region);
        stage_.core = first ? output.region : intersection(stage_.core, output.region);
    }

    void add_read(Read const& read) {
        auto& input = arguments_[read.argument];
        Vec<3> const offset = read.offset;
        input.offsets = hull(input.offsets, {offset, offset + 1});
        if (stage_.box.empty())
            return;
        for (int i = 0; i < count(); ++i) {
            auto& output = arguments_[i];
            // By field, not by argument: one field may be passed twice.
            output.swaps |= output.written && output.field == input.field && offset != Vec<3>{};
            if (contains(read.outputs, i))
                add_ghosts(input, {output.region.lo + offset, output.region.hi + offset});
        }
        for (int axis = 0; axis < 3; ++axis) {
            Index const reach = greater(greater(offset[axis], -offset[axis]), input.ghost_depth[axis]);
            require_cells(input, axis, reach, reach);
            stage_.halo[axis] = greater(stage_.halo[axis], reach);
        }
    }

    void add_ghosts(Argument& input, Box<3> const& touched) {
        auto const& field = *input.field;
        auto const points = field.points();
        input.reads_ghosts |= intersection(touched, field.owned()) != touched;
        for (int axis = 0; axis < 3; ++axis) {
            for (int side = 0; side < 2; ++side) {
                Index const depth = side == 0 ? -touched.lo[axis] : touched.hi[axis] - points[axis];
                if (depth <= 0)
                    continue;
                if (!stage_.grid->axes[axis].periodic && field.walls[axis][side].kind == Wall::Kind::none)
                    fail({"stage \"", stage_.name, "\" reads \"", field.name, "\" ", depth,
                          depth == 1 ? " cell" : " cells", " beyond the ", side == 0 ? "low " : "high ",
                          axis_name(axis), " wall, where it has no boundary condition; give it one in make_field"});
                // A ghost's mirror image must be an owned point.
                require_cells(input, axis, depth, depth + (field.has_wall_faces(axis) ? 1 : 0));
                input.ghost_depth[axis] = greater(input.ghost_depth[axis], depth);
            }
        }
    }

    void require_cells(Argument const& input, int axis, Index reach, Index needed) const {
        if (Index const cells = stage_.grid->axes[axis].cells; cells < needed)
            fail({"stage \"", stage_.name, "\" reads \"", input.field->name, "\" ", reach, " cells away along ",
                  axis_name(axis), ", but that axis has only ", cells, "; give it at least ", needed});
    }

    StageState& stage_;
    Argument* arguments_;
};

} // namespace

Shared<StageState> make_stage_state(TypeName name, StageCode const& code, AnyFootprint const& footprint,
                                    std::initializer_list<GivenArgument> arguments) {
    Shared<StageState> const stage(std::in_place, name, code);
    for (auto const& given : arguments)
        stage->arguments.push_back({given.field != nullptr ? *given.field : Shared<FieldState>(), given.number});
    StageAnalysis(*stage).run(footprint);
    return stage;
}

} // namespace suri::detail
