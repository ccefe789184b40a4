#include "findings.hpp"

#include "advice.hpp"
#include "homes.hpp"
#include "saving.hpp"
#include "vectorised.hpp"

#include <algorithm>
#include <tuple>

namespace suri_simd {
namespace {

/// An instruction that no sample has caught is not known to be independent.
void add_to(Shares& shares, Operation const& operation) {
    shares.add(operation.evidence.shares.instances > 0 ? operation.evidence.shares : Shares{operation.count, {}, {}},
               1);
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
        Home const home = home_of(operation, program);
        Function& function = functions.try_emplace(home.function, Function{home.function}).first->second;
        function.count += operation.count;
        add_to(function.shares, operation);
        report.count += operation.count;
        report.unseen += sampled == observations.evidence.end() ? operation.count : 0;
        if (home.loop == nullptr)
            continue;
        Finding const fresh{home.function, home.loop, home.is_called};
        Finding& finding = findings.try_emplace({home.function, home.loop->place}, fresh).first->second;
        (home.is_in_library ? finding.in_libraries : finding.operations).push_back(operation);
        finding.count += operation.count;
        add_to(finding.shares, operation);
        finding.vectorised = std::max(finding.vectorised, home.loop->vectorised);
    }

    double total = 0;
    for (auto& [key, finding] : findings) {
        Diagnosis const diagnosis = diagnose(finding);
        settle_vectorised(finding, diagnosis, program.loops);
        finding.advice = advise(finding, diagnosis, program.loops);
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
