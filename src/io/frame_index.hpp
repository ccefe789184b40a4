#pragma once

#include "xdmf.hpp"

namespace suri::detail {

/// The index of a series of frames, on the root. It decides where each frame belongs, and grows at its end, so that a
/// frame costs the same however many came before.
class FrameIndex {
public:
    /// `stem` begins the names of the frames' files.
    FrameIndex(std::string const& path, std::string const& stem) : path_(path), stem_(stem) {}

    /// Reads the index that is there, and mends its end if a kill has left that unfinished.
    void open();

    /// Returns the number of the frame's file. If the series starts again, it sets the earlier one aside.
    Index make_room_for(Contents const& frame);

    /// Lists the frame that `make_room_for` was given, once its file is whole.
    void add(Contents const& frame);

    std::string file_of(Index number) const;

private:
    void read();
    bool comes_after(Clock const& clock, FrameMark const& earlier) const;
    void start_again(Index step);
    void rewrite(Contents const& frame);
    void write_end(Index offset, std::string const& entry);

    std::string path_;
    std::string stem_;
    FrameList list_;
    std::optional<FileStamp> stamp_; ///< of the file that `list_` describes
    bool has_added_ = false;
    std::size_t kept_ = 0; ///< the frames that come before the next
    Index next_number_ = 0;
};

} // namespace suri::detail
