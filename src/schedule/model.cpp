// What the models of CPUs and GPUs share: the cost of a point, and the choice among candidates.
#include <suri/schedule/model.hpp>

#include <algorithm>

namespace suri::detail {

Vec<3> largest_rank(GridState const& grid) {
    return max(ceil_div(grid.cells(), grid.partition.parts), Vec<3>::all(1));
}

Index bytes_per_point(StageState const& stage) {
    Index bytes = 0;
    std::vector<FieldState const*> read;
    for (auto const& argument : stage.arguments) {
        if (!argument.field || !spans_all(argument.field->location))
            continue;
        int arrays = argument.written ? 1 : 0;
        if ((!argument.offsets.empty() || argument.evolves) && std::ranges::count(read, &*argument.field) == 0) {
            read.push_back(&*argument.field);
            ++arrays;
        }
        if (argument.evolves)
            arrays += (stage.substep.previous != 0 ? 1 : 0) + (stage.substep.reads_carry() ? 1 : 0) +
                      (stage.substep.writes_carry() ? 1 : 0);
        bytes += arrays * argument.field->element_bytes;
    }
    return bytes;
}

double held_bytes(Plan const& plan, bool only_written) {
    Index bytes = 0;
    for (auto const& [field, buffers, written] : plan.fields)
        bytes += spans_all(field->location) && (written || !only_written) ? buffers * field->element_bytes : 0;
    return real(bytes);
}

double working_set(Plan const& plan) {
    return held_bytes(plan, false) * real(product(largest_rank(*plan.grid)));
}

Index operations_per_point(StageState const& stage) {
    return stage.operations +
           std::ranges::count(stage.arguments, true, &Argument::evolves) * stage.substep.operations();
}

std::vector<Prediction> Model::candidates(int limit) const {
    constexpr std::size_t few = 4;
    std::vector<Prediction> all;
    for (int steps = limit; steps > 0; steps = steps * 3 / 4)
        for (auto const& tiles : shapes(steps))
            all.push_back(predict(tiles));
    std::ranges::sort(all, {}, &Prediction::seconds);

    // Each candidate must differ from all better candidates by a factor of two in its steps or in the width of its
    // columns. The thickness of a CPU's tile along the last axis matters less.
    bool const y_is_thickness = plan.grid->dimensions == 2 && !plan.grid->is_gpu();
    auto const alike = [&](stencil::Tiles const& a, stencil::Tiles const& b) {
        auto const near = [](Index p, Index q) { return p == q || (p < 2 * q && q < 2 * p); };
        return near(a.steps, b.steps) && near(a.x, b.x) && (y_is_thickness || near(a.y, b.y));
    };
    auto const plain = step_by_step();
    std::vector<Prediction> best;
    for (auto const& next : all)
        if (best.size() < few && next.seconds < 1.3 * plain.seconds &&
            std::ranges::none_of(
                best, [&](Prediction const& kept) { return alike(kept.tiles, next.tiles); }) &&
            fit_to_grid(plan, next.tiles) == next.tiles)
            best.push_back(next);
    best.insert(!best.empty() && best[0].seconds < worthwhile * plain.seconds ? best.end() : best.begin(), plain);
    return best;
}

} // namespace suri::detail
