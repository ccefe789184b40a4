#pragma once

#include "xdmf.hpp"

namespace suri::detail {

/// Maintains the index of a series of frames, on the root. It decides where each frame belongs. The file grows at its
/// end, so a frame costs the same however many came before.
class FrameIndex {
public:
    /// The names of the frames' files begin with `stem`.
    FrameIndex(std::string const& path, std::string const& stem) : path_(path), stem_(stem) {}

    /// Reads the existing index, and repairs its end if a kill has left that unfinished.
    void open();

    /// Returns the number of the frame's file. If the series starts again, it sets the earlier one aside.
    Index number_for(Contents const& frame);

    /// Lists the frame that was passed to `number_for`. Call it once the frame's file is complete.
    void add(Contents const& frame);

    std::string file_of(Index number) const;

private:
    void read();
    bool comes_after(Clock const& clock, FrameEntry const& earlier) const;
    void start_again(Index step);
    void rewrite(Contents const& frame);
    void write_end(Index offset, std::string const& entry);

    std::string path_;
    std::string stem_;
    FrameList list_;
    std::optional<FileStamp> stamp_; ///< This is the stamp of the file that `list_` describes.
    bool has_added_ = false;
    std::size_t kept_ = 0; ///< So many of the listed frames come before the next frame.
    Index next_number_ = 0;
};

} // namespace suri::detail
