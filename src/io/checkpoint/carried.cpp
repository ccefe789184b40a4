#include "carried.hpp"

#include "../dataflow.hpp"
#include "checkpoint.hpp"
#include "traces.hpp"

#include <algorithm>

namespace suri::detail {
namespace {

/// Returns whether no other part has the same name.
template <class Part>
bool has_free_name(std::vector<Shared<Part>> const& parts, Shared<Part> const& part) {
    return std::ranges::none_of(parts, [&](auto const& other) { return other != part && other->name == part->name; });
}

bool holds_part(StateParts const& parts, StateParts const& one) {
    auto const among = [](auto const& all, auto const& some) {
        return !some.empty() && std::ranges::count(all, some[0]) > 0;
    };
    return among(parts.fields, one.fields) || among(parts.scalars, one.scalars) ||
           among(parts.receivers, one.receivers);
}

} // namespace

StepRecorder::StepRecorder(Shared<GridState> const& grid) : RunObserver(grid), plan_{grid}, began_at_(grid->writes) {}

// Only a part's first use says whether it is carried, so a stage that comes again adds nothing.
void StepRecorder::before_run(Kernels const& kernels, Plan const& plan) {
    constexpr std::size_t most_stages = 1000;
    kernels_ = kernels;
    for (auto const& planned : plan.stages) {
        if (plan_.stages.size() == most_stages ||
            std::ranges::count(plan_.stages, planned.stage, &PlannedStage::stage) > 0)
            continue;
        plan_.stages.push_back(planned);
        for (auto const& argument : planned.stage->arguments)
            if (auto const* const now = provenance_of(argument))
                first_seen_.try_emplace(now, *now);
    }
}

StateParts StepRecorder::carried() const {
    auto parts = carried_parts(plan_, kernels_);
    auto const is_set = [&](auto const& part) { return part->provenance.host_written_at > began_at_; };
    std::erase_if(parts.fields, [&](auto const& field) { return field->wrapped || is_set(field); });
    std::erase_if(parts.scalars, is_set);
    parts.receivers.clear();
    return parts;
}

std::string CarriedParts::Part::carrying() const {
    return join({"the step carries ", kind == Dataset::Kind::field ? "field" : "scalar", " \"", name,
                 "\" from one step to the next"});
}

void CarriedParts::add(StateParts const& carried) {
    auto const add_part = [&](Part part) {
        if (std::ranges::count(unsaved_, part.name) > 0)
            return;
        part.alone.grid = carried.grid;
        part.alone.kernels = carried.kernels;
        if (part.has_free_name && !holds_part(saved_, part.alone))
            saved_.add_all(part.alone);
        parts_.push_back(part);
    };
    using enum Dataset::Kind;
    for (auto const& it : carried.fields)
        add_part({field, it->name, {{}, {}, {it}, {}, {}}, has_free_name(saved_.fields, it), &it->provenance});
    for (auto const& it : carried.scalars)
        add_part({scalar, it->name, {{}, {}, {}, {it}, {}}, has_free_name(saved_.scalars, it), &it->provenance});
    for (auto const& it : carried.receivers)
        add_part({traces, it->arguments[0].field->name, {{}, {}, {}, {}, {it}}, true, nullptr});
}

StateParts CarriedParts::to_load(Restart const& restart, StateParts const& others) const {
    auto missing = parts_;
    std::erase_if(missing, [&](Part const& part) {
        return holds_part(others, part.alone) ||
               (part.provenance != nullptr ? part.provenance->written_at > restart.since
                                           : !recorded(*part.alone.receivers[0]).empty());
    });
    StateParts loaded;
    if (missing.empty())
        return loaded;
    on_all(saved_.grid->ranks, [&] {
        auto const file = open_checkpoint(restart.path);
        check_grid(*file, *saved_.grid);
        for (auto const& part : missing)
            // A checkpoint from before the first step holds only what the set-up code gives anyway.
            if (file->clock.count() > 0 && is_to_load(part, *file))
                loaded.add_all(part.alone);
    });
    return loaded;
}

bool CarriedParts::is_to_load(Part const& part, CheckpointFile const& file) const {
    auto const& path = file.path;
    if (part.kind == Dataset::Kind::traces) {
        bool const is_there = has_traces_of(file, *part.alone.receivers[0]);
        warn_on_root({"the restart does not name the receivers of \"", part.name, "\"; their traces ",
                      is_there ? "go on from those in \"" : "begin now, since they are not in \"", path, "\""});
        return is_there;
    }
    if (part.has_free_name && file.has(part.kind, part.name)) {
        warn_on_root({part.carrying(), ", so it is loaded from \"", path,
                      "\" too; add it to the state that is loaded, or ", "list it in LoopOptions::unsaved"});
        return true;
    }
    if (part.provenance->is_as_set_up)
        cannot_read(path, {part.carrying(), ", but the file lacks it; ",
                           part.has_free_name ? "save it with the rest" : "give it a name of its own",
                           ", or list it in LoopOptions::unsaved to go on with its present values"});
    warn_on_root(
        {part.carrying(), ", but \"", path, "\" lacks it, so it keeps the values that the program has given it"});
    return false;
}

void CarriedParts::check_restored(Restart const& restart, StepRecorder const& recorder) const {
    for (auto const& part : parts_) {
        auto const& before = recorder.before(*part.provenance);
        if (before.written_at > restart.since)
            continue;
        auto const lack = join({part.carrying(), ", but the restart from \"", restart.path, "\" has not loaded it"});
        if (before.is_as_set_up)
            throw CommonError(join({lack, "; add it to the state, or list it in LoopOptions::unsaved"}));
        warn_on_root({lack, ", so it has kept the values that the program gave it"});
    }
}

void CarriedParts::warn_on_root(Pieces message) const {
    if (is_root(saved_.grid->ranks))
        warn(message);
}

} // namespace suri::detail
