#include "vectorised.hpp"

#include <algorithm>

namespace suri_simd {
namespace {

/// A compiler may inline a function or unroll a short loop, and then vectorise the loop around it.
bool is_in_vectorised_loop(Operation const& operation, std::vector<Loop> const& loops) {
    auto const& directions = operation.evidence.directions;
    for (std::size_t level = 1; level < directions.size() && directions[level].loop != none; ++level) {
        Loop const& outer = loops[directions[level].loop];
        if (outer.vectorised == Vectorised::yes)
            return true;
    }
    return false;
}

Vectorised by_remarks(Finding const& finding, Diagnosis const& diagnosis) {
    // The compiler has made a SIMD version for other pointers, or for another use of the same template.
    if (!diagnosis.chained.empty())
        return finding.vectorised == Vectorised::partly ? Vectorised::partly : Vectorised::no;
    bool const calls_function = std::ranges::any_of(diagnosis.all, [](Operation const* operation) {
        return operation->instruction->cost >= cost_of_function && !operation->instruction->may_reorder;
    });
    return finding.loop->written.is_in_library && calls_function ? Vectorised::no : finding.vectorised;
}

} // namespace

void settle_vectorised(Finding& finding, Diagnosis const& diagnosis, std::vector<Loop> const& loops) {
    finding.vectorised = by_remarks(finding, diagnosis);
    double in_simd = 0;
    double in_order = 0;
    for (Operation& operation : finding.operations) {
        // g++ calls a loop vectorised even if it then adds up the lanes one by one, to keep the order of a sum.
        bool const keeps_order = std::ranges::count(diagnosis.accumulating, &operation) > 0 &&
                                 !operation.instruction->may_reorder && !finding.loop->is_forced;
        operation.is_vectorised = operation.instruction->lanes > 1 || is_in_vectorised_loop(operation, loops) ||
                                  (finding.vectorised == Vectorised::yes && !keeps_order);
        in_simd += operation.is_vectorised ? operation.count : 0;
        in_order += !operation.is_vectorised && keeps_order ? operation.count : 0;
    }
    for (Operation& operation : finding.in_libraries) {
        operation.is_vectorised = operation.instruction->lanes > 1 || finding.vectorised == Vectorised::yes;
        in_simd += operation.is_vectorised ? operation.count : 0;
    }
    if (finding.vectorised == Vectorised::yes && in_order > 0)
        finding.vectorised = in_simd > 0 ? Vectorised::partly : Vectorised::no;
    else if (in_simd > finding.count / 2)
        finding.vectorised = Vectorised::yes;
}

} // namespace suri_simd
