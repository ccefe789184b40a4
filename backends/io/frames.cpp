#include "hdf5/store.hpp"
#include "snapshot.hpp"
#include "xdmf.hpp"

#include <suri/io/frames.hpp>

#include <algorithm>
#include <filesystem>

#include <fcntl.h>

namespace suri::detail {
namespace {

Dataset coordinates_of(Dataset const& field, Contents const& contents, int axis, Index stride) {
    auto const rank = static_cast<int>(contents.axes.size());
    std::vector<double> values(static_cast<std::size_t>(field.points[axis]));
    for (std::size_t i = 0; i < values.size() && axis < rank; ++i)
        values[i] = coordinate(contents.axes[static_cast<std::size_t>(axis)], staggered(field.location, axis),
                               static_cast<Index>(i) * stride);
    return dataset_of(Dataset::Kind::coordinates, coordinates_name(field.location, rank, axis), 1,
                      {field.points[axis], 1, 1}, values);
}

/// As a frame has them: strided, on three axes, and with their coordinates.
Contents as_frame(Contents contents, Index stride) {
    std::vector<Dataset> coordinates;
    for (auto& field : contents.datasets) {
        if (field.kind != Dataset::Kind::field)
            continue;
        field = strided(field, stride);
        field.rank = 3;
        for (int axis = 0; axis < 3; ++axis)
            if (auto const along = coordinates_of(field, contents, axis, stride);
                std::ranges::count(coordinates, along.name, &Dataset::name) == 0)
                coordinates.push_back(along);
    }
    contents.datasets.insert(contents.datasets.end(), coordinates.begin(), coordinates.end());
    return contents;
}

std::uint64_t layout_digest(Contents const& frame) {
    std::string text;
    for (auto const& field : frame.datasets)
        if (field.kind == Dataset::Kind::field)
            text += join({escaped_name(field.name), " ", type_name(field.type), " ", bits_of(field.location), " ",
                          field.points[0], " ", field.points[1], " ", field.points[2], "\n"});
    return digest(text.data(), text.size());
}

} // namespace
} // namespace suri::detail

namespace suri::io {

struct Frames::Shelf {
    void open() {
        detail::check_writable(index);
        detail::remove_drafts(index, [&](std::string_view name) { // those of frames too
            return name.starts_with(stem + '.') && name.ends_with(".h5") &&
                   name.find_first_not_of("0123456789", stem.size() + 1) == name.size() - 3;
        });
        if (!detail::is_there(index))
            return;
        detail::OpenFile const file(index, O_RDONLY);
        list = detail::parse_frame_list(file.read(file.size()), index);
    }

    void write(detail::Contents const& contents) {
        auto const frame = detail::as_frame(contents, options.stride);
        auto const layout = detail::layout_digest(frame);
        Index const step = frame.clock.count();
        auto next = list;
        detail::on_root(frame.ranks, [&] {
            std::erase_if(next.frames, [&](auto const& old) { return old.step >= step; });
            if (!next.frames.empty() && next.layout != layout)
                detail::cannot_write(index, {"its earlier frames have other fields, or another grid or stride; ",
                                             "choose another name"});
        });
        auto const file = std::filesystem::path(index).replace_filename(detail::frame_file_name(stem, step));
        detail::write_hdf5(file, detail::frame_format, frame, options.compression);
        detail::on_root(frame.ranks, [&] {
            next.layout = layout;
            next.frames.push_back({step, frame.clock.time});
            detail::write_whole(index, detail::xdmf_index(next, stem, frame));
            list = next;
        });
    }

    std::string index;
    std::string stem;
    FrameOptions options;
    bool is_root;
    detail::FrameList list{};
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
    shelf_ = Shared<Shelf>(std::in_place, index, escaped_name(std::filesystem::path(index).stem().string()), options,
                           stencil::is_root(group));
    on_root(ranks, [&] { shelf_->open(); });
}

void Frames::write(State const& state) const {
    auto const& parts = detail::state_of(state);
    detail::agree_on_file(parts.grid->ranks, "a frame", shelf_->index, detail::describe_parts(parts));
    detail::on_root(parts.grid->ranks, [&] {
        if (!shelf_->is_root)
            detail::cannot_write(shelf_->index, {"the frames were made for other ranks than the grid's"});
    });
    shelf_->write(detail::contents_of(parts));
}

void Frames::write(Snapshot const& snapshot) const {
    auto const& copy = *detail::state_of(snapshot);
    if (copy.is_elsewhere)
        return;
    for (auto const& dataset : copy.contents.datasets)
        if (dataset.bytes() > 0 && dataset.held.extents() != dataset.points)
            detail::cannot_write(shelf_->index, {"the snapshot has only this rank's part of \"", dataset.name,
                                                 "\"; take it with snapshot_on_root, or write the state itself"});
    wait(copy.arrived);
    if (shelf_->is_root)
        shelf_->write(copy.contents);
}

} // namespace suri::io
