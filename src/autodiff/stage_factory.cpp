// Resolves the boxes of variables into masks, copies the expressions into a stage's own graph, and chooses between the
// interpreter and generated code.
#include "stage_factory.hpp"

#include "interpreted_stage.hpp"

#include <suri/grid/metric_field.hpp>
#include <suri/jit/generate.hpp>

#include <algorithm>

namespace suri::detail::autodiff {
namespace {

/// Turns reads beyond a variable's box into zeros and masks, as far as the stage's points can reach there.
class Resolver {
public:
    Resolver(Expressions& expressions, Box<3> const& points)
        : expressions_(expressions), grid_(*expressions.grid), points_(points) {}

    NodeId operator()(NodeId value) {
        return expressions_.rewrite(value, [&](NodeId node) { return leaf(node); }, rewritten_);
    }

private:
    NodeId leaf(NodeId id) {
        auto node = expressions_[id];
        if (node.opcode == Opcode::position || node.opcode == Opcode::index)
            node.offset[0] = within_period(node.slot, node.offset[0]);
        if (node.opcode == Opcode::position && grid_.is_stretched(node.slot))
            return stretched_position(node);
        if (node.opcode == Opcode::position)
            return expressions_.coordinate_leaf(node);
        if (node.opcode == Opcode::index)
            return shifted_index(node.slot, node.offset[0]);
        if (node.opcode != Opcode::read)
            return NodeId::none;

        auto variable = expressions_.variable(id);
        for (int axis = 0; axis < 3; ++axis)
            node.offset[axis] = within_period(axis, node.offset[axis]);
        if (intersection(moved(points_, Vec<3>(node.offset)), unbounded(grid_, variable.box)).empty())
            return expressions_.literal(node.kind, 0);
        bool const is_masked = std::exchange(variable.outside, Variable::Outside::unused) == Variable::Outside::masked;
        NodeId const value =
            variable.of.field ? expressions_.read(variable, node.offset, node.kind) : expressions_.number(1);
        if (!is_masked)
            return value;
        NodeId mask = truth(true);
        for (int axis = 2; axis >= 0; --axis)
            mask = expressions_.apply(Opcode::logical_and, mask,
                                      in_range(axis, moved(variable.box, 0 - Vec<3>(node.offset))));
        return expressions_.apply(Opcode::select, mask, value, Expressions::zero);
    }

    /// Only a wall's formula has such a leaf. A stencil reads these positions from a metric.
    NodeId stretched_position(Node const& position) {
        bool const on_faces = position.offset[1] != 0;
        auto& metric = positions_[position.slot][on_faces ? 1 : 0];
        if (!metric)
            metric = make_metric_field(expressions_.grid, {MetricKind::position, position.slot, on_faces});
        Vec<3, int> offset;
        offset[position.slot] = position.offset[0];
        return expressions_.read({{metric}}, offset);
    }

    int within_period(int axis, int offset) const {
        return grid_.axes[axis].periodic ? static_cast<int>(offset % grid_.axes[axis].cells) : offset;
    }

    NodeId truth(bool value) { return expressions_.literal(Kind::condition, value ? 1 : 0); }
    NodeId index(int axis) {
        return expressions_.coordinate_leaf({.opcode = Opcode::index, .kind = Kind::integer, .slot = axis});
    }

    NodeId shifted_index(int axis, int offset) {
        if (!grid_.axes[axis].periodic || offset == 0)
            return expressions_.apply(Opcode::add, index(axis), expressions_.integer(offset));
        Index const cells = grid_.axes[axis].cells;
        return expressions_.apply(Opcode::modulo,
                                  expressions_.apply(Opcode::add, index(axis), expressions_.integer(offset + cells)),
                                  expressions_.integer(cells));
    }

    NodeId in_range(int axis, Box<3> const& box) {
        Index const period = grid_.axes[axis].periodic ? grid_.axes[axis].cells : 0;
        if (period > 0 && box.extents()[axis] >= period)
            return truth(true);
        NodeId any = truth(false);
        for (Index image = -period; image <= period; image += greater(period, 1)) {
            Index const lo = box.lo[axis] + image;
            Index const hi = box.hi[axis] + image;
            if (hi <= points_.lo[axis] || lo >= points_.hi[axis])
                continue;
            NodeId const above = lo <= points_.lo[axis]
                                     ? truth(true)
                                     : expressions_.apply(Opcode::less_equal, expressions_.integer(lo), index(axis));
            NodeId const below = hi >= points_.hi[axis]
                                     ? truth(true)
                                     : expressions_.apply(Opcode::less, index(axis), expressions_.integer(hi));
            any = expressions_.apply(Opcode::logical_or, any, expressions_.apply(Opcode::logical_and, above, below));
        }
        return any;
    }

    Expressions& expressions_;
    GridState const& grid_;
    Box<3> points_;
    std::unordered_map<NodeId, NodeId> rewritten_;
    Shared<FieldState> positions_[3][2];
};

/// Gives a stage its arguments, and builds the graph whose slots are those arguments.
class Assembly {
public:
    Assembly(StageState& stage, Expressions& expressions, std::vector<Assignment> results) : stage_(stage) {
        std::vector<NodeId> roots;
        for (auto& result : results) {
            result.value = expressions.convert(Kind::real, result.value);
            auto& output = argument(slot_of({result.to}));
            output.written = true;
            output.region = result.region;
            roots.push_back(result.value);
        }
        auto const made = expressions.graph().translate(expressions.needed_by(roots), [&](Node const& node) {
            return is_variable(node) ? read(node, expressions.variable(node)) : graph.add(node);
        });
        // Adding zero makes every zero positive, whatever lay beyond the masks.
        for (auto const& result : results)
            graph.outputs.push_back(
                {slot_of({result.to}),
                 graph.add({Opcode::add, Kind::real, {made[result.value], Expressions::zero, NodeId::none}}), false});
    }

    Graph graph;

private:
    Argument& argument(int slot) { return stage_.arguments[static_cast<std::size_t>(slot)]; }

    int slot_of(Variable const& variable) {
        auto const& [field, scalar] = variable.of;
        Argument const wanted{.role = field || variable.as_itself ? Role::field : Role::scalar,
                              .field = field,
                              .scalar = scalar,
                              .as_itself = field && variable.as_itself,
                              .region = field ? field->all_points() : Box<3>{}};
        auto found = std::ranges::find_if(stage_.arguments, [&](Argument const& other) {
            return quantity_of(other) == variable.of && other.role == wanted.role &&
                   other.as_itself == wanted.as_itself;
        });
        if (found == stage_.arguments.end())
            found = stage_.arguments.insert(found, wanted);
        return static_cast<int>(found - stage_.arguments.begin());
    }

    NodeId read(Node node, Variable const& variable) {
        node.slot = slot_of(variable);
        if (node.opcode == Opcode::number)
            return graph.add(node);
        auto& input = argument(node.slot);
        Box<3> const offset{Vec<3>(node.offset), Vec<3>(node.offset) + 1};
        input.offsets = hull(input.offsets, offset);
        if (stage_.kind == StageState::Kind::stencil) {
            AccessExtent const extent{stage_.box, offset, unbounded(*stage_.grid, variable.box)};
            add_access(stage_, input, extent);
            stage_.halo = max(stage_.halo, extent.depth());
            if (input.written && offset.lo != Vec<3>{} &&
                !intersection(moved(stage_.box, offset.lo), unbounded(*stage_.grid, input.region)).empty())
                input.target = 1;
        }
        return graph.add(node);
    }

    StageState& stage_;
};

void attach_bytecode(BackendTable const& backend_table, StageState& stage, Graph const& graph, int most_slots) {
    if (std::ssize(stage.arguments) > most_slots)
        fail({"\"", stage.name, "\" would take ", Index{std::ssize(stage.arguments)},
              " fields and scalars, but there is room for ", most_slots, "; split the stage in two"});
    stage.attachments.set(Shared<InterpretedStage>(std::in_place, backend_table, graph, stage));
    stage.code = InterpretedStage::code_for(stage);
}

} // namespace

Shared<StageState> StageFactory::stencil(std::string const& name, Expressions& expressions,
                                         std::vector<Assignment> const& results, bool in_float) const {
    Shared<StageState> const stage(std::in_place, StageState::Kind::stencil, name);
    stage->grid = grid;
    stage->in_float = in_float;
    stage->core = everywhere;
    for (auto const& result : results) {
        stage->writes_profiles = !spans_all(result.to.field->location);
        stage->box = hull(stage->box, result.region);
        stage->core = intersection(stage->core, result.region);
    }
    auto resolved = results;
    for (Resolver resolve(expressions, stage->box); auto& result : resolved)
        result.value = resolve(result.value);
    Assembly const assembly(*stage, expressions, resolved);
    provide_windows(*stage);
    stage->ghost_widths = wider(stage->ghost_widths,
                                {stage->halo, stage->halo + min(all_points(*grid).hi - grid->cells(), Vec<3>::all(1))});
    std::vector<Read> reads;
    auto const summary = summarise(assembly.graph, reads);
    stage->operations = summary.operations;
    stage->reads = summary.count;
    attach_bytecode(backend_table, *stage, assembly.graph, max_derived_slots);

#if SURI_CAN_GENERATE
    // The choice depends on the whole grid, so that it computes alike on any number of ranks.
    constexpr Index worth_compiling = 4096;
    Index const points = product(stage->box.extents());
    bool const is_thick = 4 * points > product(grid->cells());
    if (runs_with != suri::autodiff::Code::interpreted &&
        (points >= worth_compiling ? is_thick || points >= 16 * worth_compiling
                                   : is_thick && runs_with == suri::autodiff::Code::generated))
        return jit::generate_stage(*stage, assembly.graph,
                                   {{nullptr,
                                     {in_float, false, backend_table.has_fma,
                                      in_float ? backend_table.float_lanes : backend_table.double_lanes},
                                     backend_table.launcher},
                                    {}});
#endif
    return stage;
}

Shared<StageState> StageFactory::formula(std::string const& name, Expressions& expressions,
                                         std::vector<Assignment> const& results) const {
    Shared<StageState> const stage(std::in_place, StageState::Kind::scalars, name);
    stage->grid = grid;
    attach_bytecode(backend_table, *stage, Assembly(*stage, expressions, results).graph, max_formula_slots);
    return stage;
}

} // namespace suri::detail::autodiff
