// Turns a Runge-Kutta scheme and the stages that give rates into a plan.
//
// Where it can, a stage applies each substep's update itself, as it stores its result. If rates have to be added up,
// the stages keep them in fields, and a stage of the library's applies the update.
#include "schemes.hpp"

#include <suri/analysis/wall_formula.hpp>
#include <suri/ir/graph.hpp>

#include <algorithm>
#include <cmath>

namespace suri::detail {
namespace {

enum TickSlot : std::uint8_t { time_slot, residue_slot, start_slot, dt_slot, fraction_slot, first_slot, last_slot };

class IntegratorPlanner {
public:
    IntegratorPlanner(Scheme const& scheme, Integration const& parts)
        : scheme_(scheme), parts_(parts), dt_(parts.tick->arguments[dt_slot]) {
        bool is_shared = false;
        for (auto const& stage : parts.stages)
            for (auto const& argument : stage->arguments)
                if (argument.evolves)
                    is_shared |= !add_evolved(argument);
        keeps_rates_ = is_shared || !scheme.rows[0].weights.empty();
        check();
    }

    Shared<Plan> plan() {
        for (std::size_t substep = 0; substep < scheme_.rows.size(); ++substep) {
            for (auto const& stage : parts_.stages)
                if (!stage->follows_substep)
                    add_rates(*stage, substep);
            for (auto& field : evolved_)
                if (keeps_rates_)
                    add_sum(field, substep);
            add_tick(substep);
            for (auto const& stage : parts_.stages)
                if (stage->follows_substep)
                    add_follower(*stage);
        }
        return plan_stages(all_);
    }

private:
    struct KeptRate {
        std::size_t substep;
        FieldPart rate;
    };

    struct Evolved {
        FieldPart field; ///< The region is the hull of all that have a rate.
        std::vector<KeptRate> rates{};
    };

    Evolved* find(Shared<FieldState> const& field) {
        auto const found = std::ranges::find_if(evolved_, [&](Evolved const& entry) { return field == entry.field; });
        return found == evolved_.end() ? nullptr : &*found;
    }

    /// Returns whether this is the field's first rate.
    bool add_evolved(Argument const& argument) {
        auto* const known = find(argument.field);
        if (known != nullptr)
            known->field.region = hull(known->field.region, argument.region);
        else
            evolved_.push_back({{argument.field, argument.region}});
        return known == nullptr;
    }

    void check() {
        char const* const name = scheme_.name;
        if (!std::isfinite(dt_.number))
            fail({name, ": dt is ", dt_.number, "; it must be finite"});
        if (evolved_.empty())
            fail({name, ": stage \"", parts_.stages.back()->name,
                  "\" gives no rate; write rate(F) = ... for each field to advance"});
        for (auto const& stage : parts_.stages) {
            if (stage->integrated || stage->ends_substep)
                fail({name, ": stage \"", stage->name,
                      "\" is already part of an integrator; put that into inner_iteration, or before this one"});
            for (auto const& argument : stage->arguments)
                if (argument.written)
                    check_output(*stage, argument);
        }
    }

    void check_output(StageState const& stage, Argument const& argument) {
        auto const refuse = [&](Pieces why) { fail({scheme_.name, ": stage \"", stage.name, "\" ", join(why)}); };
        bool const has_rate = argument.field && find(argument.field) != nullptr;
        if (argument.evolves && stage.follows_substep)
            refuse({"gives a rate, but after_substep is for stages that set fields with next"});
        if (argument.evolves &&
            std::ranges::count_if(parts_.stages, [&](auto const& other) { return &*other == &stage; }) > 1)
            refuse({"is given twice; give it once"});
        if (has_rate && stage.kind == StageState::Kind::source)
            refuse({"is a source of \"", argument.field->name,
                    "\", which also has a rate; put it outside the integrator"});
        if (has_rate && !argument.evolves && !stage.follows_substep)
            refuse({"writes \"", argument.field->name,
                    "\", which also has a rate; pass the stage as after_substep(stage), or put it outside the "
                    "integrator"});
        if (has_rate && argument.takes_spare)
            refuse({"needs a second buffer of \"", argument.field->name,
                    "\", where the integrator keeps an earlier state; iterate on another field, or use repeated"});
        for (auto const& fixed : {dt_.scalar, parts_.tick->arguments[time_slot].scalar})
            if (fixed && argument.scalar && argument.scalar->data == fixed->data)
                refuse({"sets \"", fixed->name, "\" in the middle of a step; put that stage before the integrator"});
    }

    /// Says whether anything may look at the clock between the substeps.
    bool reads_time() const {
        auto const is_time = [&](Argument const& argument) {
            return argument.scalar && argument.scalar->data == parts_.tick->arguments[time_slot].scalar->data;
        };
        return std::ranges::any_of(parts_.stages, [&](Shared<StageState> const& stage) {
            return stage->kind == StageState::Kind::opaque || depends_on(*stage, is_time);
        });
    }

    void apply_update(StageState& stage, SchemeRow const& row) const {
        stage.substep = {row.previous, row.alpha, row.beta, row.update, dt_.number, dt_.scalar};
        stage.integrated = true;
        for (auto& argument : stage.arguments)
            argument.target = argument.evolves ? row.target : argument.target;
    }

    StageState& add_copy(StageState const& stage) {
        auto& copy = *all_.emplace_back(std::in_place, stage);
        for (auto const& evolved : evolved_)
            if (stage.kind == StageState::Kind::opaque && scheme_.rows.size() > 1)
                copy.advancing.push_back(evolved.field);
        return copy;
    }

    void add_rates(StageState const& stage, std::size_t substep) {
        // If no later substep needs the rates, all substeps keep them in the same fields.
        bool const reuses = keeps_rates_ && substep > 0 && scheme_.rows[0].weights.empty();
        if (reuses)
            return all_.push_back(first_substep_[reused_++ % first_substep_.size()]);
        auto& copy = add_copy(stage);
        first_substep_.push_back(all_.back());
        if (!keeps_rates_)
            return apply_update(copy, scheme_.rows[substep]);
        for (int const slot : keep_rates(copy)) {
            auto const& argument = ir::argument_at(copy, slot);
            find(argument.field)
                ->rates.push_back({substep, {ir::argument_at(copy, argument.rate_slot).field, argument.region}});
        }
    }

    void add_sum(Evolved const& evolved, std::size_t substep) {
        auto const& row = scheme_.rows[substep];
        std::vector<WeightedRate> terms;
        for (auto const& [when, rate] : evolved.rates)
            if (double const weight = row.weights.empty() ? 1 : row.weights[when]; weight != 0)
                terms.push_back({rate, weight});
        if (terms.empty())
            terms.push_back({evolved.rates[0].rate, 0});
        auto const stages = sum_rates(parts_.sum_code, evolved.field, terms);
        apply_update(*stages.back(), row);
        all_.insert(all_.end(), stages.begin(), stages.end());
    }

    void add_tick(std::size_t substep) {
        // A tick costs a GPU a launch. If no stage can tell, the clock stands still until the last substep.
        bool const ticks_once = parts_.tick->grid->is_gpu() && !reads_time();
        bool const is_last = substep + 1 == scheme_.rows.size();
        auto& end = *all_.emplace_back(std::in_place, *parts_.tick);
        end.name = scheme_.name;
        end.arguments[fraction_slot].number = is_last || !ticks_once ? scheme_.rows[substep].fraction : 0;
        end.arguments[first_slot].number = ticks_once || substep == 0 ? 1 : 0;
        end.arguments[last_slot].number = is_last ? 1 : 0;
        if (ticks_once && !is_last)
            end.code.evaluate = nullptr;
        end.ends_substep = true;
    }

    /// Buffer 1 of an evolved field holds the state at the start of the step, and buffer 2 is free between substeps.
    void add_follower(StageState const& stage) {
        auto& copy = add_copy(stage);
        copy.follows_substep = false;
        for (auto& argument : copy.arguments) {
            if (argument.written && argument.field && find(argument.field) != nullptr && scheme_.rows.size() > 1) {
                argument.spare = 2;
                argument.target *= 2;
            }
        }
    }

    Scheme const& scheme_;
    Integration const& parts_;
    Argument const& dt_;
    std::vector<Evolved> evolved_;
    bool keeps_rates_ = false;
    Stages all_;
    Stages first_substep_;
    std::size_t reused_ = 0;
};

} // namespace

Shared<GridState> const& grid_of_rates(Stages const& stages) {
    if (stages.empty())
        fail({"an integrator was given no stages; give it one that has rate(F) = ..."});
    return stages[0]->grid;
}

Stages following_substeps(Stages stages) {
    for (auto& stage : stages) {
        stage = Shared<StageState>(std::in_place, *stage);
        stage->follows_substep = true;
    }
    return stages;
}

Shared<Plan> plan_integrator(Method method, Integration const& parts) {
    bool const is_interrupted = std::ranges::any_of(parts.stages, [&](Shared<StageState> const& stage) {
        auto const gives_rate_of = [&](Argument const& output) {
            return output.written && output.field && std::ranges::any_of(parts.stages, [&](auto const& other) {
                       return std::ranges::any_of(other->arguments, [&](Argument const& it) {
                           return it.evolves && it.field == output.field;
                       });
                   });
        };
        return stage->follows_substep && std::ranges::any_of(stage->arguments, gives_rate_of);
    });
    return IntegratorPlanner(scheme_of(method, is_interrupted), parts).plan();
}

Shared<Plan> plan_integrator(stencil::Tableau const& tableau, Integration const& parts) {
    return IntegratorPlanner(scheme_of(tableau), parts).plan();
}

} // namespace suri::detail
