// Merges the superaccumulators of all ranks, and rounds each total into its scalar.
#include <suri/grid/storage.hpp>
#include <suri/memory/copy.hpp>
#include <suri/run/reductions/totals.hpp>

#include <algorithm>

namespace suri::detail {
namespace {

static_assert(Transport::total_words == Superaccumulator::size && Transport::largest_word == Superaccumulator::extreme);

/// A GPU hands its totals to the host in this pinned memory, and gets the results back from it.
struct Handover {
    Superaccumulator totals[max_reductions];
    double results[max_reductions];
};

} // namespace

void provide_accumulators(GridState& grid) {
    if (grid.ranks && !grid.totals) {
        auto heap = grid.queue->heap();
        heap.place = Place::pinned;
        grid.totals = Shared<Allocation>(std::in_place, heap, Index{sizeof(Handover)},
                                         Pieces{"the totals of reductions"}, AllocOptions{"totals"});
    }
    if (!grid.accumulators)
        grid.accumulators =
            allocate_zeroed(grid, Index{max_reductions} * accumulator_copies * Index{sizeof(Superaccumulator)},
                            "scalar", "accumulators");
}

void merge_over_ranks(Shared<Transport> const& ranks, std::vector<Superaccumulator>& totals) {
    if (!ranks || totals.empty())
        return;
    for (auto& total : totals)
        total.normalise();
    ranks->combine(reinterpret_cast<std::uint64_t*>(totals.data()), std::ssize(totals) * Superaccumulator::size,
                   Transport::Merge::totals);
}

void finish_reductions(StageState const& stage, std::vector<Superaccumulator>& totals) {
    auto const& grid = *stage.grid;
    if (totals.empty())
        return;
    auto* const handover = grid.totals ? static_cast<Handover*>(grid.totals->data()) : nullptr;
    if (grid.is_gpu()) {
        stage.code.merge_accumulators(stage, handover != nullptr ? handover->totals : nullptr);
        if (handover == nullptr)
            return;
        grid.queue->wait(); // The last reduction's results have then left too.
        std::copy_n(handover->totals, totals.size(), totals.begin());
    }
    merge_over_ranks(grid.ranks, totals);
    for (std::size_t number = 0; auto const& argument : stage.arguments) {
        if (argument.role != Role::reduction)
            continue;
        double* const result = handover != nullptr ? &handover->results[number] : argument.scalar->data;
        *result = totals[number++].take(argument.reduction);
        if (handover != nullptr)
            grid.queue->copy(plan_copy(View(reinterpret_cast<std::byte*>(argument.scalar->data), Vec<1>(1)),
                                       View(reinterpret_cast<std::byte const*>(result), Vec<1>(1)), sizeof(double)));
    }
}

} // namespace suri::detail
