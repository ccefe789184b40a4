#include "runtime.hpp"

#include "settings.hpp"

#include <suri/grid/boxes.hpp>

#include <algorithm>
#include <cmath>

namespace suri::detail::port {

Runtime::Runtime(Program::Description const& description)
    : description_(description), tolerance_(settings().tolerance), backend_(description.backend()),
      engine_(backend_.grid->is_gpu() ? make_gpu_engine(backend_) : make_cpu_engine(backend_)),
      records_(description.stages.size()) {
    if (description.verifies && !tolerance_)
        tolerance_ = 0;
}

bool Runtime::launch(std::size_t stage) {
    auto& record = records_.at(stage);
    Call call(description_.stages[stage], arguments);
    call.code->bind(call);
    arguments.clear();
    bool const wanted = std::exchange(wants_results, true);

    bool const needs_scratch = call.declined == nullptr && call.check_independence();
    for (auto const& access : call.accesses)
        call.require(!needs_scratch || !access.writes || access.touched.element_bytes >= 4,
                     "it assigns short integers to a section that it reads");
    call.require(!engine_->is_blocked(call), "MPI may still be receiving into its arrays");
    if (call.declined != nullptr) {
        ++record.declined[call.declined];
        return false;
    }
    ++record.calls;
    if (tolerance_) {
        verify(call, needs_scratch);
        return false;
    }
    bool const only_reduces = call.only_reduces();
    record.results = run(std::move(call), needs_scratch, wanted);
    // What `maxval` gives for no number at all is the compiler's choice.
    return !(wanted && only_reduces && std::ranges::any_of(record.results, [](double x) { return std::isinf(x); }));
}

void Runtime::computed(std::size_t stage, std::span<double const> values, Index assigned) {
    records_.at(stage).results.assign(values.begin(), values.end());
    if (verification_ && assigned != 0)
        verification_->arrays.move_to(assigned);
    if (verification_ && tolerance_)
        verification_->compare(values, *tolerance_);
    verification_.reset();
}

std::vector<double> Runtime::run(Call call, bool needs_scratch, bool wanted) {
    std::vector<Call> copies;
    for (auto& access : call.accesses)
        if (needs_scratch && access.writes)
            copies.push_back(redirect_to_scratch(call, access, copies.size()));
    auto const reductions = std::vector(call.totals);
    std::vector<double> results(reductions.size());
    results.insert(results.end(), call.left.begin(), call.left.end());
    std::vector<Superaccumulator> totals(wanted ? reductions.size() : 0);
    run_slices(std::move(call), totals.empty() ? nullptr : totals.data());
    for (auto& copy : copies)
        run_slices(std::move(copy), nullptr);
    for (std::size_t n = 0; n < totals.size(); ++n) {
        auto const [kind, initial, epsilon] = reductions[n];
        double const total = totals[n].take(kind);
        results[n] = kind == Reduction::sum   ? initial + total
                     : kind == Reduction::min ? lesser(initial, total)
                                              : greater(initial, total);
    }
    return results;
}

void Runtime::run_slices(Call call, Superaccumulator* totals) {
    auto outer = call.extents;
    outer[0] = outer[1] = outer[2] = 1;
    if (product(outer) == 1)
        return engine_->run(std::move(call), totals);
    Indices at;
    do
        engine_->run(call.slice(at), totals);
    while (advance(at, outer));
}

/// Makes the call write to scratch memory, and returns the call that copies the values to the array.
Call Runtime::redirect_to_scratch(Call& call, Access& written, std::size_t number) {
    Index const element_bytes = written.touched.element_bytes;
    Index const bytes = product(written.touched.extents) * element_bytes;
    scratch_.resize(greater(scratch_.size(), number + 1));
    auto& [size, memory] = scratch_[number];
    if (size < bytes) {
        engine_->wait();
        memory = std::make_unique<Allocation>(backend_.grid->queue->heap(), bytes,
                                              Pieces{"the new values of ", written.name}, AllocOptions{});
        size = bytes;
    }

    Call copy(element_bytes == 4 ? backend_.copy_4_bytes : backend_.copy_8_bytes, arguments);
    copy.code->bind(copy);
    copy.lo = on_all_axes(written.corner, 0);
    copy.extents = written.touched.extents;
    auto& view = call.view_of(written);
    if (view.pitches[0] != 1)
        copy.fast_box = {};
    auto const add_to_copy = [&](bool writes) {
        auto& access = copy.accesses.emplace_back(written);
        access.view_at = writes ? 0 : sizeof(ArrayView);
        access.writes = writes;
        access.offsets = offsets();
        copy.view_of(access) = view;
    };
    add_to_copy(true);

    auto& scratch = written.touched;
    scratch.address = address_of(memory->data());
    for (int axis = 0; axis < max_rank; ++axis)
        scratch.pitches[axis] = axis == 0 ? element_bytes : scratch.pitches[axis - 1] * scratch.extents[axis - 1];
    written.is_scratch = true;
    written.origin = scratch.address - dot(written.corner, with_rank<3>(scratch.pitches));
    view.origin = pointer_to(written.origin);
    view.pitches = with_rank<3>(scratch.pitches) / element_bytes;
    add_to_copy(false);
    return copy;
}

/// Runs the stage, and then gives the arrays their old values again for the Fortran.
void Runtime::verify(Call const& call, bool needs_scratch) {
    auto const touch_outputs = [&](Touch how) {
        for (auto const& access : call.accesses)
            if (access.writes)
                engine_->touch(access.touched, how);
    };
    touch_outputs(Touch::reads);
    Snapshot const before(call);
    auto const trial = [&](bool sums_magnitudes) {
        Call copy = call;
        copy.sums_magnitudes = sums_magnitudes;
        auto results = run(std::move(copy), needs_scratch, true);
        touch_outputs(Touch::writes);
        Verification made{call, Snapshot(call), std::move(results), {}};
        before.restore();
        return made;
    };
    verification_ = trial(false);
    if (!call.totals.empty())
        verification_->magnitudes = trial(true).results;
}

void Runtime::print_statistics() const {
    Index calls = 0;
    for (std::size_t stage = 0; stage < records_.size(); ++stage) {
        calls += records_[stage].calls;
        for (auto const& [reason, count] : records_[stage].declined)
            warn({description_.stages[stage].name, ": ", count, " calls ran as Fortran, since ", reason});
    }
    auto const& counts = engine_->statistics;
    Index whole_arrays = 0;
    for (auto const& [name, count] : counts.whole_arrays) {
        warn({name, " was transferred whole ", count, count == 1 ? " time" : " times"});
        whole_arrays += count;
    }
    warn({calls, " calls of stages, ", counts.fused_calls, " fused into ", counts.passes, " passes; ", counts.transfers,
          " transfers of ", counts.transferred_bytes, " bytes, ", whole_arrays, " of whole arrays"});
}

} // namespace suri::detail::port
