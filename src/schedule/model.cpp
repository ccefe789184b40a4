// What the models of CPUs and GPUs share: the cost of a point, and the size of a rank.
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
    double bytes = 0;
    for (auto const& [field, buffers, written] : plan.fields) {
        double const share =
            field->support ? real(product(field->all_points().extents())) / real(greater(product(field->points()), 1))
                           : 1;
        bytes +=
            spans_all(field->location) && (written || !only_written) ? share * real(buffers * field->element_bytes) : 0;
    }
    return bytes;
}

double working_set(Plan const& plan) {
    return held_bytes(plan, false) * real(product(largest_rank(*plan.grid)));
}

Index operations_per_point(StageState const& stage) {
    return stage.operations +
           std::ranges::count(stage.arguments, true, &Argument::evolves) * stage.substep.operations();
}

} // namespace suri::detail
