// Reductions whose results go straight to the host.

#include <suri/ranks/collective.hpp>
#include <suri/run/cpu/threads.hpp>
#include <suri/run/halos/fill.hpp>
#include <suri/run/reduce.hpp>
#include <suri/run/reductions/totals.hpp>
#include <suri/sweep/cpu/binned_accumulator.hpp>

#include <mutex>

namespace suri::detail {
namespace {

char const* name_of(Reduction kind) {
    return kind == Reduction::sum ? "sum" : kind == Reduction::min ? "min" : "max";
}

} // namespace

double reduce_in_tiles(Kernels const& kernels, FieldPart const& field, Reduction kind) {
    auto const& grid = *field->grid;
    if (grid.ranks)
        agree(*grid.ranks, call_on(name_of(kind), *field, field.region));
    fill_wall_faces(kernels, field);
    std::vector<Superaccumulator> totals(1);
    std::mutex mutex;
    for_tiles(kernels, grid, intersection(field.region, grid.own_points()), 0, [&](Box<3> const& tile) {
        BinnedAccumulator bins(kind);
        for (Index z = tile.lo[2]; z < tile.hi[2]; ++z)
            for (Index y = tile.lo[1]; y < tile.hi[1]; ++y)
                bins.add(field->type, field->bytes({{tile.lo[0], y, z}, tile.hi}).data(), tile.extents()[0], true);
        std::lock_guard const lock(mutex);
        bins.merge_into(totals[0]);
    });
    merge_over_ranks(grid.ranks, totals);
    return totals[0].take(kind);
}

double reduce_over_ranks(stencil::Ranks const& ranks, double value, Reduction kind) {
    auto const& transport = state_of(ranks);
    if (transport)
        agree(*transport, join({name_of(kind), "_over_ranks"}));
    std::vector<Superaccumulator> totals(1);
    BinnedAccumulator bins(kind);
    bins.add(ElementType::float64, &value, 1);
    bins.merge_into(totals[0]);
    merge_over_ranks(transport, totals);
    return totals[0].take(kind);
}

void run_reduction(Kernels const& kernels, Shared<StageState> const& stage, double* results) {
    run_once(kernels, stage);
    for (auto const& argument : stage->arguments)
        if (argument.role == Role::reduction)
            *results++ = read_scalar(*argument.scalar);
}

} // namespace suri::detail
