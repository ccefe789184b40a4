#include "../files/set_aside.hpp"
#include "../hdf5/store.hpp"
#include "../state/snapshot.hpp"
#include "frame_index.hpp"

#include <suri/io/frames.hpp>

#include <algorithm>
#include <filesystem>

namespace suri::detail {
namespace {

Dataset coordinates_of(Dataset const& field, Contents const& contents, int axis, Index stride) {
    auto const ndims = static_cast<int>(contents.axes.size());
    std::vector<double> values(static_cast<std::size_t>(field.points[axis]));
    for (std::size_t i = 0; i < values.size() && axis < ndims; ++i)
        values[i] = contents.geometry(axis).coordinate(field.corner[axis] + static_cast<Index>(i) * stride,
                                                       staggered(field.location, axis));
    return dataset_of(Dataset::Kind::coordinates, coordinates_name(field, ndims, axis), 1, {field.points[axis], 1, 1},
                      values);
}

/// Applies the stride, gives each field three axes, and adds the coordinates.
Contents as_frame(Contents contents, Index stride) {
    std::vector<Dataset> coordinates;
    for (auto& field : contents.datasets) {
        if (field.kind != Dataset::Kind::field)
            continue;
        field = strided(field, stride);
        field.ndims = 3;
        for (int axis = 0; axis < 3; ++axis)
            if (auto const along = coordinates_of(field, contents, axis, stride);
                std::ranges::count(coordinates, along.name, &Dataset::name) == 0)
                coordinates.push_back(along);
    }
    contents.datasets.insert(contents.datasets.end(), coordinates.begin(), coordinates.end());
    return contents;
}

} // namespace
} // namespace suri::detail

namespace suri::io {

struct Frames::Files {
    void write(detail::Contents const& contents) {
        detail::Contents frame;
        detail::on_all(contents.ranks, [&] {
            frame = detail::within_memory({"the coordinates of a frame of \"", path, "\""},
                                          [&] { return detail::as_frame(contents, options.stride); });
        });
        Index number = 0;
        on_index(frame.ranks, [&] { number = index.number_for(frame); });
        if (frame.ranks)
            frame.ranks->broadcast(&number, sizeof number, 0);
        auto const file = index.file_of(number);
        detail::write_hdf5(file, detail::frame_format, frame, options.compression,
                           [&](std::string const& temporary) { keep_if_other(file, temporary); });
        on_index(frame.ranks, [&] { index.add(frame); });
    }

    void on_index(detail::Shared<detail::Transport> const& ranks, std::function<void()> const& work) const {
        detail::on_root(ranks, [&] { detail::within_memory({"the list of the frames in \"", path, "\""}, work); });
    }

    /// Sets the old frame aside only if it differs, so that a restart that repeats frames leaves no copies.
    void keep_if_other(std::string const& file, std::string const& temporary) {
        if (!detail::is_there(file) || detail::have_same_bytes(file, temporary))
            return;
        auto const kept = detail::set_aside(file);
        if (!std::exchange(has_warned, true))
            detail::warn({"\"", file, "\" is written again with other values; the earlier frame is kept as \"", kept,
                          "\", and so will any others be"});
    }

    std::string path;
    FrameOptions options;
    bool is_root;
    detail::FrameIndex index;
    bool has_warned = false;
};

Frames::Frames(std::string const& path, FrameOptions const& options, stencil::Ranks const& group) {
    using namespace detail;
    auto const& ranks = state_of(group);
    agree_on_file(ranks, "Frames", path, join({"stride ", options.stride, " and compression ", options.compression}));
    if (options.stride < 1)
        cannot_write(path, {"the stride is ", options.stride, "; it must be 1 or more"});
    if (options.compression < 0 || options.compression > 9)
        cannot_write(path, {"the compression is ", options.compression, "; it goes from 0 to 9"});
    if (std::filesystem::path(path).filename().empty())
        cannot_write(path, {"the index has no name; give one such as \"", path, "frames.xmf\""});
    start_hdf5(path);
    auto const index = path.ends_with(".xmf") || path.ends_with(".xdmf") ? path : path + ".xmf";
    files_ = Shared<Files>(std::in_place, index, options, stencil::is_root(group),
                           FrameIndex(index, escaped_name(std::filesystem::path(index).stem().string())));
    files_->on_index(ranks, [&] { files_->index.open(); });
}

void Frames::write(State const& state) const {
    auto const& parts = detail::state_of(state);
    detail::agree_on_file(parts.grid->ranks, "a frame", files_->path, detail::describe_parts(parts));
    detail::on_root(parts.grid->ranks, [&] {
        if (!files_->is_root)
            detail::cannot_write(files_->path, {"the frames were made for other ranks than the grid's"});
    });
    files_->write(detail::contents_of(parts));
}

void Frames::write(Snapshot const& snapshot) const {
    auto const& copy = *detail::state_of(snapshot);
    if (copy.is_elsewhere)
        return;
    for (auto const& dataset : copy.contents.datasets)
        if (dataset.bytes() > 0 && dataset.held.extents() != dataset.points)
            detail::cannot_write(files_->path, {"the snapshot has only this rank's part of \"", dataset.name,
                                                "\"; take it with snapshot_on_root, or write the state itself"});
    wait(copy.arrived);
    if (files_->is_root)
        files_->write(copy.contents);
}

} // namespace suri::io
