#include "execute.hpp"

#include <suri/schedule/tiling.hpp>

namespace suri::detail {

struct TilePass {
    Box<3> box;
    Vec<3> corner;
    std::function<void(Box<3> const&)> const& work;
};

void run_tile(TilePass const& pass, Box<3> const& tile) {
    if (auto const box = intersection({pass.corner + tile.lo, pass.corner + tile.hi}, pass.box); !box.empty())
        pass.work(box);
}

void for_tiles(Kernels const& kernels, GridState const& grid, Box<3> const& box, Index live_bytes,
               std::function<void(Box<3> const&)> const& work) {
    if (box.empty())
        return;
    Vec<3> const corner{box.lo[0] & ~Index{63}, box.lo[1], box.lo[2]}; // so that tiles begin on aligned addresses
    auto const tiles = choose_tiles(box.hi - corner, live_bytes, grid.queue->heap().properties);
    if (product(tiles.blocks) == 1) {
        grid.queue->wait();
        return work(box);
    }
    TilePass const pass{box, corner, work};
    kernels.launch_tiles(grid, tiles, pass);
    grid.queue->wait(); // the kernel points into this thread's memory
}

Sites sites_on(GridState const& grid) {
    Sites sites{.step_number = grid.step};
    for (int axis = 0; axis < grid.rank; ++axis) {
        sites.periods[axis] = grid.axes[axis].periodic ? grid.axes[axis].cells : 0;
        sites.inverse_spacing[axis] = 1 / spacing(grid.axes[axis]);
    }
    return sites;
}

std::vector<SiteArgument> bind_scalars(StageState const& formula) {
    std::vector<SiteArgument> slots;
    slots.reserve(formula.arguments.size());
    for (auto const& argument : formula.arguments)
        slots.push_back({.data = argument.scalar ? argument.scalar->data : nullptr, .number = argument.number});
    return slots;
}

void evaluate_formula(Kernels const& kernels, StageState const& formula, std::vector<SiteArgument> const& slots,
                      Sites const& sites) {
    if (kernels.launch_tiles == nullptr)
        return formula.code.evaluate(*formula.grid, slots.data(), sites);
    for_tiles(kernels, *formula.grid, sites.box, 0, [&](Box<3> const& tile) {
        auto part = sites;
        part.box = tile;
        formula.code.evaluate(*formula.grid, slots.data(), part);
    });
}

} // namespace suri::detail
