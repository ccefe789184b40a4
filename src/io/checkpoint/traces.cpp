#include "traces.hpp"

#include "checkpoint.hpp"

#include <algorithm>
#include <cfloat>
#include <cmath>
#include <numeric>
#include <set>

namespace suri::detail {
namespace {

/// Gives, for each receiver, the column of a saved set that has its trace.
using Columns = std::vector<Index>;

struct SavedSet {
    std::string name;
    Index width;
    bool has_positions; ///< The first release wrote no positions.
    Columns columns;

    /// Returns 0 for the very same set, and 1 for a set that has the receivers in another order or among others.
    int mismatch() const { return width == std::ssize(columns) && std::ranges::is_sorted(columns) ? 0 : 1; }
};

std::string const& field_name(StageState const& receivers) {
    return receivers.arguments[0].field->name;
}

/// The label tells the second set on "P" from the first set on "P.2", which have the same name.
std::string field_label(StageState const& receivers) {
    return escaped_name(field_name(receivers)).substr(0, 255);
}

/// Allows a small difference, since another build of the program may round a position differently.
bool is_same_place(GridState const& grid, Vec<3, double> const& own, double const* saved) {
    for (int axis = 0; axis < grid.dimensions; ++axis)
        if (!(std::abs(own[axis] - saved[axis]) <=
              1e-9 * grid.geometry[axis].spacing + 4 * DBL_EPSILON * std::abs(own[axis])))
            return false;
    return true;
}

std::optional<Columns> find_columns(CheckpointFile const& file, SavedSet const& set, StageState const& receivers) {
    Columns columns;
    if (!set.has_positions) {
        columns.resize(static_cast<std::size_t>(receiver_count(receivers)));
        std::iota(columns.begin(), columns.end(), 0);
        return set.width == std::ssize(columns) ? std::optional(columns) : std::nullopt;
    }
    auto const& grid = *receivers.grid;
    auto const saved = read_doubles(file, Dataset::Kind::positions, set.name, 2);
    if (std::ssize(saved) != set.width * grid.dimensions)
        cannot_read(file.path, {"it is damaged: the positions of \"", set.name, "\" do not fit their traces"});
    for (auto const& position : origin_of(receivers).points.positions) {
        // The search begins after the last match, so it takes one comparison if the order is the same.
        Index column = columns.empty() ? 0 : columns.back() + 1;
        Index const end = column + set.width;
        while (column < end && !is_same_place(grid, position, saved.data() + column % set.width * grid.dimensions))
            ++column;
        if (column == end)
            return {};
        columns.push_back(column % set.width);
    }
    return columns;
}

/// Returns the file's sets that were recorded on the receivers' field, in the order in which they were saved.
std::vector<SavedSet> sets_on_field(CheckpointFile const& file, StageState const& receivers) {
    std::vector<SavedSet> sets;
    for (int count = 1;; ++count) {
        auto const name = nth_receivers_name(field_name(receivers), count);
        if (!file.has(Dataset::Kind::traces, name))
            return sets;
        bool const has_positions = file.has(Dataset::Kind::positions, name);
        if (!has_positions || file.text(Dataset::Kind::positions, name, "field") == field_label(receivers))
            sets.push_back({name, file.entry(Dataset::Kind::traces, name).points[0], has_positions, {}});
    }
}

/// Returns the best matches first.
std::vector<SavedSet> matching_sets(CheckpointFile const& file, StageState const& receivers) {
    std::vector<SavedSet> matches;
    for (auto set : sets_on_field(file, receivers)) {
        if (auto const columns = find_columns(file, set, receivers)) {
            set.columns = *columns;
            matches.insert(std::ranges::upper_bound(matches, set.mismatch(), {}, &SavedSet::mismatch), set);
        }
    }
    return matches;
}

[[noreturn]] void report_no_match(CheckpointFile const& file, StageState const& receivers) {
    auto const sets = sets_on_field(file, receivers);
    if (sets.empty())
        cannot_read(file.path, {"it has no traces of \"", field_name(receivers), "\""});
    auto const widths = join_each(sets, " and ", [](SavedSet const& set) { return set.width; });
    cannot_read(file.path,
                {"it has ", widths, " receivers of \"", field_name(receivers), "\", but none for this set of ",
                 receiver_count(receivers), "; give them the saved positions, or leave them out of the state"});
}

std::vector<double> read_columns(CheckpointFile const& file, SavedSet const& set) {
    auto saved = read_doubles(file, Dataset::Kind::traces, set.name, 2);
    if (set.mismatch() == 0)
        return saved;
    std::vector<double> samples;
    for (auto row = saved.begin(); row != saved.end(); row += set.width)
        for (Index const column : set.columns)
            samples.push_back(row[column]);
    return samples;
}

} // namespace

std::vector<Dataset> datasets_of_receivers(StateParts const& parts) {
    std::vector<Dataset> datasets;
    auto const names = receivers_names(parts);
    for (std::size_t i = 0; i < names.size(); ++i) {
        auto const& receivers = *parts.receivers[i];
        auto const& samples = recorded(receivers);
        Index const width = receiver_count(receivers);
        datasets.push_back(
            view_of(Dataset::Kind::traces, names[i], 2, {width, std::ssize(samples) / greater(width, 1), 1}, samples));
        std::vector<double> positions;
        for (auto const& position : origin_of(receivers).points.positions)
            for (int axis = 0; axis < parts.grid->dimensions; ++axis)
                positions.push_back(position[axis]);
        datasets.push_back(
            dataset_of(Dataset::Kind::positions, names[i], 2, {parts.grid->dimensions, width, 1}, positions));
        datasets.back().attributes.emplace_back("field", field_label(receivers));
    }
    return datasets;
}

std::vector<std::vector<double>> read_traces(CheckpointFile const& file, StateParts const& parts) {
    std::vector<std::vector<double>> traces;
    std::set<std::string> taken;
    std::vector<std::vector<SavedSet>> ties;
    for (auto const& receivers : parts.receivers) {
        auto matches = matching_sets(file, *receivers);
        // Sets at the same positions, such as those before and after a stage, keep the order in which they were saved.
        std::erase_if(matches, [&](SavedSet const& set) { return set.mismatch() == 0 && taken.contains(set.name); });
        if (matches.empty())
            report_no_match(file, *receivers);
        auto const best = matches.front();
        if (best.mismatch() == 0)
            taken.insert(best.name);
        traces.push_back(within_memory(
            {"the traces of \"", field_name(*receivers), "\" in \"", file.path, "\"; clear_traces keeps them short"},
            [&] { return read_columns(file, best); }));
        std::erase_if(matches, [&](SavedSet const& set) { return set.mismatch() != best.mismatch(); });
        ties.push_back(matches);
    }
    for (auto const& tied : ties) {
        auto const is_in_doubt = [&](SavedSet const& set) { return !set.has_positions || !taken.contains(set.name); };
        if (std::any_of(tied.begin() + 1, tied.end(), is_in_doubt) && is_root(parts.grid->ranks)) {
            warn({"\"", file.path, "\" has several sets of traces that could be \"", tied[0].name,
                  "\"; the state's receivers take them in the order in which they were saved"});
            break;
        }
    }
    return traces;
}

bool has_traces_of(CheckpointFile const& file, StageState const& receivers) {
    return std::ranges::any_of(matching_sets(file, receivers), &SavedSet::has_positions);
}

} // namespace suri::detail
