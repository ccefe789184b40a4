// Runs a list of stages forwards and their adjoints backwards, and keeps them from overwriting recorded buffers.
#include "replay.hpp"

#include <suri/analysis/wall_formula.hpp>
#include <suri/autodiff/rules.hpp>
#include <suri/run/cpu/time_block.hpp>
#include <suri/run/run_stage.hpp>
#include <suri/run/scheduler.hpp>
#include <suri/schedule/cache_use.hpp>

#include <algorithm>

namespace suri::detail::autodiff {
namespace {

void list_once(std::vector<Quantity>& list, Quantity const& quantity) {
    if (quantity.identity() != nullptr && std::ranges::count(list, quantity) == 0)
        list.push_back(quantity);
}

/// Lists the quantity, and all that its walls read.
void list_read(std::vector<Quantity>& list, Quantity const& quantity) {
    list_once(list, quantity);
    if (quantity.field)
        for_wall_arguments(*quantity.field, [&](Argument const& argument) { list_once(list, quantity_of(argument)); });
}

std::vector<Quantity> used_by(Stages const& stages) {
    std::vector<Quantity> used;
    for (auto const& stage : stages)
        for (auto const& argument : stage->arguments)
            list_read(used, quantity_of(argument));
    return used;
}

bool replaces_all(StageState const& stage, Argument const& argument) {
    return stage.kind == StageState::Kind::stencil && argument.field && argument.written && !argument.evolves &&
           argument.region == argument.field->owned();
}

} // namespace

std::vector<Quantity> written_by(Stages const& stages) {
    std::vector<Quantity> written;
    for (auto const& stage : stages)
        for (auto const& argument : stage->arguments)
            if (argument.written)
                list_once(written, quantity_of(argument));
    return written;
}

std::vector<Quantity> carried_by(Stages const& stages, std::vector<Stages> const& adjoints) {
    std::vector<Quantity> carried;
    std::vector<Quantity> replaced;
    auto const written = written_by(stages);
    for (auto adjoint = adjoints.begin(); auto const& stage : stages) {
        auto read = used_by(*adjoint++);
        for (auto const& argument : stage->arguments)
            if (!argument.offsets.empty() || !replaces_all(*stage, argument))
                list_read(read, quantity_of(argument));
        for (auto const& quantity : read)
            if (std::ranges::count(written, quantity) > 0 && std::ranges::count(replaced, quantity) == 0)
                list_once(carried, quantity);
        for (auto const& argument : stage->arguments)
            if (replaces_all(*stage, argument))
                list_once(replaced, quantity_of(argument));
    }
    return carried;
}

Replay::Replay(Kernels const& kernels, Stages const& stages, std::vector<Stages> const& adjoints,
               std::vector<Quantity> const& changing)
    : kernels_(kernels) {
    if (stages.empty())
        return;
    Stages out_of_place;
    Stages backward;
    for (auto const& stage : stages) {
        for (auto& argument : out_of_place.emplace_back(std::in_place, *stage)->arguments)
            if (stage->kind == StageState::Kind::stencil && argument.field && argument.written && argument.target == 0)
                argument.target = argument.spare;
        auto const& adjoint = adjoints[adjoints_.size()];
        backward.insert(backward.begin(), adjoint.begin(), adjoint.end());
        auto needs = used_by(adjoint);
        std::erase_if(needs, [&](Quantity const& quantity) { return std::ranges::count(changing, quantity) == 0; });
        last_with_needs_ = needs.empty() ? last_with_needs_ : adjoints_.size();
        bool const may_tile = !stage->grid->is_gpu() && adjoint.size() > 1 && !rules_of(*stage);
        adjoints_.push_back({needs, adjoint.size(), may_tile ? plan_stages(adjoint) : Shared<Plan>()});
    }
    forward_ = plan_stages(stages);
    out_of_place_ = plan_stages(out_of_place);
    forward_options_ = {single_step_candidates(*forward_)[0].schedule.cache_use, effective_options({}).check_nan, true};
    if (!backward.empty()) {
        backward_ = plan_stages(backward);
        backward_options_ = {single_step_candidates(*backward_)[0].schedule.cache_use, false, true};
    }
}

std::vector<Shared<Plan>> Replay::plans() const {
    std::vector all{forward_, out_of_place_, backward_};
    for (auto const& adjoint : adjoints_)
        if (adjoint.schedule.fuses())
            all.push_back(adjoint.alone);
    std::erase(all, Shared<Plan>());
    return all;
}

Vec<3> Replay::choose_tiles() {
    Vec<3> halo;
    for (auto& adjoint : adjoints_) {
        if (!adjoint.alone)
            continue;
        Scheduler scheduler(kernels_, *adjoint.alone, 1, effective_options({}));
        halo = max(halo, scheduler.halo());
        adjoint.schedule = scheduler.first_choice();
    }
    return halo;
}

void Replay::run_planned(History& history, PlannedStage const& planned, StageOptions const& options) const {
    auto const& stage = *planned.stage;
    for (auto const& argument : stage.arguments) {
        if (!argument.field || !argument.written)
            continue;
        if (argument.evolves && stage.substep.has_carry())
            history.detach(*argument.field, Substep::carry_buffer, stage.substep.reads_carry());
        history.detach(*argument.field, argument.target,
                       argument.target == 0 || (argument.evolves && argument.target == stage.substep.previous));
        // An opaque stage may run steps, which use these buffers.
        for (int buffer = argument.spare; buffer < 3 && stage.kind == StageState::Kind::opaque; ++buffer)
            history.detach(*argument.field, buffer, false);
    }
    run_stage(kernels_, planned, options);
}

void Replay::run(History& history, std::size_t stage, std::set<Action const*> const& listening) const {
    auto const& planned = forward_->stages[stage];
    if (planned.stage->kind == StageState::Kind::receivers && !listening.contains(&*planned.stage->action))
        return;
    bool const would_copy = std::ranges::any_of(planned.outputs, [&](PlannedOutput const& output) {
        return output.target == 0 && history.holds(*output.field, 0);
    });
    run_planned(history, would_copy ? out_of_place_->stages[stage] : planned, forward_options_);
}

void Replay::advance(History& history, std::set<Action const*> const& listening, bool records) const {
    for (std::size_t stage = 0; stage < adjoints_.size(); ++stage) {
        if (records)
            history.push(adjoints_[stage].needs);
        run(history, stage, listening);
    }
}

bool Replay::record(History& history) const {
    for (std::size_t stage = 0; stage < adjoints_.size(); ++stage) {
        history.push(adjoints_[stage].needs);
        if (stage < last_with_needs_)
            run(history, stage, {});
    }
    return last_with_needs_ > 0;
}

void Replay::reverse(History& history) const {
    std::size_t next = 0;
    for (auto adjoint = adjoints_.rbegin(); adjoint != adjoints_.rend(); next += adjoint++->length) {
        history.restore();
        history.pop();
        if (adjoint->schedule.fuses())
            run_time_block(kernels_, *adjoint->alone, adjoint->schedule, true);
        else
            for (std::size_t stage = next; stage < next + adjoint->length; ++stage)
                run_planned(history, backward_->stages[stage], backward_options_);
    }
}

} // namespace suri::detail::autodiff
