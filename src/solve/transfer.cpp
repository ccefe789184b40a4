// Runs a restriction or a prolongation as two stages: one reads the source on its grid, and one writes the target on
// the other. So wrapped arrays, ghosts and restarts are kept track of as for any other stage.
#include "messages.hpp"
#include "transfer_plan.hpp"

#include <suri/grid/wrapped.hpp>
#include <suri/run/cpu/threads.hpp>
#include <suri/run/halos/apply_moves.hpp>
#include <suri/run/halos/fill.hpp>
#include <suri/run/run.hpp>
#include <suri/solve/transfer.hpp>

#include <algorithm>

namespace suri::detail::transfer {
namespace {

constexpr Index chunk_points = 256;

/// Does what `WeightedSums` does for each point, for at most `chunk_points` points of a row.
template <class To, class From>
void sum_row(WeightedSums const& sums, Vec<3> const& at, Index points) {
    Weights const* const x = &sums.along(0, at[0]);
    auto const& y = sums.along(1, at[1]);
    auto const& z = sums.along(2, at[2]);
    Index const first = x->first;
    Index const length = x[points - 1].first + x[points - 1].count - first;
    double across[2 * (chunk_points + Weights::capacity)];
    std::fill_n(across, length, 0.0);
    for (Index k = 0; k < z.count; ++k) {
        for (Index j = 0; j < y.count; ++j) {
            From const* const row = static_cast<From const*>(sums.from.data) +
                                    dot(Vec<3>(first, y.first + j, z.first + k), sums.from.pitches);
            double const weight = z.of[k] * y.of[j];
            for (Index i = 0; i < length; ++i)
                across[i] = plus_product(across[i], weight, row[i]);
        }
    }
    To* const row = static_cast<To*>(sums.to.data) + dot(at, sums.to.pitches);
    for (Index point = 0; point < points; ++point) {
        auto const& weights = x[point];
        double const* const values = across + (weights.first - first);
        double sum = plus_product(0, weights.of[0], values[0]);
        if (weights.count > 1) // Most points have two weights, and so need not enter the loop.
            sum = plus_product(sum, weights.of[1], values[1]);
        for (Index i = 2; i < weights.count; ++i)
            sum = plus_product(sum, weights.of[i], values[i]);
        sums.store(row[point], sum);
    }
}

void sum_on_cpu(WeightedSums const& sums, Box<3> const& box) {
    bool const from_floats = sums.from.type == ElementType::float32;
    auto* const sum = sums.to.type == ElementType::float32
                          ? (from_floats ? sum_row<float, float> : sum_row<float, double>)
                          : (from_floats ? sum_row<double, float> : sum_row<double, double>);
    for (Index z = box.lo[2]; z < box.hi[2]; ++z)
        for (Index y = box.lo[1]; y < box.hi[1]; ++y)
            for (Index x = box.lo[0]; x < box.hi[0]; x += chunk_points)
                sum(sums, {x, y, z}, lesser(chunk_points, box.hi[0] - x));
}

class TransferAction final : public Action {
public:
    TransferAction(Kernels const& kernels, SumsLaunch launch_sums, Shared<TransferPlan> const& plan,
                   Shared<FieldState> const& from, bool adds)
        : kernels_(kernels), launch_sums_(launch_sums), plan_(plan), from_(from), adds_(adds) {}

    void run(StageState const& stage) override {
        auto const& to = *stage.arguments[0].field;
        std::vector<Routes> routes{{.field = &*from_, .sends = plan_->sends}};
        std::vector<Move> copies;
        for (auto& border : plan_->borders) {
            routes.push_back({.field = &border.copy, .receives = border.receives});
            for (auto const& [part, shift] : border.own_parts)
                copies.push_back(Move::of(Move::Kind::copy, from_->type, border.copy.bytes(part),
                                          from_->bytes(moved_by(part, 0 - shift))));
        }
        auto messages = start_exchange(kernels_, *to.grid, routes);
        if (!copies.empty())
            apply_moves(kernels_, *to.grid, copies);
        compute(to, *from_, plan_->core);
        if (messages)
            messages->finish();
        for (auto const& border : plan_->borders)
            compute(to, border.copy, border.box);
    }

private:
    void compute(FieldState const& to, FieldState const& from, Box<3> const& box) const {
        if (box.empty())
            return;
        WeightedSums sums{{to.data(), to.type, to.layout.pitches},
                          {from.data(), from.type, from.layout.pitches},
                          {},
                          plan_->own.lo,
                          adds_};
        for (int axis = 0; axis < 3; ++axis)
            sums.tables[axis] = static_cast<Weights const*>(plan_->tables[axis]->data());
        if (to.grid->is_gpu())
            launch_sums_(*to.grid, sums, box);
        else
            for_tiles(kernels_, *to.grid, box, 0, [&](Box<3> const& tile) { sum_on_cpu(sums, tile); });
    }

    Kernels kernels_;
    SumsLaunch launch_sums_;
    Shared<TransferPlan> plan_;
    Shared<FieldState> from_;
    bool adds_;
};

void check_fields(char const* call, bool restricts, FieldState const& to, FieldState const& from) {
    auto const& coarse = restricts ? to : from;
    auto const& fine = restricts ? from : to;
    if (are_twins(*fine.grid, *coarse.grid))
        fail({call, ": \"", coarse.name, "\" is the fine field, and \"", fine.name,
              "\" the coarse one; swap them, since the first argument is the one that is written"});
    if (!are_twins(*coarse.grid, *fine.grid))
        fail({call, ": the grid of \"", coarse.name, "\" was not coarsened from the grid of \"", fine.name,
              "\"; make it with coarsened(grid), and go one level at a time"});
    if (to.support || from.support)
        fail({call, ": \"", (to.support ? to : from).name,
              "\" exists only in a box; use a field from make_field, and within(field, box) to write a part of it"});
    if (to.open_views > 0)
        fail({call, ": \"", to.name, "\" would be written while an access to it is open; let that end first"});
}

} // namespace

void carry_out(Call call, Kernels const& kernels, SumsLaunch launch_sums, FieldPart const& to, FieldPart const& from) {
    bool const restricts = call == Call::restrict_to;
    bool const adds = call == Call::add_prolonged;
    char const* const name = restricts ? "restrict_to" : adds ? "add_prolonged" : "prolong_to";
    check_fields(name, restricts, *to, *from);
    auto const written = intersection(to.region, to->owned());
    auto const plan = plan_transfer(restricts, *to, *from, written);

    // The stages are made anew each time. A stage keeps its grid alive, so a grid that kept one would never be freed.
    StageBuilder reader(StageState::Kind::opaque, name);
    reader.add(FieldPart{from, from->all_points()}).offsets = plan->source_offsets;
    StageBuilder writer(StageState::Kind::opaque, name);
    auto& output = writer.add(FieldPart{to, written});
    output.written = true;
    output.offsets.hi = Vec<3>::all(adds ? 1 : 0);

    if (!spans_all(from->location)) // This throws if the ranks' copies of a slab cannot be merged.
        fill_wall_faces(kernels, from);
    run_once(kernels, reader.finish({}));
    run_once(kernels, writer.finish(Shared<TransferAction>(std::in_place, kernels, launch_sums, plan, from, adds)),
             true);
    if (to->wrapped && to->grid->runs == 0 && to->owned() != to->all_points()) {
        fill_wall_faces(kernels, {to, to->all_points()});
        for (auto const& faces : boxes_around(to->held(), to->owned()))
            note_written(*to, faces);
    }
}

} // namespace suri::detail::transfer
