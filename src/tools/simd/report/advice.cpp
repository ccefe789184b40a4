#include "advice.hpp"

#include "../driver/recipe.hpp"

#include <cmath>
#include <set>

namespace suri_simd {
namespace {

std::string rounded(double number) {
    return std::to_string(std::llround(number));
}

class Adviser {
public:
    Adviser(Finding const& finding, Diagnosis const& diagnosis, std::vector<Loop> const& loops)
        : finding_(finding), loop_(*finding.loop), loops_(loops), diagnosis_(diagnosis),
          is_fortran_(language_of(loop_.place.file) == Language::fortran) {}

    std::vector<Advice> advise() {
        auto const& outer = diagnosis_.outer;
        bool const is_short = diagnosis_.inner.trips < short_trips;
        if (finding_.operations.empty()) {
            say("library", "Leave this to the library: all these operations are in the code of its headers.");
        } else if (diagnosis_.all.empty()) {
            say("unknown", "No sample has caught this loop, so nothing is known of its dependences.");
        } else if (finding_.vectorised == Vectorised::yes) {
            on_layout();
            say("vectorised", advice_.empty()
                                  ? "Leave this loop: it is vectorised already."
                                  : "It is vectorised already, but gains little until its accesses are contiguous.");
        } else if (outer && (!diagnosis_.chained.empty() || (is_short && outer->trips >= short_trips))) {
            across(*outer);
            on_obstacles();
        } else if (!diagnosis_.chained.empty()) {
            on_recurrence();
        } else if (diagnosis_.inner.trips < 2) {
            say("leave",
                "Leave this loop: its operations run once in each time step or call, with nothing beside them.");
        } else {
            on_free_loop();
            on_obstacles();
        }
        return std::move(advice_);
    }

private:
    void say(std::string kind, std::string text, std::string page = "") {
        if (page.empty())
            page = is_fortran_ ? "docs/fortran.md" : "docs/kernels.md#packs";
        advice_.push_back({std::move(kind), std::move(text), std::move(page)});
    }

    /// The loop's own file needs no folder.
    std::string line_in(Place place) const {
        if (place.file == loop_.place.file)
            place.file = std::filesystem::path(place.file).filename();
        return line_of(place);
    }

    std::string places_of(Operations const& operations) const {
        std::set<Place> places;
        for (Operation const* const operation : operations)
            places.insert(operation->instruction->place);
        std::string text;
        std::size_t listed = 0;
        for (Place const& place : places) {
            if (listed++ == 3 && places.size() > 4)
                return text + " and " + std::to_string(places.size() - 3) + " more places";
            text += (listed == 1               ? ""
                     : listed == places.size() ? " and "
                                               : ", ") +
                    line_in(place) + (place.column > 0 ? ":" + std::to_string(place.column) : "");
        }
        return text;
    }

    std::string at(Axis const& axis) const { return "the loop at " + line_in(loops_[axis.loop].place); }

    /// Advises to take the lanes from an outer loop.
    void across(Axis const& axis) {
        std::string const cause = !diagnosis_.chained.empty() ? "Each iteration of this loop needs the one before"
                                  : diagnosis_.inner.trips < short_trips ? "This loop is too short for SIMD"
                                                                         : "This loop jumps through memory";
        std::string const reason = cause + ", but the iterations of " + at(axis) + " are independent";
        switch (axis.layout) {
        case Layout::contiguous:
            say("interchange",
                "Interchange these loops. " + reason + " and at unit stride. Make that loop the innermost.");
            break;
        case Layout::structs:
            say("struct_of_arrays", "Turn this array of structs into a struct of arrays, and give each lane one "
                                    "iteration of an outer loop. " +
                                        reason + ".");
            break;
        case Layout::strided:
            say("transpose", "Transpose arrays, and interchange these loops. " + reason + ", at a stride of " +
                                 rounded(axis.stride) +
                                 " elements. Make that loop the innermost, and its index the fastest in memory.");
            break;
        case Layout::irregular:
            say("gather", "Gather the operands. " + reason +
                              ", at no constant stride. Copy what several of them need side "
                              "by side, and give each lane one iteration of that loop.");
            break;
        }
        if (axis.reuses_scratch)
            say("scratch", "First give each lane its own copy of the scratch arrays. The iterations of " + at(axis) +
                               " write to the same elements, and would overwrite each other's values.");
    }

    void on_recurrence() {
        Operations separable = diagnosis_.free;
        separable.insert(separable.end(), diagnosis_.accumulating.begin(), diagnosis_.accumulating.end());
        if (!separable.empty())
            say("split",
                "Split this statement off: the operations at " + places_of(separable) +
                    " are not part of the recurrence. Compute them in a loop of their own, through a temporary "
                    "array if need be.");
        if (diagnosis_.is_wavefront)
            say("wavefront",
                "Sweep in wavefronts. The operations at " + places_of(diagnosis_.chained) +
                    " form a recurrence along each loop, but are independent along diagonals. Give each lane "
                    "a row, and let it lag behind the row before.");
        else
            say("recurrence",
                "Leave this recurrence: the operations at " + places_of(diagnosis_.chained) +
                    " each need their own result from the iteration before. Only another algorithm can change that.");
    }

    void on_layout() {
        Axis const& inner = diagnosis_.inner;
        if (inner.layout == Layout::contiguous || finding_.operations.front().instruction->lanes > 1)
            return;
        if (diagnosis_.outer && diagnosis_.outer->layout == Layout::contiguous &&
            diagnosis_.outer->trips >= short_trips)
            across(*diagnosis_.outer);
        else if (inner.layout == Layout::structs)
            say("struct_of_arrays", "Turn this array of structs into a struct of arrays. The loop steps from struct to "
                                    "struct, at a stride of " +
                                        rounded(inner.stride) + " elements.");
        else if (inner.layout == Layout::irregular)
            say("gather",
                "Gather the operands, or sort the data. The addresses are indirect, or follow no constant stride.");
        else if (inner.stride < 1.5)
            say("stride", "Reverse an array, or the lanes of its packs. The loop goes forwards through one array, and "
                          "backwards through another.");
        else
            say("stride", "Store side by side the elements that this loop visits. It has a stride of " +
                              rounded(inner.stride) +
                              " elements. If an array interleaves several quantities, give each an array of its own. "
                              "If the loop is unrolled by hand, roll it up.");
    }

    void on_free_loop() {
        on_layout();
        if (!diagnosis_.feeding.empty())
            say("split", "Split this statement off: later iterations use the results at " +
                             places_of(diagnosis_.feeding) +
                             ", but there is no recurrence. Compute those results first, in a loop of their own.");
        if (!diagnosis_.distant.empty() && diagnosis_.inner.layout == Layout::irregular)
            say("conflicts", "Mind the conflicts: the operations at " + places_of(diagnosis_.distant) +
                                 " sometimes update the same element. Store their results one lane at a time.");
        else if (!diagnosis_.distant.empty())
            say("distance", "Keep the packs within the distance of the dependence: the operations at " +
                                places_of(diagnosis_.distant) + " need results from " + rounded(diagnosis_.distance) +
                                " iterations before, on average.");
        if (!diagnosis_.accumulating.empty())
            say("reduction", "Keep a partial result in each lane for the reduction at " +
                                 places_of(diagnosis_.accumulating) +
                                 ", and combine the lanes after the loop. A sum's rounding changes, which is why a "
                                 "compiler leaves it.");
        if (advice_.empty() && loop_.has_inner_loops && !finding_.is_called)
            say("split", "Split this statement off: the operations at " + places_of(diagnosis_.free) +
                             " are independent and at unit stride, but share their loop with an inner loop.");
        if (!advice_.empty())
            return;
        say("packs", std::string(is_fortran_ ? "Try suri_port" : "Use packs") +
                         ": the iterations are independent, and at unit stride. If one overwrites what an earlier one "
                         "reads, load all operands before storing.");
        if (!is_fortran_ && diagnosis_.outer && diagnosis_.outer->layout == Layout::strided)
            say("stencil",
                "If this nest sweeps a grid, write it as a stencil, which also brings threads and cache blocking.",
                "docs/stencil_tutorial.md");
    }

    void on_obstacles() {
        if (loop_.index_test)
            say("hoist", "Hoist this test out of the loop: the one at " + line_in(*loop_.index_test) +
                             " does not depend on the arrays. Give the boundary, or each case, a loop of its own.");
        if (loop_.data_test && diagnosis_.all.size() > diagnosis_.accumulating.size())
            say("select", "Replace the branch at " + line_in(*loop_.data_test) +
                              " with a selection: compute both sides, and choose in each lane.");
        if (loop_.leaves_early)
            say("exit",
                "The loop can end early. Test a whole pack at a time, and finish the last pack one element at a time.");
        if (!loop_.callee.empty())
            say("call",
                "The loop calls " + short_name(loop_.callee) + ". Inline that, or call it in a loop of its own.");
    }

    Finding const& finding_;
    Loop const& loop_;
    std::vector<Loop> const& loops_;
    Diagnosis const& diagnosis_;
    bool is_fortran_;
    std::vector<Advice> advice_;
};

} // namespace

std::vector<Advice> advise(Finding const& finding, Diagnosis const& diagnosis, std::vector<Loop> const& loops) {
    return Adviser(finding, diagnosis, loops).advise();
}

} // namespace suri_simd
