// The text of the index of a series of frames: a header, an entry for each frame, and a footer.
#pragma once

#include "contents.hpp"

namespace suri::detail {

struct FrameMark {
    Index number; ///< in the name of its file
    Index count;  ///< its clock's
    Index step;
    double time;
    bool time_has_risen = true; ///< from each frame to the next, up to this one
    Index end = 0;              ///< of its entry
};

/// What a later run needs to go on with an index.
struct FrameList {
    std::uint64_t layout = 0; ///< a digest of all that the frames share
    bool shows_times = true;  ///< or else the frames' numbers in their place
    Index header_end = 0;     ///< zero if the index cannot grow at its end, as the first release's cannot
    bool is_unfinished = false;
    std::vector<FrameMark> frames;

    Index end() const { return frames.empty() ? header_end : frames.back().end; }
};

/// It sets the mark's `time_has_risen`.
void add_frame(FrameList& list, FrameMark mark);

/// Throws unless the text is empty, or an index of Suri's. An unfinished last entry is left out.
FrameList parse_frame_list(std::string_view text, std::string const& path);

/// The name of a frame's file, from the escaped stem of the index's.
std::string frame_file_name(std::string const& stem, Index number);

std::string xdmf_header(FrameList const& list);

/// Every frame has the datasets of `contents`.
std::string xdmf_entry(FrameList const& list, FrameMark const& mark, std::string const& stem, Contents const& contents);

inline constexpr std::string_view xdmf_footer = "\n  </Grid>\n </Domain>\n</Xdmf>\n";

} // namespace suri::detail
