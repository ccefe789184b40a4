// The coefficients of the Runge-Kutta schemes, and how they turn stages into a plan.
#include <suri/analysis/wall_formula.hpp>
#include <suri/run/integrators.hpp>

#include <algorithm>
#include <cmath>
#include <span>

namespace suri::detail {
namespace {

/// Holds the coefficients of a `Substep`, the buffer that it writes, and the share of the step that has passed after
/// it.
struct SchemeRow {
    int previous;
    int target;
    double alpha;
    double beta;
    double fraction;
    Update update = Update::shu_osher;
};

constexpr SchemeRow euler_rows[] = {{0, 1, 0, 1, 1}};

// Williamson's scheme is w ← A w + dt rate(f), f ← f + β w, with A = 0, −5/9, −153/128 and β = 1/3, 15/16, 8/15.
// No array holds w. It is the last change of f over the last β, so α is −A β over the last β.
constexpr SchemeRow rk3_rows[] = {
    {0, 1, 0, 1.0 / 3, 1.0 / 3}, {1, 1, 25.0 / 16, 15.0 / 16, 0.75}, {1, 1, 17.0 / 25, 8.0 / 15, 1}};

constexpr SchemeRow rk4_rows[] = {{0, 1, 0, 0.5, 0.5, Update::rk4_first},
                                  {1, 1, 0, 0.5, 0.5, Update::rk4_second},
                                  {1, 1, 0, 1, 1, Update::rk4_third},
                                  {0, 2, 0, 1.0 / 6, 1, Update::rk4_fourth}};

enum TickSlot : std::uint8_t { time_slot, residue_slot, start_slot, dt_slot, fraction_slot, first_slot, last_slot };

void check_stages(char const* method, StageState const& tick, std::span<Shared<StageState> const> stages) {
    auto const& dt = tick.arguments[dt_slot];
    if (!std::isfinite(dt.number))
        fail({method, ": dt is ", dt.number, "; it must be finite"});
    std::vector<Argument const*> evolved;
    for (auto const& stage : stages)
        for (auto const& argument : stage->arguments)
            if (argument.evolves)
                evolved.push_back(&argument);
    if (evolved.empty())
        fail({method, ": stage \"", stages.back()->name,
              "\" gives no rate; write rate(F) = ... for each field to advance"});

    for (auto const& stage : stages) {
        for (auto const& argument : stage->arguments) {
            if (!argument.written)
                continue;
            for (auto const* other : evolved)
                if (other != &argument && other->field == argument.field)
                    fail({method, ": stage \"", stage->name, "\" writes \"", argument.field->name,
                          "\", which also has a rate; give it one rate, and change it only outside the integrator"});
            for (auto const& fixed : {dt.scalar, tick.arguments[time_slot].scalar})
                if (fixed && argument.scalar && argument.scalar->data == fixed->data)
                    fail({method, ": stage \"", stage->name, "\" sets \"", fixed->name,
                          "\" in the middle of a step; put that stage before the integrator"});
        }
        if (std::ranges::count(stages, stage) > 1)
            fail({method, ": stage \"", stage->name, "\" is given twice; give it once"});
    }
}

/// Says whether anything may look at the clock between the substeps.
bool reads_time(StageState const& tick, std::span<Shared<StageState> const> stages) {
    auto const is_time = [&](Argument const& argument) {
        return argument.scalar && argument.scalar->data == tick.arguments[time_slot].scalar->data;
    };
    return std::ranges::any_of(stages, [&](Shared<StageState> const& stage) {
        return stage->kind == StageState::Kind::opaque || depends_on(*stage, is_time);
    });
}

} // namespace

Shared<Plan> plan_integrator(Method method, Shared<StageState> const& tick,
                             std::initializer_list<Shared<StageState>> stages) {
    using Rows = std::span<SchemeRow const>;
    Rows const rows = method == Method::euler ? Rows(euler_rows)
                      : method == Method::rk3 ? Rows(rk3_rows)
                                              : Rows(rk4_rows);
    char const* const name = method == Method::euler ? "euler" : method == Method::rk3 ? "rk3" : "rk4";
    check_stages(name, *tick, stages);

    auto const& dt = tick->arguments[dt_slot];
    // A tick costs a GPU a launch. If no stage can tell, the clock stands still until the last substep.
    bool const ticks_once = tick->grid->is_gpu() && !reads_time(*tick, stages);
    std::vector<Shared<StageState>> all;
    for (auto const& row : rows) {
        for (auto const& stage : stages) {
            auto& copy = *all.emplace_back(std::in_place, *stage);
            copy.substep = {row.previous, row.alpha, row.beta, row.update, dt.number, dt.scalar};
            copy.integrated = true;
            for (auto& argument : copy.arguments)
                argument.target = argument.evolves ? row.target : argument.target;
        }
        auto& end = *all.emplace_back(std::in_place, *tick);
        end.name = name;
        bool const is_last = &row == &rows.back();
        end.arguments[fraction_slot].number = is_last || !ticks_once ? row.fraction : 0;
        end.arguments[first_slot].number = ticks_once || &row == rows.data() ? 1 : 0;
        end.arguments[last_slot].number = is_last ? 1 : 0;
        if (ticks_once && !is_last)
            end.code.evaluate = nullptr;
        end.ends_substep = true;
    }
    return plan_stages(all);
}

} // namespace suri::detail
