// Keeps rates in fields, and makes the stages that add them up.
#include <suri/grid/storage.hpp>
#include <suri/run/rate_sum.hpp>

namespace suri::detail {
namespace {

template <class T>
Shared<StageState> finish_sum(StageBuilder& builder, StageCode const& on_gpu) {
    using S = RateSumSignature<T>;
    auto const stage = builder.finish(builder.so_far().grid->is_gpu() ? on_gpu : row_sweep_code<S>(), footprint_of<S>,
                                      footprint_of<S>.reads);
    stage->trace = &ir::call_with_symbols<S>;
    return stage;
}

/// Sums up to four rates. The slots that are left over repeat the first, with no weight.
Shared<StageState> sum_of_few(RateSumCode const& code, FieldPart const& field, std::vector<WeightedRate> rates) {
    rates.resize(SumOfRates::terms, {rates[0].rate, 0});
    StageBuilder builder(StageState::Kind::stencil, "sum of the rates of " + field->name);
    builder.add(field);
    for (auto const& term : rates)
        builder.add(term.rate);
    for (auto const& term : rates)
        builder.add(Role::number, term.weight);
    return field->type == ElementType::float32 ? finish_sum<float>(builder, code.in_float)
                                               : finish_sum<double>(builder, code.in_double);
}

} // namespace

std::vector<int> keep_rates(StageState& stage) {
    std::vector<int> slots;
    auto& arguments = stage.arguments;
    for (std::size_t slot = 0, count = arguments.size(); slot < count; ++slot) {
        if (!arguments[slot].evolves)
            continue;
        Argument const kept{.role = Role::field,
                            .field = field_like(*arguments[slot].field, "rate of " + arguments[slot].field->name),
                            .written = true,
                            .region = arguments[slot].region};
        lay_out(*kept.field);
        arguments[slot].written = arguments[slot].evolves = false;
        arguments[slot].target = 0;
        // A sweep loads the field's own value whatever the update is.
        arguments[slot].offsets = hull(arguments[slot].offsets, {{}, Vec<3>::all(1)});
        arguments[slot].rate_slot = static_cast<int>(arguments.size());
        arguments.push_back(kept);
        slots.push_back(static_cast<int>(slot));
    }
    stage.substep = {.update = Update::rate_only};
    stage.integrated = true;
    return slots;
}

Stages sum_rates(RateSumCode const& code, FieldPart const& field, std::vector<WeightedRate> rates) {
    Stages stages;
    while (std::ssize(rates) > SumOfRates::terms) {
        auto const first = rates.end() - SumOfRates::terms;
        auto& partial = *stages.emplace_back(sum_of_few(code, field, {first, rates.end()}));
        keep_rates(partial);
        rates.erase(first, rates.end());
        rates.push_back({{partial.arguments.back().field, field.region}, 1});
    }
    stages.push_back(sum_of_few(code, field, rates));
    return stages;
}

} // namespace suri::detail
