// Binds a formula's scalars, and evaluates it on a CPU's threads or on a GPU.
#include "formulas.hpp"
#include "cpu/traps.hpp"

#include <suri/run/cpu/threads.hpp>

namespace suri::detail {

Sites sites_on(GridState const& grid) {
    Sites sites{.geometry = grid.geometry, .step_number = grid.step};
    for (int axis = 0; axis < 3; ++axis)
        if (auto const& copy = grid.places_on_device[axis])
            sites.geometry[axis].places = static_cast<double const*>(copy->data());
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
    if (formula.grid->is_gpu()) {
        HeldTraps const as_on_a_gpu;
        return formula.code.evaluate(formula, slots.data(), sites);
    }
    for_tiles(kernels, *formula.grid, sites.box, 0, [&](Box<3> const& tile) {
        auto part = sites;
        part.box = tile;
        if (FloatMode::of_this_thread().traps() != 0)
            evaluate_with_held_traps(formula, slots.data(), part);
        else
            formula.code.evaluate(formula, slots.data(), part);
    });
}

} // namespace suri::detail
