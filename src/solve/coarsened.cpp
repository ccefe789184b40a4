// Works out the axes and the split of a coarsened grid.
#include <suri/solve/coarsened.hpp>

namespace suri::detail::transfer {
namespace {

/// Stands for a grid without keeping it alive. A later grid may get a dead grid's address, but never its identity.
struct Identity {
    static constexpr std::string_view attachment_name = "grid identity";
};

struct Parent {
    static constexpr std::string_view attachment_name = "finer grid";
    Shared<Identity> identity;
};

/// Spreads the coarse faces evenly over the fine indices. If pairs of cells were merged instead, the odd cell would
/// fall further behind its neighbours on every level.
AxisLayout halved(stencil::Axis axis, Places const& places) {
    Index const fine_cells = axis.cells;
    axis.cells = ceil_div(fine_cells, Index{2});
    if (!places || axis.cells == fine_cells)
        return {axis, places};
    std::vector<double> faces;
    for (Index face = 0; face <= axis.cells; ++face) {
        auto const scaled = __int128_t{2} * fine_cells * face;
        double const* const below = places->data() + static_cast<Index>(scaled / axis.cells);
        double const part = static_cast<double>(scaled % axis.cells) / static_cast<double>(axis.cells);
        faces.push_back(part == 0 ? below[0] : below[0] + part * (below[1] - below[0]));
    }
    return listed_axis(axis, faces, {});
}

} // namespace

Shared<GridState> coarsen(GridState& fine, int axes) {
    AxisLayout all[3];
    auto own = fine.own_cells;
    for (int axis = 0; axis < 3; ++axis) {
        all[axis] = {fine.axes[axis], fine.places[axis]};
        if ((axes >> axis & 1) == 0)
            continue;
        all[axis] = halved(fine.axes[axis], fine.places[axis]);
        own.lo[axis] = ceil_div(own.lo[axis], Index{2});
        own.hi[axis] = ceil_div(own.hi[axis], Index{2});
    }
    auto const with = [&](std::initializer_list<AxisLayout> used) {
        return make_grid_state(fine.queue, fine.ranks, {}, used, &own);
    };
    auto const coarse = fine.dimensions == 1   ? with({all[0]})
                        : fine.dimensions == 2 ? with({all[0], all[1]})
                                               : with({all[0], all[1], all[2]});
    fine.attachments.provide<Identity>();
    coarse->attachments.provide<Parent>().identity = fine.attachments.get<Identity>();
    return coarse;
}

bool are_twins(GridState const& coarse, GridState const& fine) {
    auto const parent = coarse.attachments.get<Parent>();
    return parent && parent->identity == fine.attachments.get<Identity>();
}

} // namespace suri::detail::transfer
