// Checks that stages can be differentiated, and makes the fields and scalars that their derivatives need.
#include "context.hpp"
#include "chain_rule.hpp"
#include "fixed_stages.hpp"
#include "import.hpp"
#include "interpreted_stage.hpp"

#include <suri/analysis/wall_formula.hpp>
#include <suri/autodiff/rules.hpp>
#include <suri/grid/storage.hpp>
#include <suri/run/columns.hpp>
#include <suri/run/time_levels.hpp>

#include <algorithm>

namespace suri::detail::autodiff {
namespace {

std::vector<TracedStage> check_and_trace(Direction direction, Traceable const& part,
                                         std::vector<Quantity> const& inputs) {
    plan_stages(part.stages);
    for (auto const& input : inputs) {
        if (!holds_reals(input))
            fail({"wrt: \"", input.name(),
                  "\" holds integers, so nothing has a derivative with respect to it; make it ",
                  "a field of doubles or floats"});
        if (input.grid() != part.stages[0]->grid)
            fail({"wrt: \"", input.name(), "\" belongs to another grid than stage \"", part.stages[0]->name, "\""});
    }
    bool const is_reverse = direction == Direction::reverse;
    for (auto const& stage : part.stages) {
        auto const rules = rules_of(*stage);
        if (stage->kind == StageState::Kind::opaque && !stage->attachments.get<ColumnOperation>() &&
            std::ranges::any_of(stage->arguments, &Argument::written) &&
            !(rules && (rules->is_frozen || (is_reverse ? rules->adjoint : rules->tangent))))
            fail({"stage \"", stage->name, "\" is opaque, and has no ", is_reverse ? "adjoint" : "tangent",
                  "; give it one with autodiff::", is_reverse ? "with_adjoint" : "with_tangent",
                  ", or call its results constants with autodiff::frozen"});
        for (auto const& argument : stage->arguments)
            if (argument.field && argument.field->wrapped)
                fail({"stage \"", stage->name, "\" cannot be differentiated, since \"", argument.field->name,
                      "\" is a caller's array; copy it to a field from make_field"});
    }
    return trace_stages(part);
}

} // namespace

DifferentiationContext::DifferentiationContext(Direction its_direction, BackendTable const& backend_table,
                                               suri::autodiff::Code code, Traceable const& part,
                                               std::vector<Quantity> const& its_inputs)
    : direction(its_direction), factory{backend_table, code, part.stages[0]->grid},
      stages(check_and_trace(direction, part, its_inputs)), inputs(its_inputs), is_active(stages, inputs),
      temporaries(factory.grid) {}

Quantity const* DifferentiationContext::find(Purpose purpose, Quantity const& of, int buffer) const {
    auto const found = std::ranges::find_if(
        made_, [&](Made const& entry) { return entry.purpose == purpose && entry.of == of && entry.buffer == buffer; });
    return found == made_.end() ? nullptr : &found->made;
}

Quantity DifferentiationContext::derivative(Quantity const& of, int buffer) {
    if (auto const* const known = find(Purpose::derivative, of, buffer))
        return *known;
    auto const made = of.field ? Quantity{derivative_field(of.field, buffer)}
                               : Quantity{.scalar = make_scalar_state(factory.grid, "d_" + of.name(), 0)};
    return made_.emplace_back(Purpose::derivative, of, buffer, made).made;
}

/// The derivative owns the same points as the field. In a tangent, its boundary conditions are the derivatives of the
/// field's. In an adjoint, its wall faces are zero.
Shared<FieldState> DifferentiationContext::derivative_field(Shared<FieldState> const& of, int buffer) {
    auto const field = field_like(*of, buffer == 0 ? "d_" + of->name : join({"d_", of->name, "_", buffer}));
    for (int axis = 0; axis < 3; ++axis) {
        field->wall_weights[axis] = of->wall_weights[axis];
        for (int side = 0; side < 2; ++side) {
            auto& wall = field->walls[axis][side] = of->walls[axis][side];
            wall.value = 0;
            auto const tangent = wall.formula && direction == Direction::forward && buffer == 0
                                     ? tangent_of_wall(of, formula_of(wall))
                                     : Shared<StageState>();
            wall.formula = tangent ? make_wall_formula(tangent, wall.formula->location) : Shared<WallFormula>();
            if (direction == Direction::reverse &&
                (wall.points > 0 || (wall.kind == Wall::Kind::neumann && of->has_wall_faces(axis)))) {
                wall.kind = wall.sets_wall_face() ? Wall::Kind::dirichlet : Wall::Kind::even;
                wall.points = 0;
            }
        }
    }
    return field;
}

Shared<StageState> DifferentiationContext::tangent_of_wall(Shared<FieldState> const& field, StageState const& formula) {
    Expressions expressions(factory.grid);
    NodeId const value = push_forward(expressions, import_wall(expressions, field, formula), [&](NodeId leaf) {
        auto variable = expressions.variable(leaf);
        if (!is_active(variable))
            return Expressions::zero;
        variable.of = variable.as_itself ? Quantity{} : derivative(variable.of);
        return expressions.read(variable, expressions[leaf].offset);
    });
    if (value == Expressions::zero)
        return {};
    return factory.formula("tangent of " + formula.name, expressions, {{{}, value}});
}

Shared<FieldState> DifferentiationContext::partial_sums(Quantity const& of, bool in_float, int buffer) {
    auto const purpose = in_float ? Purpose::partial_sums_in_float : Purpose::partial_sums;
    if (auto const* const known = find(purpose, of, buffer))
        return known->field;
    auto const field = field_without_storage(factory.grid, "the parts of d_" + of.name(), nodes_of(*factory.grid),
                                             ElementType::float64, {});
    return made_.emplace_back(purpose, of, buffer, Quantity{field}).made.field;
}

Stages DifferentiationContext::collect(Quantity const& of) {
    Stages all;
    auto const so_far = made_;
    for (auto const& [purpose, owner, buffer, parts] : so_far) {
        if (owner != of || (purpose != Purpose::partial_sums && purpose != Purpose::partial_sums_in_float))
            continue;
        auto const total = derivative(of, buffer);
        if (of.field) {
            all.push_back(take_profile(parts.field, total.field));
            continue;
        }
        Quantity const sum{.scalar = make_scalar_state(factory.grid, "the sum for " + total.name(), 0)};
        Expressions expressions(factory.grid);
        NodeId const value = expressions.apply(Opcode::add, expressions.read({total}), expressions.read({sum}));
        all.push_back(take_sum(factory, entire(parts.field), sum.scalar));
        all.push_back(factory.formula(total.name(), expressions, {{total, value}}));
    }
    return all;
}

Stages DifferentiationContext::collect_all() {
    Stages all;
    for (auto const& quantity : is_active.all())
        extend(all, collect(quantity));
    return all;
}

Shared<FieldState> DifferentiationContext::staging_field(Shared<FieldState> const& like) {
    if (auto const* const known = find(Purpose::staging_field, {like}))
        return known->field;
    auto const field = field_like(*like, "more of d_" + like->name);
    return made_.emplace_back(Purpose::staging_field, Quantity{like}, 0, Quantity{field}).made.field;
}

// The values are computed again, and may differ from the reduction's in their last bits. So they are compared only with
// each other.
NodeId DifferentiationContext::share_in(Assignment const& reduction, Expressions& expressions, bool in_float,
                                        Stages& all) {
    auto const& name = reduction.to.name();
    NodeId const value =
        reduction.reduction == Reduction::max ? reduction.value : expressions.apply(Opcode::negate, reduction.value);
    Quantity const field{temporaries.take(reduction.region, ElementType::float64)};
    Quantity const greatest{.scalar = make_scalar_state(factory.grid, "the greatest for " + name, 0)};
    Quantity const count{.scalar = make_scalar_state(factory.grid, "the ties for " + name, 0)};
    write("the values for " + name, expressions, {{field, value, reduction.region}}, in_float, all);
    extend(all, find_ties(factory, {field.field, reduction.region}, greatest.scalar, count.scalar));
    return expressions.apply(
        Opcode::select,
        expressions.apply(Opcode::equal, expressions.read({field, 0, reduction.region}), expressions.read({greatest})),
        expressions.apply(Opcode::divide, expressions.number(1), expressions.read({count})), Expressions::zero);
}

void DifferentiationContext::write(std::string const& name, Expressions& expressions, std::vector<Assignment> results,
                                   bool in_float, Stages& to) {
    // Every rank computes all of a profile, so it cannot come from temporaries that the ranks share.
    if (!spans_all(results[0].to.field->location))
        return to.push_back(factory.stencil(name, expressions, results, in_float));
    std::vector<Root> roots(results.size());
    std::ranges::transform(results, roots.begin(), [](Assignment const& result) { return Root{result.value}; });
    write_passes(name, expressions, store_shared_parts(expressions, roots, temporaries, in_float), in_float, to);
    for (std::size_t i = 0; i < results.size(); ++i)
        results[i].value = roots[i].value;
    to.push_back(factory.stencil(name, expressions, results, in_float));
}

void DifferentiationContext::write_passes(std::string const& name, Expressions& expressions, Passes const& passes,
                                          bool in_float, Stages& to) const {
    for (int pass = 0; auto const& results : passes) {
        to.push_back(factory.stencil(join({name, ", pass ", ++pass}), expressions, results, in_float));
        if (pass % 2 == 0)
            InterpretedStage::sweep_backwards(*to.back());
    }
}

Stages DifferentiationContext::swaps_after(TracedStage const& traced) {
    Stages all;
    for (auto const& [field, buffer] : traced.swaps)
        if (is_active(Quantity{field}))
            all.push_back(
                make_rotation({entire(derivative({field}).field), entire(derivative({field}, buffer).field)}));
    return all;
}

Stages DifferentiationContext::rotation_of(StageState const& stage) {
    if (!is_active(quantity_of(stage.arguments[0])))
        return {};
    std::vector<FieldPart> levels;
    for (auto const& argument : stage.arguments)
        levels.insert(direction == Direction::forward ? levels.end() : levels.begin(),
                      entire(derivative(quantity_of(argument)).field));
    return {make_rotation(levels)};
}

Shared<FieldState> DifferentiationContext::doubles_like(Shared<FieldState> const& like, std::string const& name) {
    auto const field = field_without_storage(factory.grid, name, like->location, ElementType::float64, {});
    field->support = like->support;
    field->may_hold_nan = true;
    return made_.emplace_back(Purpose::column_values, Quantity{like}, 0, Quantity{field}).made.field;
}

NodeId DifferentiationContext::share_in_column(StageState const& stage, Expressions& expressions, Stages& all) {
    auto const& to = stage.arguments[0];
    auto const& from = stage.arguments[1];
    auto operation = *stage.attachments.get<ColumnOperation>();
    auto const value_of = [&](Shared<FieldState> const& field) {
        return Expression{&expressions, expressions.read({.of = {field}, .is_frozen = true})};
    };
    if (operation.kind == Reduction::sum) {
        Expression share{&expressions, expressions.number(1 / total_measure(stage))};
        for (std::size_t slot = 2; slot < stage.arguments.size(); ++slot)
            share = share * value_of(stage.arguments[slot].field);
        return share.node;
    }
    auto const extreme = doubles_like(to.field, "the extremes for " + to.field->name);
    auto const count = doubles_like(to.field, "the counts of ties for " + to.field->name);
    auto const ties = doubles_like(from.field, "the ties for " + to.field->name);
    all.push_back(make_column_stage(operation, {extreme, to.region}, {from.field, from.region}));
    write(ties->name, expressions,
          {{{ties}, select(value_of(from.field) == value_of(extreme), 1, 0).node, from.region}}, false, all);
    operation.kind = Reduction::sum;
    all.push_back(make_column_stage(operation, {count, to.region}, {ties, from.region}));
    return select(value_of(ties) != 0, 1 / value_of(count), 0).node;
}

std::optional<Stages> DifferentiationContext::stages_from_rule(Shared<DifferentiationContext> const& self,
                                                               StageState const& stage) const {
    if (!rules_of(stage))
        return {};
    auto const rule = direction == Direction::reverse ? rules_of(stage)->adjoint : rules_of(stage)->tangent;
    if (!rule)
        return {};
    bool const is_needed = std::ranges::any_of(stage.arguments, [&](Argument const& argument) {
        return argument.written && is_active(quantity_of(argument));
    });
    return is_needed ? rule->stages(self) : Stages{};
}

void DifferentiationContext::close() {
    for (auto const& quantities : {inputs, is_active.all()})
        for (auto const& quantity : quantities)
            derivative(quantity);
    for (auto const& entry : made_)
        if (entry.made.field)
            lay_out(*entry.made.field);
    for (auto& traced : stages)
        traced.groups.clear();
    is_closed_ = true;
}

Quantity DifferentiationContext::derivative_for_user(Quantity const& of) {
    if (!holds_reals(of))
        fail({"\"", of.name(), "\" holds integers, so it has no derivative"});
    if (of.grid() != factory.grid)
        fail({"\"", of.name(), "\" has no derivative here, since it belongs to another grid"});
    if (is_closed_ && !is_active(of) && std::ranges::count(inputs, of) == 0)
        fail({"\"", of.name(), "\" has no derivative here; name it in wrt"});
    auto const made = derivative(of);
    if (made.field && !is_closed_)
        lay_out(*made.field);
    return made;
}

void DifferentiationContext::clear_all() const {
    for (auto const& entry : made_)
        clear(entry.made);
}

Quantity derivative_in(DifferentiationContext& context, Quantity const& of) {
    return context.derivative_for_user(of);
}

Shared<StageState> derivative_in(DifferentiationContext& context, StageState const& receivers) {
    auto const found = context.of_receivers.find(&*receivers.action);
    if (context.direction == Direction::reverse || found == context.of_receivers.end())
        fail({"the receivers of \"", receivers.arguments[0].field->name,
              "\" have no derivative here; only those in the step of a tangent have"});
    return found->second;
}

} // namespace suri::detail::autodiff
