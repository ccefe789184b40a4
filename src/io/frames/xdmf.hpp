// Writes and parses the XDMF index of a series of frames: a header, an entry for each frame, and a footer.
#pragma once

#include "../state/contents.hpp"

namespace suri::detail {

struct FrameEntry {
    Index number; ///< This number is part of the name of the frame's file.
    Index count;  ///< This is the frame's `Clock::count`.
    Index step;
    double time;
    bool time_has_risen = true; ///< The time has risen from each frame to the next, up to this frame.
    Index end = 0;              ///< The entry ends at this offset in the index.
};

/// Holds what a later run needs to go on with an index.
struct FrameList {
    std::uint64_t layout = 0; ///< This is a digest of the fields' names, types, locations and sizes.
    bool shows_times = true;  ///< If not, the index shows the frames' numbers as times.
    Index header_end = 0;     ///< This is zero if nothing can be appended, as in the first release's format.
    bool is_unfinished = false;
    std::vector<FrameEntry> frames;

    Index end() const { return frames.empty() ? header_end : frames.back().end; }
};

/// Appends the entry, and sets its `time_has_risen`.
void add_frame(FrameList& list, FrameEntry entry);

/// Throws unless the text is empty or is one of Suri's indexes. An unfinished last entry is left out.
FrameList parse_frame_list(std::string_view text, std::string const& path);

/// `stem` is the escaped stem of the index's name.
std::string frame_file_name(std::string const& stem, Index number);

std::string xdmf_header(FrameList const& list);

/// All frames have the same datasets, so `contents` may belong to any frame.
std::string xdmf_entry(FrameList const& list, FrameEntry const& entry, std::string const& stem,
                       Contents const& contents);

inline constexpr std::string_view xdmf_footer = "\n  </Grid>\n </Domain>\n</Xdmf>\n";

} // namespace suri::detail
