// Guesses from the sizes of the caches whether prefetching and streaming stores will pay. Trials have the last word.
#include <suri/schedule/cache_use.hpp>
#include <suri/schedule/model.hpp>

#include <algorithm>

namespace suri::detail {
namespace {

bool has_aligned_rows(FieldState const& field) {
    auto bits = reinterpret_cast<std::intptr_t>(field.data());
    for (int axis = 1; axis < field.grid->dimensions; ++axis)
        bits |= field.layout.pitches[axis] * field.element_bytes;
    return bits % 64 == 0;
}

/// A processor gathers streaming stores in a few buffers, each for one cache line. If a pack is only part of a line,
/// and a stage writes many fields, the buffers are flushed half full, which is several times slower than storing.
bool overflows_write_buffers(PlannedStage const& planned) {
    auto const& stage = *planned.stage;
    auto const is_streamed = [](Argument const& argument) {
        return argument.field && argument.written && !argument.evolves &&
               (argument.target != 0 || argument.offsets.empty());
    };
    return stage.code.lanes * (stage.in_float ? 4 : 8) < 64 && std::ranges::count_if(stage.arguments, is_streamed) > 2;
}

} // namespace

bool stays_in_private_caches(Plan const& plan, DeviceProperties const& device) {
    return working_set(plan) <= real(lesser(device.private_cache_bytes * device.processors, device.shared_cache_bytes));
}

bool can_stream(Plan const& plan) {
    return std::ranges::none_of(plan.fields, [](PlannedField const& planned) {
        return planned.written && planned.field->layout.follows_pattern && !has_aligned_rows(*planned.field);
    });
}

std::vector<Candidate> single_step_candidates(Plan const& plan) {
    auto const& grid = *plan.grid;
    auto const device = grid.queue->heap().properties;
    if (grid.is_gpu() || stays_in_private_caches(plan, device))
        return {{}};
    double const bytes = working_set(plan);
    double const caches = bytes / Machine(device, grid.ranks ? grid.ranks->on_node : 1).cache_bytes;
    // A trial lasts long enough for the clock, and for one disturbance not to decide it.
    constexpr double timed_bytes = 16e6;
    auto const candidate = [&](CacheUse use, double predicted) {
        return Candidate{.schedule = {.cache_use = use},
                         .predicted = predicted,
                         .warming_steps = caches < 8 ? 1 : 0,
                         .timed_steps = static_cast<Index>(std::min(timed_bytes / bytes + 1, 4.0))};
    };
    bool const overflows = std::ranges::any_of(plan.stages, overflows_write_buffers);
    std::vector candidates{candidate(CacheUse::plain, caches < 0.5 ? 1 : 1.15),
                           candidate(CacheUse::prefetching, caches < 0.5 || (caches > 2 && !overflows) ? 1.1 : 1)};
    if (can_stream(plan))
        candidates.push_back(candidate(CacheUse::streaming, overflows ? 4 : caches > 2 ? 1 : caches > 0.5 ? 1.1 : 2));
    std::ranges::sort(candidates, {},
                      [](Candidate const& next) { return std::pair(next.predicted, next.schedule.cache_use); });
    return candidates;
}

} // namespace suri::detail
