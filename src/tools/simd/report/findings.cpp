#include "findings.hpp"

#include "advice.hpp"
#include "saving.hpp"

#include <algorithm>
#include <tuple>

namespace suri_simd {
namespace {

void add_up(Finding& finding) {
    double in_vectors = 0;
    for (Operation const& operation : finding.operations) {
        finding.count += operation.count;
        finding.shares.add(operation.evidence.shares, 1);
        in_vectors += operation.instruction->lanes > 1 ? operation.count : 0;
    }
    if (in_vectors > finding.count / 2)
        finding.vectorised = Vectorised::yes;
}

/// Among equals, the order of the sources decides.
auto rank_of(Finding const& finding) {
    return std::tuple(-finding.saving, -finding.count, finding.loop->place, finding.function);
}

auto rank_of(Function const& function) {
    return std::tuple(-function.saving, -function.count, function.name);
}

template <class Item>
void rank(std::vector<Item>& items) {
    std::sort(items.begin(), items.end(), [](Item const& a, Item const& b) { return rank_of(a) < rank_of(b); });
}

} // namespace

Report make_report(Program const& program, Observations const& observations) {
    Report report;
    std::map<std::pair<std::string, Place>, Finding> findings;
    std::map<std::string, Function> functions;
    for (Id id = 0; id < program.instructions.size(); ++id) {
        Instruction const& instruction = program.instructions[id];
        auto const sampled = observations.evidence.find(id);
        Operation const operation{&instruction, observations.counts[id],
                                  sampled != observations.evidence.end() ? sampled->second : Evidence{}};
        if (operation.count == 0)
            continue;
        Id const own = program.blocks[instruction.block].loop;
        std::string const& name = own != none ? program.loops[own].function : instruction.function;
        Function& function = functions.try_emplace(name, Function{name}).first->second;
        function.count += operation.count;
        function.shares.add(operation.evidence.shares, 1);
        report.count += operation.count;

        Id const innermost = own != none ? own : operation.evidence.directions[0].loop;
        if (innermost == none)
            continue;
        Loop const& loop = program.loops[innermost];
        Finding& finding = findings.try_emplace({name, loop.place}, Finding{name, &loop, own == none}).first->second;
        finding.operations.push_back(operation);
        finding.vectorised = std::max(finding.vectorised, loop.vectorised);
        // A compiler may inline a function or unroll a short loop, and then vectorise a loop further out.
        for (Direction const& direction : operation.evidence.directions)
            if (direction.loop != none && program.loops[direction.loop].vectorised == Vectorised::yes)
                finding.vectorised = Vectorised::yes;
    }

    double total = 0;
    for (auto& [key, finding] : findings) {
        add_up(finding);
        finding.advice = advise(finding, program.loops);
        Times const times = estimate_times(finding);
        total += times.now;
        finding.saving = times.now - times.with_simd;
        report.findings.push_back(std::move(finding));
    }
    for (Finding& finding : report.findings) {
        finding.saving = ratio(finding.saving, total);
        functions.at(finding.function).saving += finding.saving;
    }
    for (auto& [name, function] : functions)
        report.functions.push_back(std::move(function));
    rank(report.findings);
    rank(report.functions);
    report.analysed = std::min(observations.analysed, report.count);
    return report;
}

} // namespace suri_simd
