// Differentiates residuals with respect to each read of their unknowns, and finds out whether they are linear.
#include "adjoint.hpp"
#include "chain_rule.hpp"
#include "import.hpp"
#include "tangent.hpp"

#include <suri/analysis/wall_formula.hpp>
#include <suri/autodiff/jacobian.hpp>

#include <algorithm>
#include <cmath>

namespace suri::detail::autodiff {
namespace {

/// Says how an expression depends on the unknowns.
enum class Degree : std::uint8_t { constant, linear, nonlinear };

class DegreeFinder {
public:
    explicit DegreeFinder(std::vector<Quantity> const& unknowns) : unknowns_(unknowns) {}

    Degree of(Expressions const& expressions, NodeId value) {
        std::unordered_map<NodeId, Degree> degrees{{NodeId::none, Degree::constant}};
        for (NodeId const id : expressions.needed_by({value})) {
            auto const& node = expressions[id];
            auto const [a, b, c] = node.operands;
            auto const degree = is_variable(node) ? of(expressions.variable(node))
                                                  : of(node, degrees.at(a), degrees.at(b), degrees.at(c));
            degrees[id] = degree;
        }
        return degrees[value];
    }

    bool couples_at_walls = false;

private:
    Degree of(Variable const& variable) {
        auto degree = std::ranges::count(unknowns_, variable.of) > 0 ? Degree::linear : Degree::constant;
        if (!variable.of.field || variable.as_itself)
            return degree;
        for (auto const* formula : wall_formulas(*variable.of.field)) {
            Expressions expressions(variable.of.grid());
            auto const of_wall = of(expressions, import_wall(expressions, variable.of.field, *formula));
            couples_at_walls |= of_wall != Degree::constant;
            degree = std::max(degree, of_wall);
        }
        return degree;
    }

    static Degree of(Node const& node, Degree a, Degree b, Degree c) {
        auto const most = std::max({a, b, c});
        auto const unless = [&](bool is_nonlinear) { return is_nonlinear ? Degree::nonlinear : most; };
        switch (node.opcode) {
        case Opcode::add:
        case Opcode::subtract:
        case Opcode::negate:
            return most;
        case Opcode::multiply:
        case Opcode::mul_add:
        case Opcode::mul_subtract:
        case Opcode::fma:
            return unless(a != Degree::constant && b != Degree::constant);
        case Opcode::add_mul:
        case Opcode::subtract_mul:
            return unless(b != Degree::constant && c != Degree::constant);
        case Opcode::divide:
            return unless(b != Degree::constant);
        case Opcode::select:
            return unless(a != Degree::constant);
        default:
            return unless(most != Degree::constant);
        }
    }

    std::vector<Quantity> const& unknowns_;
};

class JacobianFinder {
public:
    JacobianFinder(BackendTable const& backend_table, Shared<StageState> const& residual)
        : factory_{backend_table, suri::autodiff::Code::interpreted, residual->grid}, stage_(*residual),
          group_(std::move(trace_stages({{residual}, {}})[0].groups[0])), expressions_(group_.expressions) {}

    Jacobian find(std::vector<Quantity> const& unknowns) {
        check_dependence(unknowns);
        DegreeFinder degree(unknowns);
        for (auto unknown = unknowns.begin(); auto const& residual : group_.assignments) {
            jacobian_.is_linear &= degree.of(expressions_, residual.value) != Degree::nonlinear;
            jacobian_.right_sides.push_back(as_scaled_field(at_zero(residual.value, *unknown)));
            differentiate(residual, *unknown++);
        }
        jacobian_.couples_at_walls = degree.couples_at_walls;
        return jacobian_;
    }

    Shared<StageState> magnitudes() {
        for (auto& residual : group_.assignments)
            residual.value = magnitude_of(residual.value);
        return factory_.stencil("the terms of " + stage_.name, expressions_, group_.assignments, false);
    }

private:
    void check_dependence(std::vector<Quantity> const& unknowns) const {
        std::vector<Quantity> used;
        for (auto unknown = unknowns.begin(); auto const& residual : group_.assignments) {
            auto const before = used.size();
            for (auto const& source : sources_of(expressions_, residual.value))
                if (std::ranges::count(unknowns, source.of) > 0)
                    used.push_back(source.of);
            if (used.size() == before)
                fail({"solve: the residual that \"", stage_.name, "\" gives for \"", unknown->name(),
                      "\" does not depend on ", unknowns.size() == 1 ? "that unknown" : "any unknown",
                      "; the unknown is the first argument after the functor"});
            ++unknown;
        }
        for (auto const& unknown : unknowns)
            if (std::ranges::count(used, unknown) == 0)
                fail({"solve: the residual of \"", stage_.name, "\" does not depend on the unknown \"", unknown.name(),
                      "\"; pass that field as an argument after the unknowns"});
    }

    NodeId at_zero(NodeId value, Quantity const& unknown) {
        std::unordered_map<NodeId, NodeId> made;
        auto const replace = [&](NodeId id) {
            bool const is_unknown = expressions_[id].opcode == Opcode::read && expressions_.variable(id).of == unknown;
            return is_unknown ? Expressions::zero : NodeId::none;
        };
        return expressions_.rewrite(value, replace, made);
    }

    /// Accepts at most one product, so that the scaled field rounds as the expression does.
    ScaledField as_scaled_field(NodeId value, double factor = 1) const {
        auto const& node = expressions_[value];
        auto const [a, b, c] = node.operands;
        if (node.kind != Kind::real)
            return {};
        if (node.opcode == Opcode::negate || (node.opcode == Opcode::subtract && a == Expressions::zero))
            return as_scaled_field(node.opcode == Opcode::negate ? a : b, -factor);
        if (node.opcode == Opcode::multiply && std::abs(factor) == 1)
            for (auto const& [number, rest] : {std::pair(a, b), std::pair(b, a)})
                if (expressions_[number].opcode == Opcode::literal)
                    return as_scaled_field(rest, factor * expressions_[number].value);
        if (node.opcode != Opcode::read || node.offset != Vec<3, int>{})
            return {};
        auto const variable = expressions_.variable(node);
        return {variable.outside == Variable::Outside::unused ? variable.of.field : Shared<FieldState>(), factor};
    }

    void differentiate(Assignment const& residual, Quantity const& unknown) {
        auto& coefficients = jacobian_.coefficients.emplace_back();
        std::map<unsigned, std::vector<Assignment>> by_axes;
        for (NodeId const read : expressions_.needed_by({residual.value})) {
            if (expressions_[read].opcode != Opcode::read || expressions_.variable(read).of != unknown)
                continue;
            NodeId const value = push_forward(expressions_, residual.value, [&](NodeId leaf) {
                return leaf == read ? expressions_.number(1) : Expressions::zero;
            });
            if (value == Expressions::zero)
                continue;
            unsigned const axes = expressions_.placement(value).axes & ((1U << stage_.grid->dimensions) - 1);
            auto& results = by_axes[axes];
            auto same = std::ranges::find(results, value, &Assignment::value);
            if (same == results.end())
                same = results.insert(same, assignment_of(value, axes, residual));
            coefficients.push_back({Vec<3>(expressions_[read].offset), same->to.field, axes});
            note_sources(value);
        }
        constexpr std::ptrdiff_t most_results = 32;
        for (auto const& [axes, results] : by_axes)
            for (std::ptrdiff_t first = 0; first < std::ssize(results); first += most_results)
                jacobian_.stages.push_back(factory_.stencil(
                    "the derivatives of " + stage_.name, expressions_,
                    {results.begin() + first, results.begin() + std::min(first + most_results, std::ssize(results))},
                    false));
    }

    /// Makes a field that has only the axes along which the value varies.
    Assignment assignment_of(NodeId value, unsigned axes, Assignment const& residual) const {
        auto const& like = *residual.to.field;
        auto const name = "a derivative of " + stage_.name;
        if (axes + 1 == 1U << stage_.grid->dimensions) {
            auto const field = field_like(like, name);
            field->may_hold_nan = true;
            return {{field}, value, residual.region};
        }
        auto const kept = static_cast<int>(axes);
        auto const field =
            field_without_storage(stage_.grid, name, location_of((bits_of(like.location) & kept) | (7 - kept) << 3),
                                  ElementType::float64, {});
        field->may_hold_nan = true;
        auto region = residual.region;
        for (int axis = 0; axis < 3; ++axis) {
            if (!contains(axes, axis)) {
                region.lo[axis] = 0;
                region.hi[axis] = 1;
            }
        }
        return {{field}, value, region};
    }

    void note_sources(NodeId value) {
        auto const note = [&](Quantity const& source) {
            if (source.identity() != nullptr && std::ranges::count(jacobian_.sources, source) == 0)
                jacobian_.sources.push_back(source);
        };
        for (NodeId const node : expressions_.needed_by({value})) {
            jacobian_.reads_step_number |= expressions_[node].opcode == Opcode::step_number;
            if (!is_variable(expressions_[node]))
                continue;
            auto const source = expressions_.variable(node).of;
            note(source);
            if (source.field)
                for_wall_arguments(*source.field, [&](Argument const& argument) {
                    jacobian_.reads_step_number |= argument.role == Role::step_number;
                    note(quantity_of(argument));
                });
        }
    }

    NodeId magnitude_of(NodeId value) {
        std::unordered_map<NodeId, NodeId> made;
        auto const size_of_node = [&](auto const& self, NodeId id) -> Expression {
            if (auto const known = made.find(id); known != made.end())
                return {&expressions_, known->second};
            auto const node = expressions_[id];
            auto const operand = [&](std::size_t nth) { return self(self, node.operands[nth]); };
            Expression size = abs(Expression{&expressions_, expressions_.convert(Kind::real, id)});
            auto const opcode = node.kind == Kind::real ? node.opcode : Opcode::literal;
            if (opcode == Opcode::add || opcode == Opcode::subtract)
                size = operand(0) + operand(1);
            else if (opcode == Opcode::negate)
                size = operand(0);
            else if (opcode == Opcode::multiply)
                size = operand(0) * operand(1);
            else if (opcode == Opcode::add_mul || opcode == Opcode::subtract_mul)
                size = operand(0) + operand(1) * operand(2);
            else if (opcode == Opcode::mul_add || opcode == Opcode::mul_subtract)
                size = operand(0) * operand(1) + operand(2);
            else if (opcode == Opcode::divide)
                size = operand(0) / abs(Expression{&expressions_, node.operands[1]});
            else if (opcode == Opcode::select)
                size = select(Expression{&expressions_, node.operands[0]}, operand(1), operand(2));
            made[id] = size.node;
            return size;
        };
        return size_of_node(size_of_node, value).node;
    }

    StageFactory factory_;
    StageState const& stage_;
    AssignmentGroup group_;
    Expressions& expressions_;
    Jacobian jacobian_;
};

} // namespace

Jacobian find_jacobian(BackendTable const& backend_table, Shared<StageState> const& residual,
                       std::vector<Quantity> const& unknowns) {
    return JacobianFinder(backend_table, residual).find(unknowns);
}

Shared<StageState> magnitude_stage(BackendTable const& backend_table, Shared<StageState> const& residual) {
    return JacobianFinder(backend_table, residual).magnitudes();
}

Linearisation linearise_stencil(BackendTable const& backend_table, Shared<StageState> const& stencil,
                                std::vector<Quantity> const& inputs, bool transposes, suri::autodiff::Code code) {
    Traceable const part{{stencil}, {}};
    if (transposes)
        return make_adjoint(backend_table, part, inputs, code);
    Shared<DifferentiationContext> const context(std::in_place, Direction::forward, backend_table, code, part, inputs);
    auto const stages = tangent_of(context, context->stages[0]);
    context->close();
    return {plan_stages(stages), context};
}

Stages derivative_stages(Shared<DifferentiationContext> const& context, Shared<StageState> const& stencil) {
    for (auto const& argument : stencil->arguments)
        if (argument.written)
            context->is_active.include(quantity_of(argument));
    auto traced = trace_stages({{stencil}, {}});
    return context->direction == Direction::forward ? tangent_of(context, traced[0])
                                                    : adjoint_of(context, traced[0], {});
}

} // namespace suri::detail::autodiff
