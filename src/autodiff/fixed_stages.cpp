// Implements the fixed stages, as reductions or as actions on the host.
#include "fixed_stages.hpp"

#include <suri/grid/boxes.hpp>
#include <suri/grid/host_copies.hpp>
#include <suri/grid/storage.hpp>
#include <suri/memory/copy.hpp>
#include <suri/run/reductions/totals.hpp>

namespace suri::detail::autodiff {
namespace {

template <class S>
Shared<StageState> reducer(StageFactory const& factory, StageCode const& on_gpu, Reduction kind,
                           FieldPart const& values, Shared<ScalarState> const& result,
                           Shared<ScalarState> const& more = {}) {
    StageBuilder builder(StageState::Kind::stencil, result->name);
    builder.add(kind, factory.grid, values.region, result);
    builder.add(values);
    if (more)
        builder.add(more);
    return builder.finish(factory.grid->is_gpu() ? on_gpu : row_sweep_code<S>(), footprint_of<S>,
                          footprint_of<S>.reads);
}

/// Holds a box of a field in host memory.
class HostCopy {
public:
    HostCopy(FieldState const& field, Box<3> const& box)
        : field_(field), box_(box), bytes_(static_cast<std::size_t>(product(box.extents()) * field.element_bytes)) {
        copy_now(field, view(), field.bytes(box));
    }

    double at(Vec<3> const& point) const { return load_element(field_.type, bytes_.data(), place(point)); }
    void add(Vec<3> const& point, double amount) { add_element(field_.type, bytes_.data(), place(point), amount); }
    void write_back() { copy_now(field_, field_.bytes(box_), view()); }

private:
    Vec<3> pitches() const { return {1, box_.extents()[0], box_.extents()[0] * box_.extents()[1]}; }
    Index place(Vec<3> const& point) const { return dot(point - box_.lo, pitches()); }
    View<std::byte, 3> view() { return {bytes_.data(), box_.extents(), pitches()}; }

    FieldState const& field_;
    Box<3> box_;
    std::vector<std::byte> bytes_;
};

class TakeProfile final : public Action {
public:
    void run(StageState const& stage) override {
        auto const& values = stage.arguments[0].field;
        auto const& profile = *stage.arguments[1].field;
        auto const owned = profile.owned();
        Vec<3> const size{1024, 16, 1}; // The profile goes in parts, because a superaccumulator is large.
        Vec<3> at;
        if (!owned.empty()) {
            do
                take(*values, profile, intersection(owned, {owned.lo + at * size, owned.lo + (at + 1) * size}));
            while (advance(at, ceil_div(owned.extents(), size)));
        }
        clear({values});
    }

private:
    static void take(FieldState const& values, FieldState const& profile, Box<3> const& part) {
        auto columns = values.held();
        Vec<3> pitches{1, part.extents()[0], part.extents()[0] * part.extents()[1]};
        for (int axis = 0; axis < 3; ++axis) {
            if (spans(profile.location, axis)) {
                columns.lo[axis] = greater(columns.lo[axis], part.lo[axis]);
                columns.hi[axis] = lesser(columns.hi[axis], part.hi[axis]);
            } else {
                pitches[axis] = 0;
            }
        }
        std::vector<Superaccumulator> accumulators(static_cast<std::size_t>(product(part.extents())));
        auto const accumulator_at = [&](Vec<3> const& point) -> Superaccumulator& {
            return accumulators[static_cast<std::size_t>(dot(point - part.lo, pitches))];
        };
        for_pieces(columns, [&](Box<3> const& box) {
            HostCopy const copy(values, box);
            Vec<3> at;
            do {
                auto& accumulator = accumulator_at(box.lo + at);
                Superaccumulator::split(copy.at(box.lo + at), [&](int word, Index amount) {
                    accumulator.merge(word, static_cast<std::uint64_t>(amount));
                });
            } while (advance(at, box.extents()));
        });
        merge_over_ranks(values.grid->ranks, accumulators);
        HostCopy sums(profile, part);
        Vec<3> at;
        do
            sums.add(part.lo + at, accumulator_at(part.lo + at).take(Reduction::sum));
        while (advance(at, part.extents()));
        sums.write_back();
    }
};

} // namespace

Shared<StageState> take_sum(StageFactory const& factory, FieldPart const& values, Shared<ScalarState> const& sum) {
    return reducer<TakeSumSignature>(factory, factory.backend_table.take_sum, Reduction::sum, values, sum);
}

Stages find_ties(StageFactory const& factory, FieldPart const& values, Shared<ScalarState> const& greatest,
                 Shared<ScalarState> const& count) {
    return {
        reducer<FindGreatestSignature>(factory, factory.backend_table.find_greatest, Reduction::max, values, greatest),
        reducer<CountTiesSignature>(factory, factory.backend_table.count_ties, Reduction::sum, values, count,
                                    greatest)};
}

Shared<StageState> take_profile(Shared<FieldState> const& values, Shared<FieldState> const& profile) {
    StageBuilder builder(StageState::Kind::opaque, profile->name);
    builder.add(entire(values)).written = true;
    builder.add(entire(profile)).written = true;
    return builder.finish(Shared<TakeProfile>(std::in_place));
}

void clear(Quantity const& quantity) {
    auto const& [field, scalar] = quantity;
    if (scalar) {
        write_scalar(*scalar, 0);
    } else if (field->buffers[0]) {
        field->grid->queue->zero(
            {static_cast<std::uint64_t*>(field->buffers[0]->data()), field->layout.size * field->element_bytes / 8});
        field->mark_changed();
    }
}

} // namespace suri::detail::autodiff
