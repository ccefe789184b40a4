#include "checkpoint.hpp"
#include "../files/run_start.hpp"
#include "traces.hpp"

#include <suri/grid/boxes.hpp>
#include <suri/grid/host_copies.hpp>
#include <suri/io/checkpoint.hpp>

#include <algorithm>
#include <cmath>

namespace suri::detail {

struct LastLoad {
    static constexpr std::string_view attachment_name = "last load";

    /// Returns whether the file and the grid's clock are unchanged since the load.
    bool is_current(Shared<GridState> const& grid) const {
        auto const now = clock_of(grid);
        return clock.step == now.step && clock.loop_steps == now.loop_steps && clock.time == now.time &&
               stamp == stamp_of(restart.path);
    }

    Restart restart;
    std::optional<FileStamp> stamp;
    Clock clock;
};

namespace {

using Kind = Dataset::Kind;

std::string describe_axis(stencil::Axis const& axis) {
    return join({axis.cells, axis.periodic ? " periodic" : "", " cells over a length of ", exactly(axis.length),
                 " from ", exactly(axis.origin + 0.0)});
}

void check_sum(CheckpointFile const& file, Kind kind, std::string const& name, std::uint64_t sum) {
    if (sum != file.entry(kind, name).checksum)
        cannot_read(file.path, {"it is damaged: the values of \"", name, "\" do not match their checksum"});
}

/// Does one rank's part of loading a state.
class Loader {
public:
    /// Makes all checks that need no other rank, and changes nothing.
    Loader(std::string const& path, StateParts const& parts) : parts_(parts), file_(open_checkpoint(path)) {
        check_grid(*file_, *parts.grid);
        for (auto const& field : parts.fields)
            check_field(*field);
        for (auto const& field : parts.fields)
            sum_field(*field);
        for (auto const& scalar : parts.scalars)
            scalars_.push_back(read_doubles(*file_, Kind::scalar, scalar->name, 0)[0]);
        traces_ = read_traces(*file_, parts);
    }

    /// Holds this rank's partial checksum of each field, or zero if this rank has checked all of the field itself.
    std::vector<std::uint64_t> partial_sums;

    void check_totals() const {
        for (std::size_t i = 0; i < partial_sums.size(); ++i)
            if (auto const& field = *parts_.fields[i]; spans_all(field.location))
                check_sum(*file_, Kind::field, field.name, partial_sums[i]);
    }

    void apply() const {
        for (std::size_t i = 0; i < traces_.size(); ++i) // The traces come first, since only they need much memory.
            within_memory({"the traces of \"", parts_.receivers[i]->arguments[0].field->name, "\""},
                          [&] { replace_recorded(*parts_.receivers[i], traces_[i]); });
        for (auto const& field : parts_.fields) {
            field->mark_written_by(Writer::data);
            for_held(*field, [&](Box<3> const& piece, std::byte* values) { store_held(*field, piece, values); });
        }
        for (std::size_t i = 0; i < scalars_.size(); ++i) {
            write_scalar(*parts_.scalars[i], scalars_[i]);
            parts_.scalars[i]->provenance.note(*parts_.grid, Writer::data);
        }
        RunStart::latest() = RunStart::Kind::restart;
        set_clock(parts_.grid, Instant{file_->clock.time, file_->clock.residue}, file_->clock.step);
        parts_.grid->loop_steps = file_->clock.loop_steps;
        parts_.grid->step_after_loop = file_->clock.step;
    }

private:
    void check_field(FieldState const& field) const {
        auto const entry = file_->entry(Kind::field, field.name);
        int const ndims = field.grid->dimensions;
        auto const describe = [](ElementType type, std::string const& location, Vec<3> const& points, int axes) {
            return join(
                {AnyVec(with_rank<4>(points), axes), " points of ", type_name(type), " at ", excerpt(location)});
        };
        auto const saved = describe(entry.type, entry.location, entry.points, entry.ndims);
        if (auto const own = describe(field.type, location_name(field.location, ndims), field.points(), ndims);
            saved != own)
            cannot_read(file_->path, {"its field \"", field.name, "\" has ", saved, ", but this one has ", own});
    }

    void for_held(FieldState const& field, std::function<void(Box<3> const&, std::byte*)> const& use) const {
        std::vector<std::byte> values;
        for_pieces(field.held(), [&](Box<3> const& piece) {
            within_memory({"a piece of \"", field.name, "\" from \"", file_->path, "\""}, [&] {
                values.resize(static_cast<std::size_t>(product(piece.extents()) * field.element_bytes));
            });
            file_->read(Kind::field, field.name, piece, values.data());
            use(piece, values.data());
        });
    }

    void sum_field(FieldState const& field) {
        auto& sum = partial_sums.emplace_back();
        for_held(field, [&](Box<3> const& piece, std::byte const* values) {
            sum += partial_checksum(field.type, field.points(), piece, values);
        });
        if (!spans_all(field.location))
            check_sum(*file_, Kind::field, field.name, std::exchange(sum, 0));
    }

    StateParts const& parts_;
    std::unique_ptr<CheckpointFile> file_;
    std::vector<double> scalars_;
    std::vector<std::vector<double>> traces_;
};

} // namespace

std::optional<Restart> take_last_load(Shared<GridState> const& grid) {
    auto const last = grid->attachments.get<LastLoad>();
    grid->attachments.set<LastLoad>({});
    if (!last || last->clock.loop_steps <= 0)
        return std::nullopt;
    std::uint64_t is_stale = last->is_current(grid) ? 0 : 1;
    combine_over(grid->ranks, {&is_stale, 1}, Transport::Merge::max);
    return is_stale != 0 ? std::nullopt : std::optional(last->restart);
}

void check_grid(CheckpointFile const& file, GridState const& grid) {
    if (std::ssize(file.axes) != grid.dimensions)
        cannot_read(file.path, {"its grid has ", std::ssize(file.axes), " axes, but this one has ", grid.dimensions});
    for (int axis = 0; axis < grid.dimensions; ++axis) {
        auto const saved = describe_axis(file.axes[static_cast<std::size_t>(axis)]);
        if (auto const own = describe_axis(grid.axes[axis]); saved != own)
            cannot_read(file.path, {"along ", axis_name(axis), " its grid has ", saved, ", but this one has ", own});
    }
}

std::vector<double> read_doubles(CheckpointFile const& file, Kind kind, std::string const& name, int ndims) {
    auto const entry = file.entry(kind, name);
    if (entry.type != ElementType::float64 || entry.ndims != ndims)
        cannot_read(file.path, {"it is damaged: \"", name, "\" has ", entry.ndims, " axes of ", type_name(entry.type)});
    std::vector<double> values(static_cast<std::size_t>(product(entry.points)));
    auto* const bytes = reinterpret_cast<std::byte*>(values.data());
    Box<3> const all{{}, entry.points};
    if (!values.empty())
        file.read(kind, name, all, bytes);
    check_sum(file, kind, name, values.empty() ? 0 : partial_checksum(entry.type, entry.points, all, bytes));
    return values;
}

void save_parts(std::string const& path, StateParts const& parts, BeforeReplacing const& before_replacing) {
    agree_on_file(parts.grid->ranks, "save", path, describe_parts(parts));
    auto contents = contents_of(parts);
    for (auto const& dataset : datasets_of_receivers(parts))
        contents.datasets.push_back(dataset);
    on_all(contents.ranks, sync_pending_files);
    on_root(contents.ranks, [&] {
        if (!std::isfinite(contents.clock.time))
            cannot_write(path, {"the grid's time is ", contents.clock.time, ", from which no run could go on"});
        remove_temporary_files(path);
    });
    write_hdf5(path, checkpoint_format, contents, 0, before_replacing);
}

void load_parts(std::string const& path, StateParts const& parts) {
    auto const& ranks = parts.grid->ranks;
    agree_on_file(ranks, "load", path, describe_parts(parts));
    std::unique_ptr<Loader> loader;
    on_all(ranks, [&] { loader = std::make_unique<Loader>(path, parts); });
    combine_over(ranks, loader->partial_sums, Transport::Merge::sum);
    on_all(ranks, [&] { loader->check_totals(); });
    on_all(ranks, [&] { loader->apply(); });
}

} // namespace suri::detail

namespace suri::io {

void save(std::string const& path, State const& state) {
    detail::save_parts(path, detail::state_of(state));
}

void load(std::string const& path, State const& state) {
    auto const& parts = detail::state_of(state);
    auto& grid = *parts.grid;
    Index since = grid.writes;
    detail::load_parts(path, parts);
    auto const clock = detail::clock_of(parts.grid);
    // One restart may read several files.
    if (auto const last = grid.attachments.get<detail::LastLoad>(); last && last->clock.loop_steps == clock.loop_steps)
        since = last->restart.since;
    grid.attachments.set(
        detail::Shared<detail::LastLoad>(std::in_place, detail::Restart{path, since}, detail::stamp_of(path), clock));
}

} // namespace suri::io
