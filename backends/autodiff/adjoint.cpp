#include "adjoint.hpp"

#include "program.hpp"
#include "scatter.hpp"
#include "utilities.hpp"

#include <suri/autodiff/linearised.hpp>

#include <algorithm>

namespace suri::detail::autodiff {
namespace {

/// Writes the adjoint of one operation.
class AdjointWriter {
public:
    AdjointWriter(Derivation& derivation, StageState const& stage, Algebra& algebra, Stages& stages)
        : derivation_(derivation), algebra_(algebra), stages_(stages), name_("adjoint of " + stage.name),
          in_float_(stage.in_float) {
        derivation.temporaries.release_all();
    }

    void of_scalars(std::vector<Assignment> const& assignments) {
        std::vector<Seed> seeds;
        std::vector<Result> results;
        for (auto const& assignment : assignments) {
            if (!derivation_.is_active(assignment.to))
                continue;
            seeds.push_back({assignment.value, algebra_.read({derivation_.derivative(assignment.to)})});
            results.push_back({derivation_.derivative(assignment.to), Algebra::zero});
        }
        for (auto const& [node, value] : pull_back(algebra_, seeds, std::cref(derivation_.is_active))) {
            auto const to = derivation_.derivative(algebra_.variable(node).of);
            auto result = std::ranges::find(results, to, &Result::to);
            if (result == results.end())
                result = results.insert(result, {to, algebra_.read({to})});
            result->value = algebra_.apply(Code::add, result->value, value);
        }
        if (!results.empty())
            stages_.push_back(derivation_.target.formula(name_, algebra_, results));
    }

    void of_stencil(std::vector<Assignment> const& assignments) {
        std::vector<Seed> seeds;
        std::vector<Result> totals;
        for (auto const& assignment : assignments) {
            if (!derivation_.is_active(assignment.to))
                continue;
            auto const derivative = derivation_.derivative(assignment.to, assignment.buffer);
            if (derivative.scalar)
                totals.push_back({derivative, Algebra::zero});
            if (assignment.region.empty())
                continue;
            int seed = masked(derivative.field, assignment.region);
            if (derivative.field) {
                overwritten_.push_back({derivative.field, assignment.region, Algebra::zero});
            } else if (has_active_source(assignment.value)) {
                int each = algebra_.read({derivative});
                if (assignment.reduction != Reduction::sum)
                    each = algebra_.weighted(derivation_.share_in(assignment, algebra_, in_float_, stages_), each);
                seed = algebra_.weighted(seed, each);
            }
            seeds.push_back({assignment.value, seed});
        }
        gather(seeds);
        if (!totals.empty())
            stages_.push_back(derivation_.target.formula(name_, algebra_, totals));
    }

    /// The derivative with respect to a scalar is that with respect to the field, times the source's own.
    void of_source(PointOrigin const& origin, int value) {
        auto const& field = origin.points.field;
        auto const box = intersection(origin.box, intersection(field.region, field->owned()));
        if (!derivation_.is_active(Quantity{field}) || box.empty())
            return;
        for (auto const& [node, slope] :
             pull_back(algebra_, {{value, algebra_.number(1)}}, std::cref(derivation_.is_active))) {
            auto points = origin.points;
            points.field = {derivation_.blank(field), box};
            stages_.push_back(make_source(points, derivation_.target.formula(name_, algebra_, {{{}, slope}})));
            int const part =
                algebra_.apply(Code::multiply, old(points.field), old(derivation_.derivative({field}).field));
            auto const spread = derivation_.spread(algebra_.variable(node).of, in_float_);
            write(name_, {added({spread, box, part}), {{points.field}, Algebra::zero, box}});
        }
    }

    /// What falls on wall faces and ghosts goes on through their conditions.
    void of_receivers(StageState const& stage) {
        auto const& origin = origin_of(stage);
        Shared<FieldState> const field = origin.points.field;
        auto& feeders = derivation_.feeders[&*stage.action];
        for (std::size_t i = 0; i < origin.offsets.size(); ++i) {
            auto const offset = origin.offsets[i];
            bool const is_inside = offset == Vec<3, int>{} && encloses(field->owned(), origin.box);
            auto points = origin.points;
            points.field = whole(is_inside ? derivation_.derivative({field}).field : derivation_.blank(field));
            if (i == feeders.size())
                feeders.push_back(make_feeder(points, offset));
            stages_.push_back(feeders[i]);
            if (is_inside)
                continue;
            auto const box = origin_of(*feeders[i]).box;
            gather({{algebra_.read({{field}, 0, moved(box, Vec<3>(offset))}, offset), masked(points.field, box)}});
            write(name_, {{{points.field}, Algebra::zero, box}});
        }
    }

private:
    bool has_active_source(int value) const {
        return std::ranges::any_of(sources_of(algebra_, value), std::cref(derivation_.is_active));
    }

    int masked(Shared<FieldState> const& field, Box<3> const& region) {
        return algebra_.read({{field}, 0, region, Variable::Outside::masked});
    }

    int old(Shared<FieldState> const& field) { return algebra_.read({{field}, 0, field->owned()}); }

    Result added(Addition const& addition) {
        return {{addition.to}, algebra_.apply(Code::add, old(addition.to), addition.value), addition.region};
    }

    void write(std::string const& name, std::vector<Result> const& results) {
        if (!results.empty())
            stages_.push_back(derivation_.target.stencil(name, algebra_, results, in_float_));
    }

    void gather(std::vector<Seed> const& of_outputs) {
        auto const seeds = pull_back(algebra_, of_outputs, std::cref(derivation_.is_active));
        std::vector<Root> roots;
        for (auto const& [node, value] : seeds) {
            auto const variable = algebra_.variable(node);
            roots.push_back({value, !is_overwritten(derivation_.derivative(variable.of, variable.buffer).field)});
        }
        auto passes = store_shared_parts(algebra_, roots, derivation_.temporaries, in_float_);

        std::vector<Addition> last;
        std::vector<Addition> patches;
        for (std::size_t i = 0; i < seeds.size(); ++i) {
            auto const [inner, its_patches] =
                scatter(derivation_, algebra_, {seeds[i].node, roots[i].value}, in_float_);
            patches.insert(patches.end(), its_patches.begin(), its_patches.end());
            if (inner && roots[i].pass < passes.size())
                passes[roots[i].pass].push_back(added(*inner));
            else if (inner)
                last.push_back(*inner);
        }
        derivation_.write_passes(name_, algebra_, passes, in_float_, stages_);
        bool const patches_go_first =
            std::ranges::any_of(patches, [&](Addition const& patch) { return reads_overwritten(patch.value); });
        auto const waiting = patches_go_first ? set_aside(patches) : std::vector<Addition>();
        if (patches_go_first)
            write_patches(patches);
        if (write_last(last) && passes.size() % 2 == 1)
            Program::turn_round(*stages_.back());
        if (!patches_go_first)
            write_patches(patches);
        for (auto const& addition : waiting)
            write(name_ + ", from a wall",
                  {added(addition), {{derivation_.blank(addition.to)}, Algebra::zero, addition.region}});
    }

    bool is_overwritten(Shared<FieldState> const& field) const {
        return std::ranges::count(overwritten_, field, &Addition::to) > 0;
    }

    bool reads_overwritten(int value) const {
        return std::ranges::any_of(algebra_.needed_by({value}), [&](int node) {
            return algebra_.is_variable(node) && is_overwritten(algebra_.variable(node).of.field);
        });
    }

    /// Sends the patches of what will be overwritten to another field, and returns the additions that fetch them.
    std::vector<Addition> set_aside(std::vector<Addition>& patches) {
        auto const holds = [](Addition const& a, Addition const& b) {
            return a.to == b.to && encloses(a.region, b.region);
        };
        std::vector<Addition> waiting;
        for (auto& patch : patches) {
            if (!is_overwritten(patch.to))
                continue;
            Addition const later{patch.to, patch.region, old(derivation_.blank(patch.to))};
            if (std::ranges::none_of(waiting, [&](Addition const& other) { return holds(other, later); })) {
                std::erase_if(waiting, [&](Addition const& other) { return holds(later, other); });
                waiting.push_back(later);
            }
            patch.to = derivation_.blank(patch.to);
        }
        return waiting;
    }

    void write_patches(std::vector<Addition> const& patches) {
        std::vector<std::vector<Result>> by_region;
        for (auto const& patch : patches) {
            auto group =
                std::ranges::find(by_region, patch.region, [](auto const& results) { return results[0].region; });
            if (group == by_region.end())
                group = by_region.emplace(group);
            if (auto const same = std::ranges::find(*group, Quantity{patch.to}, &Result::to); same != group->end())
                same->value = algebra_.apply(Code::add, same->value, patch.value);
            else
                group->push_back(added(patch));
        }
        for (auto const& results : by_region)
            write(name_ + ", at a wall", results);
    }

    /// Returns whether that takes a stage.
    bool write_last(std::vector<Addition> additions) {
        std::vector<Result> results;
        for (auto const& [to, region, zero] : overwritten_) {
            Result result{{to}, zero, region};
            if (auto const same = std::ranges::find(additions, to, &Addition::to); same != additions.end()) {
                int const kept = encloses(region, same->region)
                                     ? zero
                                     : algebra_.apply(Code::select, algebra_.inside(region), zero, old(to));
                result = {{to}, algebra_.apply(Code::add, kept, same->value), hull(region, same->region)};
                additions.erase(same);
            }
            results.push_back(result);
        }
        for (auto const& addition : additions)
            results.push_back(added(addition));
        write(name_, results);
        return !results.empty();
    }

    Derivation& derivation_;
    Algebra& algebra_;
    Stages& stages_;
    std::string name_;
    bool in_float_;
    std::vector<Addition> overwritten_;
};

Stages adjoint_of(Shared<Derivation> const& derivation, TracedStage& traced, std::set<Action const*> const& fed) {
    auto const& stage = *traced.stage;
    auto stages = derivation->swaps_after(traced);
    if (auto const given = derivation->by_rule(derivation, stage))
        return *given;
    if (stage.kind == StageState::Kind::receivers && fed.contains(&*stage.action) &&
        derivation->is_active(quantity_of(stage.arguments[0]))) {
        Algebra algebra(stage.grid);
        AdjointWriter(*derivation, stage, algebra, stages).of_receivers(stage);
    }
    for (auto& operation : traced.operations) {
        AdjointWriter writer(*derivation, stage, operation.algebra, stages);
        if (stage.kind == StageState::Kind::source)
            writer.of_source(origin_of(stage), operation.assignments[0].value);
        else if (operation.is_on_grid)
            writer.of_stencil(operation.assignments);
        else
            writer.of_scalars(operation.assignments);
    }
    return stages;
}

} // namespace

std::vector<Stages> adjoints_of(Shared<Derivation> const& derivation, std::set<Action const*> const& fed) {
    std::vector<Stages> all;
    for (auto& traced : derivation->stages)
        all.push_back(adjoint_of(derivation, traced, fed));
    // Only now is it known what is spread.
    for (auto stages = all.begin(); auto const& traced : derivation->stages) {
        Stages first;
        for (auto const& argument : traced.stage->arguments)
            if (argument.written)
                extend(first, derivation->collect(quantity_of(argument)));
        stages->insert(stages->begin(), first.begin(), first.end());
        ++stages;
    }
    return all;
}

Linearisation make_adjoint(Toolkit const& toolkit, Traceable const& part, std::vector<Quantity> const& inputs,
                           suri::autodiff::Code code) {
    Shared<Derivation> const derivation(std::in_place, Direction::reverse, toolkit, code, part, inputs);
    Stages stages;
    for (auto const& its : adjoints_of(derivation, {}))
        stages.insert(stages.begin(), its.begin(), its.end());
    extend(stages, derivation->collect_all());
    if (stages.empty())
        fail({"adjoint: nothing that stage \"", part.stages[0]->name, "\"",
              part.stages.size() > 1 ? " or a later one" : "", " writes depends on \"", inputs[0].name(), "\"",
              inputs.size() > 1 ? " or the other inputs" : ""});
    derivation->close();
    return {plan_stages(stages), derivation};
}

} // namespace suri::detail::autodiff
