// Fills the ghosts of several fields on a GPU, in one launch with a thread for each ghost.
#pragma once

#include <suri/boundary/ghosts.hpp>
#include <suri/kernel/elements.hpp>
#include <suri/runtime/launch.hpp>

namespace suri::detail {

/// Holds as many fields as fit among a kernel's arguments.
struct GhostsList {
    static constexpr int capacity = 9;
    Ghosts fields[capacity];
    int count = 0;
};

/// Each field gets a row of blocks. Its ghosts are numbered in three parts. Part `a` lies outside the owned points
/// along axis `a`, anywhere along earlier axes, and inside along later ones.
struct FillShell {
    SURI_FN static Vec<3> part(Ghosts const& ghosts, int axis) {
        auto const inner = ghosts.owned().extents();
        auto const outer = ghosts.filled().extents();
        auto const along = [&](int a) { return a < axis ? outer[a] : a == axis ? outer[a] - inner[a] : inner[a]; };
        return {along(0), along(1), along(2)};
    }

    SURI_FN static Index count(Ghosts const& ghosts) {
        return product(ghosts.filled().extents()) - product(ghosts.owned().extents());
    }

    template <Accelerator A>
    SURI_FN void operator()(A const& acc, GhostsList const& list) const {
        auto const first = index<Grid, Threads>(acc);
        auto const stride = extent<Grid, Threads>(acc);
        for (Index which = first[1]; which < list.count; which += stride[1])
            for (Index number = first[0]; number < count(list.fields[which]); number += stride[0])
                fill(list.fields[which], number);
    }

    SURI_FN static void fill(Ghosts const& ghosts, Index number) {
        Index const first = product(part(ghosts, 0));
        Index const second = first + product(part(ghosts, 1));
        int const outside = number < first ? 0 : number < second ? 1 : 2;
        number -= outside == 0 ? 0 : outside == 1 ? first : second;
        auto const within = unflatten(number, part(ghosts, outside));

        auto const place = [&](int axis, GhostAxis const& along) SURI_ALWAYS_INLINE {
            Index const i = within[axis] + (axis <= outside ? along.lo : along.first);
            return axis == outside && i >= along.first ? i + along.last - along.first : i;
        };
        ghosts.fill({place(0, ghosts.axes[0]), place(1, ghosts.axes[1]), place(2, ghosts.axes[2])});
    }
};

template <Backend Acc>
void launch_fill(GridState const& grid, WorkDiv<2> const& work, GhostsList const& list) {
    launch(queue_of<Acc>(grid), work, FillShell{}, list);
}

} // namespace suri::detail
