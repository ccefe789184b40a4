// Builds the graph of which quantity depends on which, and follows it from the inputs.
#include "activity.hpp"
#include "chain_rule.hpp"

#include <suri/analysis/wall_formula.hpp>
#include <suri/autodiff/rules.hpp>
#include <suri/run/columns.hpp>

#include <algorithm>

namespace suri::detail::autodiff {

Activity::Activity(std::vector<TracedStage> const& stages, std::vector<Quantity> const& inputs) {
    for (auto const& input : inputs)
        visit(input);
    for (auto const& [stage, groups, swaps] : stages) {
        for (auto const& argument : stage->arguments)
            visit(quantity_of(argument));
        for (auto const& group : groups)
            for (auto const& assignment : group.assignments)
                for (auto const& source : sources_of(group.expressions, assignment.value))
                    if (!source.is_frozen)
                        link(source.of, assignment.to.identity() ? assignment.to : quantity_of(stage->arguments[0]));
        if (rules_of(*stage) ? !rules_of(*stage)->is_frozen
                             : stage->kind == StageState::Kind::rotation || stage->attachments.get<ColumnOperation>())
            for (auto const& output : stage->arguments)
                for (auto const& input : stage->arguments)
                    if (output.written)
                        link(quantity_of(input), quantity_of(output));
    }
    active_ = closure(inputs, true);
}

void Activity::visit(Quantity const& quantity) {
    if (quantity.identity() == nullptr || std::ranges::count(visited_, quantity) > 0)
        return;
    visited_.push_back(quantity);
    if (quantity.field)
        for (auto const* formula : wall_formulas(*quantity.field))
            for (auto const& argument : formula->arguments)
                link(quantity_of(argument), quantity);
}

void Activity::link(Quantity const& from, Quantity const& to) {
    visit(from);
    if (from.identity() != nullptr && holds_reals(from) && holds_reals(to))
        links_.push_back({from.identity(), to.identity()});
}

std::set<void const*> Activity::closure(std::vector<Quantity> const& start, bool forwards) const {
    std::set<void const*> reached;
    for (auto const& quantity : start)
        reached.insert(quantity.identity());
    for (std::size_t before = 0; std::exchange(before, reached.size()) != reached.size();)
        for (auto const& [from, to] : links_)
            if (reached.contains(forwards ? from : to))
                reached.insert(forwards ? to : from);
    return reached;
}

void Activity::keep_sources_of(std::vector<Quantity> const& outputs) {
    auto const useful = closure(outputs, false);
    std::erase_if(active_, [&](void const* identity) { return !useful.contains(identity); });
}

std::vector<Quantity> Activity::all() const {
    auto quantities = visited_;
    std::erase_if(quantities, [&](Quantity const& quantity) { return !(*this)(quantity); });
    return quantities;
}

} // namespace suri::detail::autodiff
