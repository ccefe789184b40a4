#include "frame_index.hpp"

#include "../files/set_aside.hpp"

#include <filesystem>

#include <fcntl.h>

namespace suri::detail {
namespace {

std::uint64_t layout_digest(Contents const& frame) {
    std::string text;
    for (auto const& field : frame.datasets)
        if (field.kind == Dataset::Kind::field)
            text += join({escaped_name(field.name), " ", type_name(field.type), " ", bits_of(field.location), " ",
                          field.points[0], " ", field.points[1], " ", field.points[2], "\n"});
    return digest(text.data(), text.size());
}

/// Numbers a frame by its count of steps. If the last frame has already reached that number, the numbers go on rising.
Index number_after(FrameEntry const& last, Clock const& clock) {
    if (clock.count() > last.number)
        return clock.count();
    return last.number + (clock.count() > last.count ? clock.count() - last.count : greater(clock.step - last.step, 1));
}

} // namespace

std::string FrameIndex::file_of(Index number) const {
    return std::filesystem::path(path_).replace_filename(frame_file_name(stem_, number));
}

void FrameIndex::open() {
    check_writable(path_);
    remove_temporary_files(path_, [&](std::string_view name) { // The frames' temporary files are removed too.
        return name.starts_with(stem_ + '.') && name.ends_with(".h5") &&
               name.find_first_not_of("0123456789", stem_.size() + 1) == name.size() - 3;
    });
    read();
    if (list_.is_unfinished)
        write_end(list_.end(), "");
}

void FrameIndex::read() {
    auto const stamp = stamp_of(path_);
    list_ = is_there(path_) ? parse_frame_list(OpenFile(path_, O_RDONLY).read_all(), path_) : FrameList{};
    stamp_ = stamp;
}

// Any of a clock's three numbers can stand still while the run goes on: loops do not count the steps that run outside
// them, `set_clock` resets the step, and steps need not tick. But a restart may have another time step than the run
// that was killed, so the first frame of a run goes by its time only if the series has done so before.
bool FrameIndex::comes_after(Clock const& clock, FrameEntry const& earlier) const {
    if (clock.count() > earlier.count)
        return true;
    if (has_added_)
        return clock.step > earlier.step || clock.time > earlier.time;
    if (clock.is_in_loop || clock.count() < earlier.count)
        return false;
    auto const& last = list_.frames.back();
    return clock.step > earlier.step || (clock.time > earlier.time && (last.count == 0 || last.number != last.count));
}

Index FrameIndex::number_for(Contents const& frame) {
    auto const& frames = list_.frames;
    if (auto const stamp = stamp_of(path_); !stamp && !frames.empty() && stamp_of(file_of(frames.back().number)))
        list_.header_end = 0; // Only the index has been deleted, so it is written anew.
    else if (stamp != stamp_)
        read();
    for (kept_ = frames.size(); kept_ > 0 && !comes_after(frame.clock, frames[kept_ - 1]);)
        --kept_;
    if (kept_ > 0 && list_.layout != layout_digest(frame))
        cannot_write(path_, {"its earlier frames have other fields, or another grid or stride; choose another name"});
    next_number_ = kept_ > 0 ? number_after(frames[kept_ - 1], frame.clock) : frame.clock.count();
    if (kept_ == 0 && !frames.empty() && (frames.size() > 1 || frames[0].number != next_number_))
        start_again(next_number_);
    return next_number_;
}

void FrameIndex::start_again(Index step) {
    std::vector<std::string> files;
    files.reserve(list_.frames.size());
    for (auto const& frame : list_.frames)
        files.push_back(file_of(frame.number));
    warn({"\"", path_, "\" starts again at step ", step, "; its frames up to step ", list_.frames.back().number,
          " are kept in the folder \"", set_aside_together(path_, files), "\""});
    read();
}

void FrameIndex::add(Contents const& frame) {
    auto& frames = list_.frames;
    stamp_ = FileStamp{}; // If the rest fails, this makes the next frame read the index again.
    frames.resize(kept_);
    Index const offset = list_.end();
    add_frame(list_, {next_number_, frame.clock.count(), frame.clock.step, frame.clock.time});
    if (kept_ == 0 || list_.header_end == 0 || list_.shows_times != frames.back().time_has_risen) {
        rewrite(frame);
    } else {
        auto const entry = xdmf_entry(list_, frames.back(), stem_, frame);
        frames.back().end = offset + std::ssize(entry);
        write_end(offset, entry);
    }
    has_added_ = true;
}

void FrameIndex::rewrite(Contents const& frame) {
    list_.layout = layout_digest(frame);
    list_.shows_times = list_.frames.back().time_has_risen;
    auto text = xdmf_header(list_);
    list_.header_end = std::ssize(text);
    for (auto& listed : list_.frames)
        listed.end = std::ssize(text += xdmf_entry(list_, listed, stem_, frame));
    replace_file(path_, text.append(xdmf_footer));
    stamp_ = stamp_of(path_);
}

// Later entries are cut off first, so a kill leaves complete entries followed by at most one incomplete entry.
void FrameIndex::write_end(Index offset, std::string const& entry) {
    auto const text = join({entry, xdmf_footer});
    OpenFile const file(path_, O_WRONLY);
    file.reserve(offset + std::ssize(text));
    if (file.size() > offset + std::ssize(xdmf_footer))
        file.truncate(offset);
    try {
        file.write(text.data(), std::ssize(text), offset);
    } catch (Error const&) {
        file.truncate(offset + std::ssize(xdmf_footer));
        file.write(xdmf_footer.data(), std::ssize(xdmf_footer), offset);
        throw;
    }
    file.sync();
    stamp_ = file.stamp();
}

} // namespace suri::detail
