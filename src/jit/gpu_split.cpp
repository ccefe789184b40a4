// Splits a stage into kernels for a GPU. It tries several strategies, and takes the one that the cost model finds
// fastest.
#include "gpu_model.hpp"

#include <algorithm>

namespace suri::detail::jit {
namespace {

class GpuSplitter {
public:
    GpuSplitter(GraphAnalysis const& analysis, GpuDescription const& gpu, suri::jit::Reads reads, Index registers)
        : analysis_(analysis), gpu_(gpu), reads_(reads), registers_(registers), is_stored_(analysis.graph.size()) {}

    /// Starts with one kernel, and cuts it where few values are live, until the parts fit into the registers.
    Sections by_cuts() && {
        add({unsplit(analysis_).outputs});
        return complete(analysis_, sections_);
    }

    /// Takes the outputs from the largest to the smallest, and puts each into the kernel to which it adds least time.
    Sections by_output(bool may_cut) && {
        std::vector<Section> alone;
        for (int output = 0; output < analysis_.graph.outputs.count(); ++output)
            order(analysis_, is_stored_, alone.emplace_back(Section{{output}}));
        std::ranges::sort(alone, {},
                          [](Section const& section) { return std::pair(-section.operations, section.outputs[0]); });

        Sections groups;
        for (auto const& section : alone) {
            auto best = section;
            Section* joined = nullptr;
            double least = plan(section).seconds;
            for (auto& group : groups) {
                Section both{group.outputs};
                both.outputs.push_back(section.outputs[0]);
                order(analysis_, is_stored_, both);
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
            may_cut ? add(group) : sections_.push_back(group);
        return complete(analysis_, sections_);
    }

    Sections by_derivatives() && {
        // More would save few launches, and would thrash the first cache.
        constexpr std::size_t most_stores = 48;
        Section section;
        for (NodeId const node : analysis_.derivatives) {
            if (section.stores.size() >= most_stores &&
                analysis_.cluster[node] != analysis_.cluster[section.stores.back()])
                add(std::exchange(section, {}));
            section.stores.push_back(node);
        }
        add(section);
        return std::move(*this).by_output(true);
    }

    KernelPlan plan(Section const& section) const { return plan_kernel(analysis_, section, gpu_, reads_); }

private:
    void add(Section section) {
        constexpr std::size_t fewest_nodes = 32;
        order(analysis_, is_stored_, section);
        std::size_t const nodes = section.nodes.size();
        if (plan(section).registers > registers_ && nodes >= fewest_nodes) {
            auto const middle = std::span(section.live).subspan(nodes / 4, nodes / 2);
            auto const end = static_cast<std::size_t>(&*std::ranges::min_element(middle) - section.live.data());
            auto const parts = cut(analysis_, section, {end + 1});
            if (!parts[0].stores.empty() || (!parts[0].outputs.empty() && !parts[1].outputs.empty())) {
                add(parts[0]);
                add(parts[1]);
                return;
            }
        }
        for (NodeId const node : section.stores)
            is_stored_[node] = 1;
        sections_.push_back(std::move(section));
    }

    GraphAnalysis const& analysis_;
    GpuDescription const& gpu_;
    suri::jit::Reads reads_;
    Index registers_;
    NodeTable<char> is_stored_;
    Sections sections_;
};

} // namespace

Sections split_for_gpu(GraphAnalysis const& analysis, Options const& options, GpuDescription const& gpu,
                       Index registers) {
    using enum suri::jit::Split;
    auto const within = [&](Index most) { return GpuSplitter(analysis, gpu, options.reads, most); };
    if (options.split == none)
        return {unsplit(analysis)};
    if (options.split == random)
        return random_sections(analysis, options.seed);
    if (options.split == by_output)
        return within(registers).by_output(false);
    if (options.split == derivatives)
        return within(registers).by_derivatives();

    Sections best;
    double least = 0;
    auto const consider = [&](Sections sections) {
        double seconds = 0;
        for (auto const& section : sections)
            seconds += plan_kernel(analysis, section, gpu, options.reads).seconds;
        if (best.empty() || seconds < least) {
            best = std::move(sections);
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
