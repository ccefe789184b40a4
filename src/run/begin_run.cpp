// Gives a plan's fields their storage, and has the ranks agree on the run and on which halos are fresh.

#include <suri/analysis/wall_formula.hpp>
#include <suri/grid/storage.hpp>
#include <suri/ranks/collective.hpp>
#include <suri/run/begin_run.hpp>
#include <suri/run/halos/exchange.hpp>
#include <suri/run/halos/fill.hpp>
#include <suri/run/reductions/totals.hpp>

namespace suri::detail {

namespace {

void provide_storage(Plan const& plan, Vec<3> const& halo) {
    auto& grid = *plan.grid;
    Widening widening(grid, halo, plan.ghost_widths);
    for (auto const& planned : plan.fields)
        lay_out(*planned.field);
    for (auto const& [field, buffers, written] : plan.fields)
        for (int buffer = 1; buffer < buffers; ++buffer)
            provide_buffer(*field, buffer);
    if (plan.reduces && grid.is_gpu())
        provide_accumulators(grid);
    provide_message_buffers(grid, plan.message_bytes);
    widening.keep();
    for (auto const& planned : plan.fields)
        update_mirrors(*planned.field);
}

/// Returns a digest of which of the plan's halos this rank takes to be fresh. A rank may change its points, or move
/// them to wider storage, without the others knowing. If the ranks' digests differ, no rank can trust any halo.
std::uint64_t freshness_of(Plan const& plan) {
    std::uint64_t all = 0;
    for (auto const& planned : plan.fields) {
        auto& fresh = planned.field->fresh_halos;
        if (planned.field->open_writers > 0)
            fresh.clear();
        // Without the count, one field's key could pass for a key of the next field.
        std::size_t const count = fresh.size();
        all = digest(fresh.data(), count * sizeof(std::uint64_t), digest(&count, sizeof count, all));
    }
    return all;
}

void distrust_halos(Plan const& plan) {
    for (auto const& planned : plan.fields)
        planned.field->fresh_halos.clear();
}

} // namespace

bool provide_for_time_blocks(Plan const& plan, Scheduler const& scheduler) {
    auto& grid = *plan.grid;
    auto const before = grid.halo;
    auto const halo = max(scheduler.halo(), before);
    bool const doubles = scheduler.fuses() && plan.grid->is_gpu();
    if (halo == before && !doubles)
        return true;
    std::uint64_t failed = 0;
    try {
        provide_storage(plan, halo);
        for (auto const& [field, buffers, written] : plan.fields)
            if (written && doubles)
                provide_buffer(*field, 1);
    } catch (Error const&) {
        failed = 1;
    }
    std::uint64_t const freshness = freshness_of(plan);
    std::uint64_t words[] = {failed, freshness, ~freshness};
    if (grid.ranks)
        grid.ranks->combine(words, std::ssize(words), Transport::Merge::max);
    if (words[1] != ~words[2])
        distrust_halos(plan);
    if (words[0] == 0)
        return true;
    grid.halo = before;
    for (auto const& [field, buffers, written] : plan.fields) {
        if (grid.runs == 0) // A step that is in progress may need these.
            field->buffers[1] = field->buffers[2] = {};
        field->mark_changed();
    }
    provide_storage(plan, plan.halo);
    return false;
}

std::string describe_scalars(StageState const& stage, bool written) {
    std::string text;
    for (auto const& argument : stage.arguments)
        if (argument.scalar && argument.written == written)
            text += join({"scalar \"", argument.scalar->name, "\" at ", exactly(read_scalar(*argument.scalar)), "\n"});
        else if (argument.role == Role::number && !argument.field && !written)
            text += join({"the number ", exactly(argument.number), " for \"", stage.name, "\"\n"});
    return text;
}

void begin_run(Plan const& plan, std::string const& call) {
    auto& grid = *plan.grid;
    expect_changes(grid);
    provide_storage(plan, plan.halo);
    if (!grid.ranks)
        return;

    auto text = call + '\n' + plan.call;
    for (auto const& planned : plan.fields)
        for (auto const* formula : wall_formulas(*planned.field))
            text += describe_scalars(*formula, false);
    for (auto const& planned : plan.stages)
        text += describe_scalars(*planned.stage, false);
    if (!agree(*grid.ranks, text, freshness_of(plan)))
        distrust_halos(plan);
}

} // namespace suri::detail
