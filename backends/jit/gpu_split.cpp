#include "gpu_model.hpp"

#include <algorithm>

namespace suri::detail::jit {
namespace {

class GpuSplitter {
public:
    GpuSplitter(Problem const& problem, GpuDescription const& gpu, suri::jit::Reads reads, Index registers)
        : problem_(problem), gpu_(gpu), reads_(reads), registers_(registers), is_stored_(problem.graph.size()) {}

    /// One kernel, cut where few values are live until the parts fit.
    Pieces by_cuts() && {
        add({unsplit(problem_).outputs});
        return complete(problem_, pieces_);
    }

    /// Each output joins the kernel that it adds least time to, the largest first.
    Pieces by_output(bool may_cut) && {
        std::vector<Piece> alone;
        for (int output = 0; output < problem_.graph.outputs.count(); ++output)
            order(problem_, is_stored_, alone.emplace_back(Piece{{output}}));
        std::ranges::sort(alone, {}, [](Piece const& piece) { return std::pair(-piece.operations, piece.outputs[0]); });

        Pieces groups;
        for (auto const& piece : alone) {
            auto best = piece;
            Piece* joined = nullptr;
            double least = plan(piece).seconds;
            for (auto& group : groups) {
                Piece both{group.outputs};
                both.outputs.push_back(piece.outputs[0]);
                order(problem_, is_stored_, both);
                auto const before = plan(group);
                // A kernel that has to be cut anyway still takes the outputs that share its work.
                if (auto const after = plan(both);
                    after.seconds - before.seconds < least &&
                    (after.registers <= registers_ || (may_cut && before.registers > registers_))) {
                    least = after.seconds - before.seconds;
                    best = std::move(both);
                    joined = &group;
                }
            }
            (joined != nullptr ? *joined : groups.emplace_back()) = std::move(best);
        }
        for (auto& group : groups)
            may_cut ? add(group) : pieces_.push_back(group);
        return complete(problem_, pieces_);
    }

    Pieces by_derivatives() && {
        constexpr std::size_t most_stores = 48; // more would save few launches, and thrash the first cache
        Piece piece;
        for (int const node : problem_.derivatives) {
            if (piece.stores.size() >= most_stores && problem_.family[node] != problem_.family[piece.stores.back()])
                add(std::exchange(piece, {}));
            piece.stores.push_back(node);
        }
        add(piece);
        return std::move(*this).by_output(true);
    }

    KernelPlan plan(Piece const& piece) const { return plan_kernel(problem_, piece, gpu_, reads_); }

private:
    void add(Piece piece) {
        constexpr std::size_t fewest_steps = 32;
        order(problem_, is_stored_, piece);
        std::size_t const steps = piece.steps.size();
        if (plan(piece).registers > registers_ && steps >= fewest_steps) {
            auto const middle = std::span(piece.live).subspan(steps / 4, steps / 2);
            auto const end = static_cast<std::size_t>(&*std::ranges::min_element(middle) - piece.live.data());
            auto const parts = cut(problem_, piece, {end + 1});
            if (!parts[0].stores.empty() || (!parts[0].outputs.empty() && !parts[1].outputs.empty())) {
                add(parts[0]);
                add(parts[1]);
                return;
            }
        }
        for (int const node : piece.stores)
            is_stored_[node] = 1;
        pieces_.push_back(std::move(piece));
    }

    Problem const& problem_;
    GpuDescription const& gpu_;
    suri::jit::Reads reads_;
    Index registers_;
    Table<char> is_stored_;
    Pieces pieces_;
};

} // namespace

Pieces split_for_gpu(Problem const& problem, Options const& options, GpuDescription const& gpu, Index registers) {
    using enum suri::jit::Split;
    auto const within = [&](Index most) { return GpuSplitter(problem, gpu, options.reads, most); };
    if (options.split == none)
        return {unsplit(problem)};
    if (options.split == random)
        return random_pieces(problem, options.seed);
    if (options.split == by_output)
        return within(registers).by_output(false);
    if (options.split == derivatives)
        return within(registers).by_derivatives();

    Pieces best;
    double least = 0;
    auto const consider = [&](Pieces pieces) {
        double seconds = 0;
        for (auto const& piece : pieces)
            seconds += plan_kernel(problem, piece, gpu, options.reads).seconds;
        if (best.empty() || seconds < least) {
            best = std::move(pieces);
            least = seconds;
        }
    };
    // The second limit doubles the resident threads.
    for (Index const most : {registers, lesser(registers, gpu.registers / (2 * gpu_block_threads))}) {
        consider(within(most).by_cuts());
        if (best.size() == 1 && within(most).plan(best[0]).registers <= most)
            continue;
        consider(within(most).by_output(true));
        consider(within(most).by_derivatives());
    }
    return best;
}

} // namespace suri::detail::jit
