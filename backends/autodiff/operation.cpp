#include "operation.hpp"

#include <suri/autodiff/misfit.hpp>
#include <suri/autodiff/rules.hpp>
#include <suri/grid/boxes.hpp>

#include <algorithm>

namespace suri::detail::autodiff {
namespace {

bool is_frozen(StageState const& stage) {
    return stage.rules && stage.rules->is_frozen;
}

/// What the stage reads of a field, through any of its slots.
Box<3> box_read(StageState const& stage, Shared<FieldState> const& field) {
    Box<3> box;
    Vec<3> depth;
    for (auto const& argument : stage.arguments) {
        if (argument.field != field)
            continue;
        depth = max(depth, argument.ghost_depth);
        if (!argument.offsets.empty())
            box = hull(box, {stage.box.lo + argument.offsets.lo, stage.box.hi + argument.offsets.hi - 1});
        if (argument.evolves)
            box = hull(box, argument.region);
    }
    for (int axis = 0; axis < 3; ++axis) {
        auto const reach = [&](int side) {
            return field->walls[axis][side].kind == Wall::Kind::none ? 0 : depth[axis];
        };
        bool const has_axis = spans(field->location, axis);
        box.lo[axis] = has_axis ? greater(box.lo[axis], -reach(0)) : everywhere.lo[axis];
        box.hi[axis] = has_axis ? lesser(box.hi[axis], field->points()[axis] + reach(1)) : everywhere.hi[axis];
        if (stage.grid->axes[axis].periodic) {
            box.lo[axis] = everywhere.lo[axis];
            box.hi[axis] = everywhere.hi[axis];
        }
    }
    return box;
}

/// 1 / (1/a + 1/b) in a form that passes through no infinity where a or b is zero; or -1 if `sum` is not such.
int without_reciprocals(Algebra& algebra, int sum) {
    auto const is_reciprocal = [&](int node) {
        return algebra[node].code == Code::divide && algebra.is(algebra[node].operands[0], 1);
    };
    if (algebra[sum].code != Code::add || !std::ranges::all_of(algebra[sum].inputs(), is_reciprocal))
        return -1;
    int const a = algebra[algebra[sum].operands[0]].operands[1];
    int const b = algebra[algebra[sum].operands[1]].operands[1];
    int const is_b_less = algebra.apply(Code::less, algebra.apply(Code::abs, b), algebra.apply(Code::abs, a));
    int const small = algebra.apply(Code::select, is_b_less, b, a);
    int const large = algebra.apply(Code::select, is_b_less, a, b);
    int const value = algebra.apply(
        Code::divide, small, algebra.apply(Code::add, algebra.number(1), algebra.apply(Code::divide, small, large)));
    return algebra.apply(Code::select, algebra.apply(Code::equal, large, Algebra::zero), Algebra::zero, value);
}

int import_operation(Algebra& algebra, Code code, Kind kind, int a, int b, int c) {
    if (kind == Kind::uniform)
        return algebra.apply_uniform(code, a, b, c);
    if (code == Code::divide && kind == Kind::real) { // a harmonic mean?
        int sum = b;
        int factor = algebra.number(1);
        if (auto const node = algebra[b]; node.code == Code::multiply) {
            bool const leads = algebra[node.operands[0]].code == Code::literal;
            factor = node.operands[leads ? 0 : 1];
            sum = node.operands[leads ? 1 : 0];
        }
        if (int const mean = algebra[factor].code == Code::literal ? without_reciprocals(algebra, sum) : -1; mean >= 0)
            return algebra.apply(Code::multiply, algebra.apply(Code::divide, a, factor), mean);
    }
    int const result = algebra.apply(code, a, b, c);
    return kind == Kind::real && algebra[result].kind == Kind::condition
               ? algebra.apply(Code::select, result, algebra.number(1), Algebra::zero)
               : result;
}

/// What an integrator makes of a rate.
void add_substep(TracedStage& traced, Argument const& output, int rate) {
    auto const& substep = traced.stage->substep;
    auto& [algebra, is_on_grid, assignments] = traced.operations[0];
    Quantity const field{output.field};
    auto const state = [&, &algebra = algebra](int buffer) {
        return algebra.read({field, buffer, box_read(*traced.stage, output.field)});
    };
    int const now = state(0);
    int const earlier = state(substep.earlier);
    int const dt = substep.dt_scalar ? algebra.read({{.scalar = substep.dt_scalar}}) : algebra.number(substep.dt);
    int const start =
        algebra.apply(Code::mul_add, algebra.apply(Code::subtract, earlier, now), algebra.number(substep.pull), now);
    int const stride = algebra.apply(Code::multiply, algebra.number(substep.weight), dt);
    assignments.push_back({field, algebra.apply(Code::mul_add, rate, stride, start), output.region, output.target});
    if (substep.updates_third)
        assignments.push_back(
            {field,
             algebra.apply(Code::mul_add, algebra.apply(Code::subtract, state(2), earlier), algebra.number(0.5), now),
             output.region, 2});

    for (auto const& rest : boxes_around(output.field->owned(), output.region)) {
        auto& copy = traced.operations.emplace_back(Algebra(traced.stage->grid), true);
        copy.assignments.push_back({field, copy.algebra.read({field, 0, rest}), rest, output.target});
    }
}

void trace_functor(TracedStage& traced, StageState const& stage, void (*call)()) {
    auto const graph = symbolic::trace(call);
    auto& algebra =
        traced.operations.emplace_back(Algebra(stage.grid), stage.kind == StageState::Kind::stencil).algebra;
    auto const leaf = [&](Node const& node) {
        if (node.code != Code::read)
            return algebra.place(node);
        auto const& field = argument_at(stage, node.slot).field;
        return algebra.read({.of = {field}, .box = box_read(stage, field), .is_frozen = is_frozen(stage)}, node.offset,
                            node.kind);
    };
    auto const values = import_graph(algebra, stage, graph, leaf, is_frozen(*traced.stage));
    for (auto value = values.begin(); auto const& output : graph.outputs) {
        auto const& argument = argument_at(stage, output.slot);
        if (output.is_rate)
            add_substep(traced, argument, *value++);
        else
            traced.operations[0].assignments.push_back(
                {quantity_of(argument), *value++, argument.region, 0, argument.reduction});
    }
}

void trace_frozen(TracedStage& traced) {
    for (auto const& argument : traced.stage->arguments)
        if (argument.written)
            traced.operations.emplace_back(Algebra(traced.stage->grid), bool{argument.field})
                .assignments.push_back(
                    {quantity_of(argument), Algebra::zero,
                     argument.field ? intersection(argument.region, argument.field->owned()) : Box<3>{}});
}

} // namespace

void append(Traceable& to, Part const& part) {
    if (part.stage != nullptr)
        to.stages.push_back(*part.stage);
    else
        for (auto const& planned : part.plan->stages)
            to.stages.push_back(planned.stage);
}

Shared<StageState> with_rules(StageState const& stage, Rules const& rules) {
    Shared<StageState> const copy(std::in_place, stage);
    auto all = rules;
    if (stage.rules && !rules.is_frozen) {
        all.adjoint = all.adjoint ? all.adjoint : stage.rules->adjoint;
        all.tangent = all.tangent ? all.tangent : stage.rules->tangent;
    }
    if (!rules.is_frozen && std::ranges::any_of(stage.arguments, &Argument::evolves))
        fail({"stage \"", stage.name,
              "\" gives rates, so it cannot take a derivative of yours; compute the rate into "
              "a field in a stage of its own, and give that one the derivative"});
    copy->rules = Shared<Rules>(std::in_place, all);
    return copy;
}

MisfitTerms add_misfits(MisfitTerms first, MisfitTerms const& second) {
    auto const add = [](auto& to, auto const& more) { to.insert(to.end(), more.begin(), more.end()); };
    add(first.finish.stages, second.finish.stages);
    add(first.finish.tracers, second.finish.tracers);
    add(first.scalars, second.scalars);
    add(first.traces, second.traces);
    return first;
}

std::vector<int> import_graph(Algebra& algebra, StageState const& stage, Graph const& graph,
                              std::function<int(Node const&)> const& leaf, bool is_frozen) {
    bool const has_narrow_numbers =
        stage.in_float && std::ranges::none_of(stage.arguments, [](Argument const& argument) {
            return argument.role == Role::time || argument.role == Role::index || argument.role == Role::step_number;
        });
    Table<int> made(graph.size());
    auto const of = [&](int node) { return node < 0 ? node : made[node]; };
    auto const import_node = [&](Node const& node) {
        auto const kind = node.kind == Kind::uniform && has_narrow_numbers ? Kind::real : node.kind;
        if (node.code == Code::convert)
            return algebra.convert(kind, of(node.operands[0]));
        if (node.code < Code::convert)
            return import_operation(algebra, node.code, kind, of(node.operands[0]), of(node.operands[1]),
                                    of(node.operands[2]));
        if (node.code == Code::literal)
            return kind == Kind::whole ? algebra.integer(node.bits) : algebra.literal(kind, node.value);
        if (node.code == Code::step_number)
            return algebra.place(node);
        if (node.code == Code::inverse_spacing) {
            double const inverse =
                static_cast<double>(stage.grid->axes[node.slot].cells) / stage.grid->axes[node.slot].length;
            return algebra.number(node.offset[0] == 1 ? inverse : inverse * inverse);
        }
        if (node.code == Code::position || node.code == Code::index ||
            argument_at(stage, node.slot).role == Role::field)
            return leaf(node);
        auto const& argument = argument_at(stage, node.slot);
        return argument.scalar
                   ? algebra.convert(kind, algebra.read({.of = quantity_of(argument), .is_frozen = is_frozen}))
                   : algebra.number(argument.number);
    };
    auto const uses = graph.uses();
    for (int node = 0; node < graph.size(); ++node)
        if (uses[node] > 0)
            made[node] = import_node(graph[node]);
    std::vector<int> values;
    for (auto const& output : graph.outputs)
        values.push_back(algebra.convert(Kind::real, made[output.node]));
    return values;
}

int import_wall(Algebra& algebra, Shared<FieldState> const& field, StageState const& formula) {
    return import_graph(algebra, formula, symbolic::trace(formula.trace), [&](Node const& node) {
        if (node.code != Code::read)
            return algebra.place(node);
        auto const& other = argument_at(formula, node.slot).field;
        return algebra.read({.of = {other ? other : field}, .as_itself = !other}, node.offset, node.kind);
    })[0];
}

std::vector<TracedStage> trace_stages(Traceable const& part) {
    std::vector<TracedStage> all;
    std::vector<Swap> swaps;
    for (auto const& stage : part.stages) {
        auto& traced = all.emplace_back(stage);
        auto const tracer = std::ranges::find(part.tracers, stage->signature, &Tracer::signature);
        if (stage->program)
            fail({"stage \"", stage->name, "\" is itself a derivative; there are no second derivatives"});
        if (stage->trace != nullptr || tracer != part.tracers.end())
            trace_functor(traced, *stage, stage->trace != nullptr ? stage->trace : tracer->trace);
        else if (stage->kind == StageState::Kind::source && origin_of(*stage).formula)
            trace_functor(traced, *origin_of(*stage).formula, origin_of(*stage).formula->trace);
        else if (stage->kind == StageState::Kind::opaque && is_frozen(*stage))
            trace_frozen(traced);
        else if (stage->kind == StageState::Kind::stencil || stage->kind == StageState::Kind::scalars)
            fail({"the functor of stage \"", stage->name,
                  "\" is not known here; pass the stage or step with its own type"});
        for (auto const& argument : stage->arguments)
            if (argument.evolves)
                swaps.push_back({argument.field, argument.target});
        if (stage->ends_substep)
            traced.swaps.swap(swaps);
    }
    return all;
}

} // namespace suri::detail::autodiff
