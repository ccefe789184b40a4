// Writes the adjoint stages of each traced stage. They gather from neighbours, so no two points add to one place.
#include "adjoint.hpp"

#include "fixed_stages.hpp"
#include "interpreted_stage.hpp"
#include "wall_adjoints.hpp"

#include <suri/autodiff/linearised.hpp>
#include <suri/run/columns.hpp>

#include <algorithm>

namespace suri::detail::autodiff {
namespace {

/// Writes the adjoint of one group of assignments.
class AdjointWriter {
public:
    AdjointWriter(DifferentiationContext& context, StageState const& stage, Expressions& expressions, Stages& stages)
        : context_(context), expressions_(expressions), stages_(stages), name_("adjoint of " + stage.name),
          in_float_(stage.in_float) {
        context.temporaries.release_all();
    }

    void of_scalars(std::vector<Assignment> const& assignments) {
        std::vector<Seed> seeds;
        std::vector<Assignment> results;
        for (auto const& assignment : assignments) {
            if (!context_.is_active(assignment.to))
                continue;
            seeds.push_back({assignment.value, expressions_.read({context_.derivative(assignment.to)})});
            results.push_back({context_.derivative(assignment.to), Expressions::zero});
        }
        for (auto const& [node, value] : pull_back(expressions_, seeds, std::cref(context_.is_active))) {
            auto const to = context_.derivative(expressions_.variable(node).of);
            auto result = std::ranges::find(results, to, &Assignment::to);
            if (result == results.end())
                result = results.insert(result, {to, expressions_.read({to})});
            result->value = expressions_.apply(Opcode::add, result->value, value);
        }
        if (!results.empty())
            stages_.push_back(context_.factory.formula(name_, expressions_, results));
    }

    void of_stencil(std::vector<Assignment> const& assignments) {
        std::vector<Seed> seeds;
        std::vector<Assignment> totals;
        for (auto const& assignment : assignments) {
            if (!context_.is_active(assignment.to))
                continue;
            auto const derivative = context_.derivative(assignment.to, assignment.buffer);
            if (derivative.scalar)
                totals.push_back({derivative, Expressions::zero});
            if (assignment.region.empty())
                continue;
            NodeId seed = masked(derivative.field, assignment.region);
            if (derivative.field) {
                overwritten_.push_back({derivative.field, assignment.region, Expressions::zero});
            } else if (has_active_source(assignment.value)) {
                NodeId each = expressions_.read({derivative});
                if (assignment.reduction != Reduction::sum)
                    each = expressions_.weighted(context_.share_in(assignment, expressions_, in_float_, stages_), each);
                seed = expressions_.weighted(seed, each);
            }
            seeds.push_back({assignment.value, seed});
        }
        gather(seeds);
        if (!totals.empty())
            stages_.push_back(context_.factory.formula(name_, expressions_, totals));
    }

    /// The derivative with respect to a scalar is the derivative with respect to the field, times that of the source's
    /// value with respect to the scalar.
    void of_source(PointOrigin const& origin, NodeId value) {
        auto const& field = origin.points.field;
        auto const box = intersection(origin.box, intersection(field.region, field->owned()));
        if (!context_.is_active(Quantity{field}) || box.empty())
            return;
        for (auto const& [node, slope] :
             pull_back(expressions_, {{value, expressions_.number(1)}}, std::cref(context_.is_active))) {
            auto points = origin.points;
            points.field = {context_.staging_field(field), box};
            stages_.push_back(make_source(points, context_.factory.formula(name_, expressions_, {{{}, slope}})));
            NodeId const part =
                expressions_.apply(Opcode::multiply, old(points.field), old(context_.derivative({field}).field));
            auto const partial_sums = context_.partial_sums(expressions_.variable(node).of, in_float_);
            write(name_, {added({partial_sums, box, part}), {{points.field}, Expressions::zero, box}});
        }
    }

    /// A derivative that falls on a wall face or a ghost is passed on through the boundary condition.
    void of_receivers(StageState const& stage) {
        auto const& origin = origin_of(stage);
        Shared<FieldState> const field = origin.points.field;
        auto& feeders = context_.feeders[&*stage.action];
        for (std::size_t i = 0; i < origin.offsets.size(); ++i) {
            auto const offset = origin.offsets[i];
            bool const is_inside = offset == Vec<3, int>{} && encloses(field->owned(), origin.box);
            auto points = origin.points;
            points.field = entire(is_inside ? context_.derivative({field}).field : context_.staging_field(field));
            if (i == feeders.size())
                feeders.push_back(make_feeder(points, offset));
            stages_.push_back(feeders[i]);
            if (is_inside)
                continue;
            auto const box = origin_of(*feeders[i]).box;
            gather({{expressions_.read({{field}, 0, moved(box, Vec<3>(offset))}, offset), masked(points.field, box)}});
            write(name_, {{{points.field}, Expressions::zero, box}});
        }
    }

    /// A reduction spreads each result's derivative over its column. A cumulative sum runs from the other end.
    void of_columns(StageState const& stage) {
        auto const& to = stage.arguments[0];
        auto const& from = stage.arguments[1];
        if (!context_.is_active(quantity_of(to)) || to.region.empty())
            return;
        auto const derivative = context_.derivative(quantity_of(to)).field;
        Assignment const cleared{{derivative}, Expressions::zero, to.region};
        if (!context_.is_active(quantity_of(from)) || from.region.empty())
            return write(name_, {cleared});
        in_float_ = from.field->type == ElementType::float32;
        NodeId const input = expressions_.read({{from.field}, 0, from.region});
        auto operation = *stage.attachments.get<ColumnOperation>();
        if (operation.cumulative_axis < 0) {
            NodeId const share = context_.share_in_column(stage, expressions_, stages_);
            context_.temporaries.release_all();
            gather({{input, expressions_.weighted(masked({}, from.region),
                                                  expressions_.weighted(share, expressions_.read({{derivative}})))}});
            return write(name_, {cleared});
        }
        auto const sums = context_.doubles_like(from.field, "the sums of " + derivative->name);
        operation.descends = !operation.descends;
        stages_.push_back(make_column_stage(operation, {sums, from.region}, {derivative, to.region}));
        write(name_, {cleared});
        gather({{input, masked(sums, from.region)}});
    }

private:
    bool has_active_source(NodeId value) const {
        return std::ranges::any_of(sources_of(expressions_, value), std::cref(context_.is_active));
    }

    NodeId masked(Shared<FieldState> const& field, Box<3> const& region) {
        return expressions_.read({{field}, 0, region, Variable::Outside::masked});
    }

    NodeId old(Shared<FieldState> const& field) { return expressions_.read({{field}, 0, field->owned()}); }

    Assignment added(Addition const& addition) {
        return {{addition.to}, expressions_.apply(Opcode::add, old(addition.to), addition.value), addition.region};
    }

    /// Profiles and slabs are only ever cleared here. That takes a stage of its own, after all that reads them.
    void write(std::string const& name, std::vector<Assignment> const& results) {
        std::vector<Assignment> parts[2];
        for (auto const& result : results)
            parts[spans_all(result.to.field->location) ? 0 : 1].push_back(result);
        for (auto const& part : parts)
            if (!part.empty())
                stages_.push_back(context_.factory.stencil(name, expressions_, part, in_float_));
    }

    void gather(std::vector<Seed> const& of_outputs) {
        auto const seeds = pull_back(expressions_, of_outputs, std::cref(context_.is_active));
        std::vector<Root> roots;
        for (auto const& [node, value] : seeds) {
            auto const variable = expressions_.variable(node);
            roots.push_back({value, !is_overwritten(context_.derivative(variable.of, variable.buffer).field)});
        }
        auto passes = store_shared_parts(expressions_, roots, context_.temporaries, in_float_);

        std::vector<Addition> last;
        std::vector<Addition> patches;
        for (std::size_t i = 0; i < seeds.size(); ++i) {
            auto const [inner, its_patches] =
                adjoint_through_walls(context_, expressions_, {seeds[i].node, roots[i].value}, in_float_);
            patches.insert(patches.end(), its_patches.begin(), its_patches.end());
            if (inner && roots[i].pass < passes.size())
                passes[roots[i].pass].push_back(added(*inner));
            else if (inner)
                last.push_back(*inner);
        }
        context_.write_passes(name_, expressions_, passes, in_float_, stages_);
        bool const patches_go_first =
            std::ranges::any_of(patches, [&](Addition const& patch) { return reads_overwritten(patch.value); });
        auto const waiting = patches_go_first ? set_aside(patches) : std::vector<Addition>();
        if (patches_go_first)
            write_patches(patches);
        if (write_last(last) && passes.size() % 2 == 1)
            InterpretedStage::sweep_backwards(*stages_.back());
        if (!patches_go_first)
            write_patches(patches);
        for (auto const& addition : waiting)
            write(name_ + ", from a wall",
                  {added(addition), {{context_.staging_field(addition.to)}, Expressions::zero, addition.region}});
    }

    bool is_overwritten(Shared<FieldState> const& field) const {
        return std::ranges::count(overwritten_, field, &Addition::to) > 0;
    }

    bool reads_overwritten(NodeId value) const {
        return std::ranges::any_of(expressions_.needed_by({value}), [&](NodeId node) {
            return is_variable(expressions_[node]) && is_overwritten(expressions_.variable(node).of.field);
        });
    }

    /// Redirects the patches of fields that will be overwritten to staging fields, and returns the additions that fetch
    /// them from there.
    std::vector<Addition> set_aside(std::vector<Addition>& patches) {
        auto const holds = [](Addition const& a, Addition const& b) {
            return a.to == b.to && encloses(a.region, b.region);
        };
        std::vector<Addition> waiting;
        for (auto& patch : patches) {
            if (!is_overwritten(patch.to))
                continue;
            Addition const later{patch.to, patch.region, old(context_.staging_field(patch.to))};
            if (std::ranges::none_of(waiting, [&](Addition const& other) { return holds(other, later); })) {
                std::erase_if(waiting, [&](Addition const& other) { return holds(later, other); });
                waiting.push_back(later);
            }
            patch.to = context_.staging_field(patch.to);
        }
        return waiting;
    }

    void write_patches(std::vector<Addition> const& patches) {
        std::vector<std::vector<Assignment>> by_region;
        for (auto const& patch : patches) {
            auto group =
                std::ranges::find(by_region, patch.region, [](auto const& results) { return results[0].region; });
            if (group == by_region.end())
                group = by_region.emplace(group);
            if (auto const same = std::ranges::find(*group, Quantity{patch.to}, &Assignment::to); same != group->end())
                same->value = expressions_.apply(Opcode::add, same->value, patch.value);
            else
                group->push_back(added(patch));
        }
        for (auto const& results : by_region)
            write(name_ + ", at a wall", results);
    }

    /// Writes the stage that resets the overwritten derivatives and makes these additions. Returns whether one was
    /// needed.
    bool write_last(std::vector<Addition> additions) {
        std::vector<Assignment> results;
        for (auto const& [to, region, zero] : overwritten_) {
            Assignment result{{to}, zero, region};
            if (auto const same = std::ranges::find(additions, to, &Addition::to); same != additions.end()) {
                NodeId const kept =
                    encloses(region, same->region)
                        ? zero
                        : expressions_.apply(Opcode::select, expressions_.inside(region), zero, old(to));
                result = {{to}, expressions_.apply(Opcode::add, kept, same->value), hull(region, same->region)};
                additions.erase(same);
            }
            results.push_back(result);
        }
        for (auto const& addition : additions)
            results.push_back(added(addition));
        write(name_, results);
        return !results.empty();
    }

    DifferentiationContext& context_;
    Expressions& expressions_;
    Stages& stages_;
    std::string name_;
    bool in_float_;
    std::vector<Addition> overwritten_;
};

} // namespace

Stages adjoint_of(Shared<DifferentiationContext> const& context, TracedStage& traced,
                  std::set<Action const*> const& fed) {
    auto const& stage = *traced.stage;
    auto stages = context->swaps_after(traced);
    if (auto const given = context->stages_from_rule(context, stage))
        return *given;
    if (stage.kind == StageState::Kind::receivers && fed.contains(&*stage.action) &&
        context->is_active(quantity_of(stage.arguments[0]))) {
        Expressions expressions(stage.grid);
        AdjointWriter(*context, stage, expressions, stages).of_receivers(stage);
    }
    if (stage.kind == StageState::Kind::rotation && traced.groups.empty())
        return context->rotation_of(stage);
    if (stage.attachments.get<ColumnOperation>() && traced.groups.empty()) {
        Expressions expressions(stage.grid);
        AdjointWriter(*context, stage, expressions, stages).of_columns(stage);
    }
    for (auto& group : traced.groups) {
        AdjointWriter writer(*context, stage, group.expressions, stages);
        if (stage.kind == StageState::Kind::source)
            writer.of_source(origin_of(stage), group.assignments[0].value);
        else if (group.is_on_grid)
            writer.of_stencil(group.assignments);
        else
            writer.of_scalars(group.assignments);
    }
    return stages;
}

std::vector<Stages> adjoints_of(Shared<DifferentiationContext> const& context, std::set<Action const*> const& fed) {
    std::vector<Stages> all;
    for (auto& traced : context->stages)
        all.push_back(adjoint_of(context, traced, fed));
    // Only now is it known which quantities have partial sums.
    for (auto stages = all.begin(); auto const& traced : context->stages) {
        Stages first;
        for (auto const& argument : traced.stage->arguments)
            if (argument.written)
                extend(first, context->collect(quantity_of(argument)));
        for (auto const& swap : traced.swaps)
            extend(first, context->collect({swap.field}));
        stages->insert(stages->begin(), first.begin(), first.end());
        ++stages;
    }
    return all;
}

Linearisation make_adjoint(BackendTable const& backend_table, Traceable const& part,
                           std::vector<Quantity> const& inputs, suri::autodiff::Code code) {
    Shared<DifferentiationContext> const context(std::in_place, Direction::reverse, backend_table, code, part, inputs);
    Stages stages;
    for (auto const& its : adjoints_of(context, {}))
        stages.insert(stages.begin(), its.begin(), its.end());
    extend(stages, context->collect_all());
    if (stages.empty())
        fail({"adjoint: nothing that stage \"", part.stages[0]->name, "\"",
              part.stages.size() > 1 ? " or a later one" : "", " writes depends on \"", inputs[0].name(), "\"",
              inputs.size() > 1 ? " or the other inputs" : ""});
    context->close();
    return {plan_stages(stages), context};
}

} // namespace suri::detail::autodiff
