// Fills ghosts in patches that each need only one reflection, so that the loops over them are simple.
#include <suri/boundary/cpu_fill.hpp>

#include <cmath>

namespace suri::detail {
namespace {

/// A patch is a box of ghosts whose anchors lie a fixed distance away.
struct Patch {
    Box<3> box;
    Index distance = 0;  ///< This counts elements.
    bool varies = false; ///< If a formula is involved, each ghost has its own reflection.
};

template <class T>
void fill_patch(Ghosts const& ghosts, Patch const& patch, auto const reflection) {
    auto const [nx, ny, nz] = patch.box.extents();
    Index const row = ghosts.pitches[1];
    Index const distance = patch.distance;
    for (Index z = 0; z < nz; ++z) {
        T* to = static_cast<T*>(ghosts.data) + dot(patch.box.lo, ghosts.pitches) + z * ghosts.pitches[2];
        if (nx == 1)
            for (Index y = 0; y < ny; ++y)
                to[y * row] = reflection(to[y * row + distance]);
        else
            for (Index y = 0; y < ny; ++y, to += row)
                for (Index x = 0; x < nx; ++x)
                    to[x] = reflection(to[x + distance]);
    }
}

/// Along `axis` and each later axis, this takes either the patch's own range or one ghost index anchored in that range.
void fill_from(Ghosts const& ghosts, Patch const& patch, Reflection const& reflection, int axis) {
    if (axis == 3) {
        if (patch.varies) {
            Vec<3> at;
            do
                ghosts.fill(patch.box.lo + at);
            while (advance(at, patch.box.extents()));
        } else if (patch.distance != 0) {
            // A periodic copy must not flush a subnormal number, since a number that travels to another rank is not
            // flushed either.
            bool const copies = reflection.scale == 1 && reflection.offset == 0 && std::signbit(reflection.offset);
            with_element(ghosts.type, [&]<class T>(T) {
                if (copies)
                    fill_patch<T>(ghosts, patch, [](T value) { return value; });
                else
                    fill_patch<T>(ghosts, patch, reflection);
            });
        }
        return;
    }
    fill_from(ghosts, patch, reflection, axis + 1);
    auto const& along = ghosts.axes[axis];
    for (Index i = along.lo; i < along.hi; ++i) {
        if (i == along.first) {
            i = along.last - 1;
            continue;
        }
        Index const anchor = along.anchor(i);
        if (anchor < patch.box.lo[axis] || anchor >= patch.box.hi[axis])
            continue;
        Patch layer = patch;
        layer.box.lo[axis] = i;
        layer.box.hi[axis] = i + 1;
        layer.distance += (anchor - i) * ghosts.pitches[axis];
        layer.varies |= along.values(i) != nullptr;
        fill_from(ghosts, layer, layer.varies ? reflection : reflection.then(along.reflection(i)), axis + 1);
    }
}

} // namespace

void fill_box(Ghosts const& ghosts, Box<3> const& box) {
    // Each layer of ghosts along x touches the ends of all rows, and the ends of this many rows stay in cache.
    constexpr Index slice_rows = 256;
    auto const anchors = intersection(box, ghosts.owned());
    if (anchors.empty())
        return;
    int const axis = anchors.extents()[2] > 1 ? 2 : 1;
    Index const thickness = axis == 2 ? ceil_div(slice_rows, anchors.extents()[1]) : slice_rows;
    for (auto slice = anchors; slice.lo[axis] < anchors.hi[axis]; slice.lo[axis] += thickness) {
        slice.hi[axis] = lesser(slice.lo[axis] + thickness, anchors.hi[axis]);
        fill_from(ghosts, {slice}, {}, 0);
    }
}

} // namespace suri::detail
