// Puts together the stages, rules and misfits that users give, before anything is differentiated.
#include <suri/autodiff/misfit.hpp>
#include <suri/autodiff/rules.hpp>

#include <algorithm>

namespace suri::detail::autodiff {

void append(Traceable& to, Part const& part) {
    if (part.plan != nullptr)
        complete(*part.plan);
    append_stages(to.stages, part);
}

Shared<StageState> with_rules(StageState const& stage, Rules const& rules) {
    Shared<StageState> const copy(std::in_place, stage);
    auto all = rules;
    if (rules_of(stage) && !rules.is_frozen) {
        all.adjoint = all.adjoint ? all.adjoint : rules_of(stage)->adjoint;
        all.tangent = all.tangent ? all.tangent : rules_of(stage)->tangent;
    }
    if (!rules.is_frozen && std::ranges::any_of(stage.arguments, &Argument::evolves))
        fail({"stage \"", stage.name,
              "\" gives rates, so it cannot take a derivative of yours; compute the rate into "
              "a field in a stage of its own, and give that one the derivative"});
    copy->attachments.set(Shared<Rules>(std::in_place, all));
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

} // namespace suri::detail::autodiff
