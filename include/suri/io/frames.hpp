#pragma once

#include <suri/io/snapshot.hpp>

namespace suri::io {

struct FrameOptions {
    /// Keeps every `stride`-th point along each axis, from the first.
    Index stride = 1;
    /// Deflate's level, from 1 to 9, or 0 for none. It loses no bits.
    int compression = 0;
};

/// A time series for ParaView, VisIt and xarray: an XDMF index, and beside it an HDF5 file for each frame. Copies are
/// the same series, which one thread at a time may write.
class Frames {
public:
    /// All ranks call it. It goes on with an index that is there; ".xmf" is added unless the path ends so, or in
    /// ".xdmf".
    explicit Frames(std::string const& path, FrameOptions const& options = {},
                    stencil::Ranks const& group = stencil::all_ranks());

    /// Adds the state's fields and scalars. If the clock has gone back, the frame takes the place of those from there
    /// on, whose files are kept. All ranks call it, and each writes its own part.
    void write(State const& state) const;

    /// Likewise from a snapshot that holds all points. It needs no other rank, so a background task can call it; on a
    /// rank that `snapshot_on_root` gave nothing, it does nothing.
    void write(Snapshot const& snapshot) const;

private:
    struct Shelf;

    detail::Shared<Shelf> shelf_;
};

} // namespace suri::io
