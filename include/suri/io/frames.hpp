#pragma once

#include <suri/io/snapshot.hpp>

namespace suri::io {

struct FrameOptions {
    /// Keeps every `stride`-th point along each axis, from the first.
    Index stride = 1;
    /// Sets the level of lossless deflate compression, from 1 to 9, or 0 for none.
    int compression = 0;
};

/// Writes a time series for ParaView, VisIt and xarray: an XDMF index, and beside it an HDF5 file for each frame.
/// Copies refer to the same series, which one thread at a time may write.
class Frames {
public:
    /// Continues the index at `path`, or begins one. ".xmf" is added unless the path ends in ".xmf" or ".xdmf". All
    /// ranks call it.
    explicit Frames(std::string const& path, FrameOptions const& options = {},
                    stencil::Ranks const& group = stencil::all_ranks());

    /// Adds a frame of the state's fields and scalars. If the clock has gone back, the frame replaces the later frames
    /// in the index, but their files are kept. All ranks call it, and each writes its own part.
    void write(State const& state) const;

    /// Adds a frame from a snapshot that holds all points. It needs no other rank, so a background task can call it. It
    /// does nothing on a rank to which `snapshot_on_root` gave no points.
    void write(Snapshot const& snapshot) const;

private:
    struct Files;

    detail::Shared<Files> files_;
};

} // namespace suri::io
