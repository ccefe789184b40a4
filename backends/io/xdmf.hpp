// The index of a series of frames.
#pragma once

#include "contents.hpp"

namespace suri::detail {

struct FrameMark {
    Index step;
    double time;
};

/// What a later run needs to go on with an index.
struct FrameList {
    std::uint64_t layout = 0; ///< a digest of all that the frames share
    std::vector<FrameMark> frames;
};

/// Throws unless the text is empty, or an index that `xdmf_index` made.
FrameList parse_frame_list(std::string_view text, std::string const& path);

/// The name of a frame's file, from the escaped stem of the index's.
std::string frame_file_name(std::string const& stem, Index step);

/// The name of the dataset with the coordinates of a location's points.
std::string coordinates_name(stencil::Location location, int rank, int axis);

/// Every frame has the datasets of `contents`.
std::string xdmf_index(FrameList const& list, std::string const& stem, Contents const& contents);

} // namespace suri::detail
