// The GPU fill: one launch, with a thread for each ghost.
#pragma once

#include <suri/halo/ghosts.hpp>
#include <suri/kernel/elements.hpp>
#include <suri/runtime/launch.hpp>

namespace suri::detail {

/// The ghosts are numbered in three parts. Part `a` lies outside the owned points along axis `a`, anywhere along
/// earlier axes, and inside along later ones.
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

    template <Accelerator A, Real T>
    SURI_FN void operator()(A const& acc, Ghosts const& ghosts, T* data) const {
        for (Index number : elements(acc, count(ghosts))) {
            Index const first = product(part(ghosts, 0));
            Index const second = first + product(part(ghosts, 1));
            int const outside = number < first ? 0 : number < second ? 1 : 2;
            number -= outside == 0 ? 0 : outside == 1 ? first : second;
            auto const within = unflatten(number, part(ghosts, outside));

            Index to = 0;
            Index from = 0;
            Reflection reflection;
            auto const follow = [&](int axis, GhostAxis const& along) SURI_ALWAYS_INLINE {
                Index i = within[axis] + (axis <= outside ? along.lo : along.first);
                if (axis == outside && i >= along.first)
                    i += along.last - along.first;
                auto const image = along.image(i);
                to += i * ghosts.pitches[axis];
                from += image.anchor * ghosts.pitches[axis];
                if (image.anchor != i)
                    reflection = reflection.then(image.reflection);
            };
            follow(0, ghosts.axes[0]);
            follow(1, ghosts.axes[1]);
            follow(2, ghosts.axes[2]);
            data[to] = reflection(data[from]);
        }
    }
};

template <Backend Acc>
void launch_fill(GridState const& grid, Ghosts const& ghosts) {
    auto const& queue = queue_of<Acc>(grid);
    if (ghosts.element_bytes == sizeof(float))
        launch(queue, FillShell::count(ghosts), FillShell{}, ghosts, static_cast<float*>(ghosts.data));
    else
        launch(queue, FillShell::count(ghosts), FillShell{}, ghosts, static_cast<double*>(ghosts.data));
}

} // namespace suri::detail
