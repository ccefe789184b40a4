// Works out what each stage reads of other ranks, and what it can compute before their messages arrive.
#include <suri/analysis/wall_formula.hpp>
#include <suri/ranks/collective.hpp>
#include <suri/schedule/exchanges.hpp>

#include <algorithm>
#include <map>
#include <set>

namespace suri::detail {
namespace {

/// Lists what a stage reads of each field, also through the formulas of walls. The order is the same on all ranks.
class Reads {
public:
    explicit Reads(StageState const& stage) {
        for (auto const& argument : stage.arguments)
            for (auto const& access : argument.accesses)
                add(*argument.field, access);
    }

    std::vector<std::pair<FieldState*, std::vector<AccessExtent>>> fields;
    bool through_formulas = false;

private:
    bool note(FieldState& field, AccessExtent const& access) {
        auto found = std::ranges::find(fields, &field, [](auto const& entry) { return entry.first; });
        if (found == fields.end())
            found = fields.insert(found, {&field, {}});
        return add_once(found->second, access);
    }

    void add(FieldState& field, AccessExtent const& access) {
        if (!note(field, access) || !field.has_formulas())
            return;
        auto const touched = access.from(access.region);
        auto const owned = field.owned();
        for (int axis = 0; axis < 3; ++axis) {
            if (field.walls[axis][0].formula && touched.lo[axis] < owned.lo[axis])
                add_wall(field, access, axis, 0);
            if (field.walls[axis][1].formula && touched.hi[axis] > owned.hi[axis])
                add_wall(field, access, axis, 1);
        }
    }

    /// A ghost's site on the wall is at most one point further away than the ghost.
    void add_wall(FieldState& field, AccessExtent const& access, int axis, int side) {
        for (auto const& argument : formula_of(field.walls[axis][side]).arguments) {
            auto& source = argument.field ? *argument.field : field;
            if (argument.role != Role::field || argument.offsets.empty() || !spans_all(source.location))
                continue;
            through_formulas = true;
            auto const further = AccessExtent{{}, argument.offsets}.depth();
            auto const depth = access.depth() + further + 2;
            AccessExtent layers{access.region, {0 - depth, depth + 1}};
            for (int a = 0; a < 3; ++a) {
                if (!field.grid->axes[a].periodic) {
                    layers.clip.lo[a] = a == axis && side == 1 ? greater(source.points()[a] - further[a] - 2, 0) : 0;
                    layers.clip.hi[a] = lesser(a == axis && side == 0 ? further[a] + 2 : overflow, source.points()[a]);
                }
            }
            if (argument.field)
                add(source, layers);
            else
                note(source, layers);
        }
    }
};

bool commits(PlannedStage const& planned, FieldState const* field) {
    return std::ranges::count(planned.commits, field, &PlannedOutput::field) > 0;
}

/// One exchange serves all the stages from `first` until the field changes.
std::vector<AccessExtent> accesses_from(Plan const& plan, std::vector<Reads> const& reads, std::size_t first,
                                        FieldState const* field) {
    std::vector<AccessExtent> all;
    for (std::size_t later = first; later < first + reads.size(); ++later) {
        for (auto const& [other, accesses] : reads[later % reads.size()].fields)
            if (other == field)
                for (auto const& access : accesses)
                    add_once(all, access);
        if (commits(plan.stages[later % reads.size()], field))
            break;
    }
    return all;
}

/// Returns the points that can be computed before any message has come. There are none if the stage would overwrite
/// values that later fills need, or if the rank is so thin that its ghosts follow from another rank's points.
Box<3> interior_of(PlannedStage const& planned, Reads const& reads) {
    auto const& stage = *planned.stage;
    auto const& grid = *stage.grid;
    if (stage.kind != StageState::Kind::stencil || reads.through_formulas)
        return {};
    Box<3> offsets{{}, Vec<3>::all(1)};
    for (auto const& [field, accesses] : reads.fields)
        for (auto const& access : accesses)
            offsets = hull(offsets, access.offsets);
    for (auto const& output : planned.outputs)
        if (output.target == 0 && std::ranges::count(planned.needs, output.field, &PlannedFill::field) > 0)
            return {};

    auto interior = grid.own_points();
    auto depth = AccessExtent{{}, offsets}.depth();
    for (auto const& need : planned.needs)
        depth = max(depth, need.field->fitted_points());
    for (int axis = 0; axis < 3; ++axis) {
        if (!grid.is_split(axis))
            continue;
        if (grid.own_cells.extents()[axis] <= depth[axis] + 1)
            return {};
        Index const grain = axis > 0 ? 1 : grid.is_gpu() ? 32 : 8; // Cuts along x must split no pack and no warp.
        bool const periodic = grid.axes[axis].periodic;
        if (offsets.lo[axis] < 0 && (periodic || grid.own_cells.lo[axis] > 0))
            interior.lo[axis] = round_up(interior.lo[axis] - offsets.lo[axis], grain);
        if (offsets.hi[axis] > 1 && (periodic || grid.own_cells.hi[axis] < grid.axes[axis].cells))
            interior.hi[axis] = (grid.own_cells.hi[axis] - offsets.hi[axis] + 1) / grain * grain;
    }
    return intersection(interior, stage.box);
}

void describe_call(std::string& text, StageState const& stage) {
    text += join({"stage \"", stage.name, "\" with"});
    for (auto const& argument : stage.arguments) {
        if (argument.field)
            text += join({" ", describe_field(*argument.field)});
        if (argument.scalar)
            text += join({" \"", argument.scalar->name, "\""});
        if (!argument.offsets.empty() || argument.written)
            text += join({" from ", argument.region.lo, " below ", argument.region.hi});
        if (!argument.accesses.empty())
            text += join({" at offsets ", argument.offsets.lo, " to ", argument.offsets.hi - 1});
    }
    text += stage.details + '\n';
}

} // namespace

void plan_exchanges(Plan& plan) {
    auto const& grid = *plan.grid;
    std::vector<Reads> reads;
    reads.reserve(plan.stages.size());
    for (auto const& planned : plan.stages) {
        reads.emplace_back(*planned.stage);
        describe_call(plan.call, *planned.stage);
    }
    for (std::size_t index = 0; index < reads.size(); ++index) {
        auto& planned = plan.stages[index];
        planned.interior = interior_of(planned, reads[index]);
        Index bytes = 0;
        for (auto const& entry : reads[index].fields) {
            FieldState* const field = entry.first;
            auto const& routes =
                planned.routes.emplace_back(find_routes(*field, accesses_from(plan, reads, index, field)));
            bytes += message_bytes(routes);
            for (auto const& access : entry.second) {
                auto const depth = access.depth() * min(grid.partition.parts - 1, Vec<3>::all(1));
                plan.halo = max(plan.halo, depth);
                plan.ghost_widths.ghosts = max(plan.ghost_widths.ghosts, depth);
            }
            if (std::ranges::count(plan.fields, field, &PlannedField::field) == 0)
                plan.fields.push_back({field});
        }
        plan.message_bytes = greater(plan.message_bytes, bytes);
    }
}

bool claim_if_stale(std::vector<std::uint64_t>& fresh, Routes const& routes) {
    if (std::ranges::includes(fresh, routes.keys))
        return false;
    std::vector<std::uint64_t> both;
    std::ranges::set_union(fresh, routes.keys, std::back_inserter(both));
    fresh.swap(both);
    return !routes.sends.empty() || !routes.receives.empty();
}

Index padded_bytes(FieldState const& field, Segment const& segment) {
    return round_up(product(segment.box.extents()) * field.element_bytes, 8);
}

Index message_bytes(Routes const& routes) {
    Index bytes = 0;
    for (auto const* segments : {&routes.sends, &routes.receives})
        for (auto const& segment : *segments)
            bytes += padded_bytes(*routes.field, segment);
    return bytes;
}

std::vector<Traffic> steady_traffic(Plan const& plan) {
    std::map<FieldState const*, std::vector<std::uint64_t>> fresh;
    std::vector<Traffic> all;
    for (int step = 0; step < 2; ++step) {
        all.clear();
        for (auto const& planned : plan.stages) {
            auto& traffic = all.emplace_back();
            std::set<int> peers;
            for (auto const& routes : planned.routes) {
                if (!claim_if_stale(fresh[routes.field], routes))
                    continue;
                traffic.fields.push_back(routes.field);
                for (auto const& segment : routes.sends) {
                    peers.insert(segment.peer);
                    traffic.bytes += padded_bytes(*routes.field, segment);
                }
            }
            traffic.messages = static_cast<int>(peers.size());
            for (auto const& output : planned.commits)
                fresh[output.field].clear();
        }
    }
    return all;
}

} // namespace suri::detail
