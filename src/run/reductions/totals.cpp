// Merges the superaccumulators of all ranks, and rounds each total into its scalar.
#include <suri/grid/storage.hpp>
#include <suri/run/reductions/totals.hpp>

#include <algorithm>

namespace suri::detail {

void merge_over_ranks(Shared<Transport> const& ranks, std::vector<Superaccumulator>& totals) {
    if (!ranks || totals.empty())
        return;
    std::vector<std::uint64_t> sums;
    std::vector<std::uint64_t> extremes;
    for (auto& total : totals) {
        total.normalise();
        extremes.push_back(total.words[Superaccumulator::extreme]);
        sums.insert(sums.end(), std::begin(total.words), std::end(total.words));
    }
    ranks->combine(sums.data(), std::ssize(sums), Transport::Merge::sum);
    ranks->combine(extremes.data(), std::ssize(extremes), Transport::Merge::max);
    for (std::size_t i = 0; i < totals.size(); ++i) {
        std::copy_n(&sums[i * Superaccumulator::size], Superaccumulator::size, totals[i].words);
        totals[i].words[Superaccumulator::extreme] = extremes[i];
    }
}

void finish_reductions(StageState const& stage, std::vector<Superaccumulator>& totals) {
    auto const& grid = *stage.grid;
    bool const on_gpu = grid.is_gpu();
    if (totals.empty())
        return;
    if (on_gpu) {
        stage.code.merge_accumulators(stage, !grid.ranks);
        if (!grid.ranks)
            return;
        Superaccumulator const empty{};
        auto* on_device = static_cast<Superaccumulator*>(grid.accumulators->data());
        for (auto& total : totals) {
            copy_now(grid, &total, on_device, sizeof total);
            copy_now(grid, on_device, &empty, sizeof total);
            on_device += accumulator_copies;
        }
    }
    merge_over_ranks(grid.ranks, totals);
    auto total = totals.begin();
    for (auto const& argument : stage.arguments) {
        if (argument.role != Role::reduction)
            continue;
        double const result = total++->take(argument.reduction);
        if (on_gpu)
            write_scalar(*argument.scalar, result);
        else
            *argument.scalar->data = result;
    }
}

} // namespace suri::detail
