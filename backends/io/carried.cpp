#include "carried.hpp"

#include "checkpoint.hpp"
#include "traces.hpp"

#include <algorithm>

namespace suri::detail {
namespace {

constexpr char const* set_up_attribute = "set_up_checksum";

template <class Part>
bool is_name_free(std::vector<Shared<Part>> const& parts, std::string const& name) {
    return std::ranges::none_of(parts, [&](auto const& part) { return part->name == name; });
}

} // namespace

UnnamedParts::UnnamedParts(StateParts const& state, StateParts const& carried, std::vector<std::string> const& unsaved)
    : saved_(state) {
    auto const is_wanted = [&](auto const& named, auto const& part, std::string const& name) {
        return std::ranges::count(named, part) == 0 && std::ranges::count(unsaved, name) == 0;
    };
    auto const& grid = state.grid;
    auto const& kernels = carried.kernels;
    for (auto const& field : carried.fields)
        if (is_wanted(state.fields, field, field->name))
            add(Dataset::Kind::field, field->name, {grid, kernels, {field}, {}, {}},
                is_name_free(saved_.fields, field->name));
    for (auto const& scalar : carried.scalars)
        if (is_wanted(state.scalars, scalar, scalar->name))
            add(Dataset::Kind::scalar, scalar->name, {grid, kernels, {}, {scalar}, {}},
                is_name_free(saved_.scalars, scalar->name));
    for (auto const& stage : carried.receivers)
        if (auto const& name = stage->arguments[0].field->name; is_wanted(state.receivers, stage, name))
            add(Dataset::Kind::traces, name, {grid, kernels, {}, {}, {stage}}, true);
}

void UnnamedParts::add(Dataset::Kind kind, std::string const& name, StateParts const& alone, bool has_free_name) {
    if (has_free_name)
        saved_.add_all(alone);
    if (kind == Dataset::Kind::traces)
        return unnamed_.push_back({kind, name, alone, true, recorded(*alone.receivers[0]).empty(), 0, ""});
    auto const checksum = checksums_of(alone)[0];
    unnamed_.push_back(
        {kind, name, alone, has_free_name, count_nonzero(alone)[0] == 0, checksum, std::to_string(checksum)});
}

void UnnamedParts::annotate(Dataset& dataset) const {
    for (auto const& part : unnamed_)
        if (part.has_free_name && part.kind == dataset.kind && part.name == dataset.name &&
            !part.first_checksum.empty())
            dataset.attributes.emplace_back(set_up_attribute, part.first_checksum);
}

StateParts UnnamedParts::to_load_from(std::string const& path) {
    StateParts loaded;
    if (unnamed_.empty())
        return loaded;
    on_all(saved_.grid->ranks, [&] {
        auto const file = open_checkpoint(path);
        check_grid(*file, *saved_.grid);
        for (auto& part : unnamed_)
            if (is_to_load(part, *file))
                loaded.add_all(part.alone);
    });
    return loaded;
}

bool UnnamedParts::is_to_load(Unnamed& part, CheckpointFile const& file) const {
    auto const& path = file.path;
    if (file.clock.count() == 0) // before the first step, the set-up's values are the right ones
        return false;
    if (part.kind == Dataset::Kind::traces) {
        bool const is_there = part.is_zero && has_traces_of(file, *part.alone.receivers[0]);
        if (part.is_zero)
            tell({"receivers of \"", part.name, "\" are not in the loop's state; their traces ",
                  is_there ? "go on from those in \"" : "begin now, since they are not in \"", path, "\""});
        return is_there;
    }
    auto const carried = join({"the step carries ", part.kind == Dataset::Kind::field ? "field" : "scalar", " \"",
                               part.name, "\" from one step to the next"});
    auto const* const cure = part.has_free_name ? "add it to the loop's state" : "give it a name of its own";
    if (!part.has_free_name || !file.has(part.kind, part.name)) {
        if (part.is_zero)
            cannot_read(path, {carried, ", but the file lacks it and nothing has set it; ", cure,
                               ", or list it in LoopOptions::unsaved to go on from zero"});
        tell({carried, ", but \"", path, "\" lacks it, so it keeps the values that the program has given it"});
        return false;
    }
    part.first_checksum = file.text(part.kind, part.name, set_up_attribute);
    if (part.checksum == file.entry(part.kind, part.name).checksum)
        return false;
    if (part.is_zero || part.first_checksum == std::to_string(part.checksum)) {
        tell({carried, ", so it is loaded from \"", path, "\" too; ", cure, ", or list it in LoopOptions::unsaved"});
        return true;
    }
    tell({carried, ", and it keeps the values that the program has given it; to load those in \"", path, "\", ", cure});
    return false;
}

void UnnamedParts::tell(Pieces message) const {
    if (is_root(saved_.grid->ranks))
        warn(message);
}

} // namespace suri::detail
