#include "snapshot.hpp"

#include <suri/grid/boxes.hpp>
#include <suri/grid/wrapped.hpp>
#include <suri/memory/copy.hpp>
#include <suri/run/gather.hpp>

#include <algorithm>

namespace suri::detail {
namespace {

/// Allocates from the pool, since fresh pages cost more than the copy into them.
std::shared_ptr<Allocation> allocate_for(Dataset const& field, Heap heap, Place place) {
    heap.place = place;
    return std::make_shared<Allocation>(heap, product(field.held.extents()) * field.element_bytes(),
                                        Pieces{"snapshot of \"", field.name, "\""},
                                        AllocOptions{.label = "snapshot", .pooled = true});
}

View<std::byte, 3> dense_view(Allocation const& memory, Dataset const& field) {
    return {static_cast<std::byte*>(memory.data()), field.held.extents()};
}

/// Gives the dataset its own host memory, and returns a view of that memory.
View<std::byte, 3> move_to_host(Dataset& field, Heap const& heap) {
    auto const memory = allocate_for(field, heap, Place::pinned);
    auto const view = dense_view(*memory, field);
    field.owner = memory;
    field.data = view.data();
    field.pitches = view.pitches();
    field.queue = nullptr;
    return view;
}

/// A device first copies the field within its own memory, which is quick. That copy travels while the field changes.
void start_copy(SnapshotState& snapshot, Dataset& field, AnyQueue const& queue) {
    View<std::byte const, 3> const live(field.data, field.held.extents(), field.pitches);
    std::shared_ptr<Allocation> staging;
    try {
        if (field.queue != nullptr)
            staging = allocate_for(field, queue.heap(), Place::device);
    } catch (Error const&) { // NOLINT(bugprone-empty-catch): If the device has no room, later steps wait instead.
    }
    auto const host = move_to_host(field, queue.heap());
    if (!staging)
        return queue.copy(plan_copy(host, live, field.element_bytes()));
    snapshot.staging.push_back(staging);
    queue.copy(plan_copy(dense_view(*staging, field), live, field.element_bytes()));
    queue.transfers().wait_for(queue.model().record(false));
    queue.transfers().copy(plan_copy(host, dense_view(*staging, field), field.element_bytes()));
}

Shared<SnapshotState> begin_snapshot(StateParts const& parts, char const* call) {
    agree_on_state(parts, call);
    Shared<SnapshotState> const snapshot(std::in_place);
    snapshot->contents = contents_of(parts);
    snapshot->contents.ranks = {};
    return snapshot;
}

void count_transfers(StateParts const& parts) {
    for (auto const& field : parts.fields) {
        if (field->wrapped && field->wrapped->is_host_only && !field->held().empty()) {
            ++field->wrapped->transfers.from_device;
            field->wrapped->transfers.bytes_from_device += product(field->held().extents()) * field->element_bytes;
        }
    }
}

Dataset const& find_copy(SnapshotState const& snapshot, Dataset::Kind kind, std::string const& name) {
    auto const& datasets = snapshot.contents.datasets;
    auto const found =
        std::ranges::find_if(datasets, [&](auto const& it) { return it.kind == kind && it.name == name; });
    if (found == datasets.end())
        fail({"the snapshot has no ", kind == Dataset::Kind::field ? "field" : "scalar", " \"", name,
              "\"; add it to the state"});
    return *found;
}

} // namespace

SnapshotState::~SnapshotState() {
    try {
        wait(arrived);
    } catch (...) { // NOLINT(bugprone-empty-catch): The grid's queue reports the failure.
    }
}

CopiedField copied_field(SnapshotState const& snapshot, FieldState const& field) {
    auto const& copy = find_copy(snapshot, Dataset::Kind::field, field.name);
    if (copy.type != field.type || copy.location != field.location || copy.points != field.all_points().extents())
        fail({"the snapshot's \"", field.name, "\" is another field of that name"});
    wait(snapshot.arrived);
    return {copy.data, moved_by(copy.held, copy.corner)};
}

double copied_scalar(SnapshotState const& snapshot, ScalarState const& scalar) {
    return load_element(ElementType::float64, find_copy(snapshot, Dataset::Kind::scalar, scalar.name).data, 0);
}

} // namespace suri::detail

namespace suri::io {

bool Snapshot::is_ready() const {
    return is_done(detail::state_of(*this)->arrived);
}

double Snapshot::time() const {
    return detail::state_of(*this)->contents.clock.time;
}

Index Snapshot::step() const {
    auto const& clock = detail::state_of(*this)->contents.clock;
    return clock.count() + clock.steps_since_loop;
}

Snapshot snapshot(State const& state) {
    using namespace detail;
    auto const& parts = state_of(state);
    auto const& queue = *parts.grid->queue;
    auto const copy = begin_snapshot(parts, "snapshot");
    auto const mark_end = [&] {
        copy->arrived = Event(queue.model().record(false));
        if (copy->staging.empty())
            return;
        queue.transfers().wait_for(state_of(copy->arrived));
        copy->arrived = Event(queue.transfers().record(false));
    };
    try {
        for (auto& dataset : copy->contents.datasets)
            if (dataset.kind == Dataset::Kind::field && !dataset.held.empty())
                start_copy(*copy, dataset, queue);
    } catch (...) {
        mark_end(); // No memory may be released while a copy is in progress.
        throw;
    }
    mark_end();
    count_transfers(parts);
    return Snapshot(copy);
}

Snapshot snapshot_on_root(State const& state) {
    using namespace detail;
    auto const& parts = state_of(state);
    auto const& ranks = parts.grid->ranks;
    if (!ranks)
        return snapshot(state);
    auto const copy = begin_snapshot(parts, "snapshot_on_root");
    copy->is_elsewhere = ranks->rank != 0;
    for (std::size_t i = 0; i < parts.fields.size(); ++i) {
        auto& field = copy->contents.datasets[i];
        Box<3> const all{{}, field.points};
        field.held = copy->is_elsewhere || all.empty() ? Box<3>{} : all;
        field.data = nullptr;
        std::byte* values = nullptr;
        on_root(ranks, [&] { values = all.empty() ? nullptr : move_to_host(field, parts.grid->queue->heap()).data(); });
        gather_points(parts.kernels, {parts.fields[i], moved_by(all, field.corner)}, values);
    }
    count_transfers(parts);
    return Snapshot(copy);
}

} // namespace suri::io
