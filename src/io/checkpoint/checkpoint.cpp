#include "checkpoint.hpp"
#include "../files/run_start.hpp"
#include "traces.hpp"

#include <suri/grid/boxes.hpp>
#include <suri/grid/host_copies.hpp>
#include <suri/io/checkpoint.hpp>

#include <algorithm>
#include <cfloat>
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

std::string describe_axis(stencil::Axis const& axis, bool is_stretched) {
    if (is_stretched)
        return join({axis.cells, axis.periodic ? " periodic" : "", " stretched cells"});
    return join({axis.cells, axis.periodic ? " periodic" : "", " cells over a length of ", exactly(axis.length),
                 " from ", exactly(axis.origin + 0.0)});
}

/// Names the dataset that lists the faces and centres of a stretched axis.
std::string places_name(int axis) {
    return join({"stretched.", axis_name(axis)});
}

/// Another machine's `sinh` or `pow` may round differently, so the places need only agree to a small part of a cell.
void check_places(CheckpointFile const& file, GridState const& grid, int axis) {
    auto const saved = read_doubles(file, Kind::coordinates, places_name(axis), 1);
    auto const& own = *grid.places[axis];
    if (saved.size() != own.size())
        cannot_read(file.path, {"it is damaged: \"", places_name(axis), "\" has ", std::ssize(saved), " coordinates"});
    for (std::size_t place = 0; place < own.size(); ++place) {
        auto const index = static_cast<Index>(place / 2);
        if (!(std::abs(saved[place] - own[place]) <=
              1e-9 * grid.geometry[axis].width(index, false) + 8 * DBL_EPSILON * std::abs(own[place])))
            cannot_read(file.path, {"along ", axis_name(axis), " its grid is stretched in another way: its ",
                                    place % 2 == 0 ? "face " : "cell ", index, " lies at ", exactly(saved[place]),
                                    ", but this one's at ", exactly(own[place])});
    }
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
        auto const describe = [](ElementType type, std::string const& location, Vec<3> const& points, int axes,
                                 std::string const& box) {
            return join({AnyVec(with_rank<4>(points), axes), " points of ", type_name(type), " at ", excerpt(location),
                         box.empty() ? "" : " ", excerpt(box)});
        };
        auto const saved = describe(entry.type, entry.location, entry.points, entry.ndims,
                                    file_->text(Kind::field, field.name, "box"));
        if (auto const own = describe(field.type, location_name(field.location, ndims), field.all_points().extents(),
                                      ndims, field.support ? describe_box(*field.grid, field.all_points()) : "");
            saved != own)
            cannot_read(file_->path, {"its field \"", field.name, "\" has ", saved, ", but this one has ", own});
    }

    static Box<3> in_file(FieldState const& field, Box<3> const& box) {
        return moved_by(box, 0 - field.all_points().lo);
    }

    void for_held(FieldState const& field, std::function<void(Box<3> const&, std::byte*)> const& use) const {
        std::vector<std::byte> values;
        for_pieces(field.held(), [&](Box<3> const& piece) {
            within_memory({"a piece of \"", field.name, "\" from \"", file_->path, "\""}, [&] {
                values.resize(static_cast<std::size_t>(product(piece.extents()) * field.element_bytes));
            });
            file_->read(Kind::field, field.name, in_file(field, piece), values.data());
            use(piece, values.data());
        });
    }

    void sum_field(FieldState const& field) {
        auto& sum = partial_sums.emplace_back();
        for_held(field, [&](Box<3> const& piece, std::byte const* values) {
            sum += partial_checksum(field.type, field.all_points().extents(), in_file(field, piece), values);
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
        auto const saved =
            describe_axis(file.axes[static_cast<std::size_t>(axis)], file.has(Kind::coordinates, places_name(axis)));
        if (auto const own = describe_axis(grid.axes[axis], grid.is_stretched(axis)); saved != own)
            cannot_read(file.path, {"along ", axis_name(axis), " its grid has ", saved, ", but this one has ", own});
        if (grid.is_stretched(axis))
            check_places(file, grid, axis);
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
    for (int axis = 0; axis < 3; ++axis)
        if (auto const& places = parts.grid->places[axis])
            contents.datasets.push_back(
                view_of(Kind::coordinates, places_name(axis), 1, {std::ssize(*places), 1, 1}, *places));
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
