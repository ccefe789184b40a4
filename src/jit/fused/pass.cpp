// Works out what each read yields near walls, and how far each call of a pass lags and reaches.
#include "pass.hpp"
#include "../build.hpp"

#include <suri/boundary/ghosts.hpp>
#include <suri/schedule/model.hpp>

#include <algorithm>
#include <map>

namespace suri::detail::jit {
namespace {

/// Applies the walls in the order of the axes, as a fill does.
std::vector<WallCase> wall_cases(StageState const& stage, Argument const& input, Vec<3> const& offset) {
    std::vector<WallCase> cases{{.offset = offset}};
    for (int axis = 0; axis < stage.grid->dimensions; ++axis) {
        auto const along = global_axis(*input.field, axis);
        auto const earlier = cases;
        auto const add = [&](Index point, bool is_high) {
            if (along.periodic || along.wall_at(is_high).kind == Wall::Kind::none)
                return;
            Index const ghost = point + offset[axis];
            for (auto next : earlier) {
                next.point[axis] = point;
                next.offset[axis] = along.anchor(ghost) - point;
                next.reflection = next.reflection.then(along.reflection(ghost));
                cases.push_back(next);
            }
        };
        Index const lo = stage.box.lo[axis];
        Index const hi = stage.box.hi[axis];
        for (Index point = lo; point < lesser(hi, along.first - offset[axis]); ++point)
            add(point, false);
        for (Index point = greater(lo, along.last - offset[axis]); point < hi; ++point)
            add(point, true);
    }
    return {cases.rbegin(), cases.rend() - 1};
}

/// Follows the buffers of each field as the calls write and swap them.
class Flow {
public:
    explicit Flow(Pass& pass) : pass_(pass) {
        for (auto const& planned : pass.plan.fields)
            if (spans_all(planned.field->location))
                buffers_[planned.field] = {add_value({planned.field, true}), no_value, no_value};
    }

    void add(int number, int step) {
        auto const& planned = pass_.plan.stages[static_cast<std::size_t>(number)];
        if (planned.stage->kind == StageState::Kind::rotation)
            rotate_buffers(*planned.stage, [&](FieldState& field) -> auto& { return buffer(&field, 0); });
        else if (planned.stage->kind != StageState::Kind::scalars)
            add_call(pass_.calls.emplace_back(PassCall{number, step}));
        for (auto const& output : planned.commits)
            std::swap(buffer(output.field, 0), buffer(output.field, output.target));
    }

    /// Goes through the calls backwards, since a call must compute what later calls read of its results.
    void finish() {
        for (auto const& [field, count, written] : pass_.plan.fields) {
            if (!written)
                continue;
            auto& result = pass_.values[buffer(field, 0)];
            result.result_of = field;
            if (result.is_loaded) // A rotation has only passed it on.
                result.uses.push_back({pass_.lag, {}});
        }
        for (auto index = pass_.calls.size(); index-- > 0;) {
            HaloWidths growth;
            for (auto const& slot : pass_.calls[index].by_slot)
                for (ValueId const output : {slot.result, slot.new_carry})
                    growth = output != no_value ? wider(growth, pass_.values[output].need) : growth;
            for (auto const& [value, offset] : reads_[index]) {
                auto& need = pass_.values[value].need;
                need = wider(need, {growth.below - offset, growth.above + offset});
                pass_.rim = wider(wider(pass_.rim, growth), need);
            }
        }
        // A field is loaded as late as possible, so that it takes few registers.
        for (auto& value : pass_.values) {
            if (!value.is_loaded || value.uses.empty())
                continue;
            value.lag = pass_.lag;
            for (auto const& [lag, offset] : value.uses)
                value.lag = lesser(value.lag, lag - delay_of(offset));
        }
    }

private:
    ValueId add_value(PassValue const& value) {
        ValueId const id = pass_.values.next_id();
        pass_.values.push_back(value);
        return id;
    }

    ValueId& buffer(FieldState const* field, int which) { return buffers_[field][static_cast<std::size_t>(which)]; }

    /// A call keeps this far behind what it reads. Another thread's point can be read only after the next barrier.
    Index delay_of(Vec<3> offset) const {
        Index const along = std::exchange(offset[pass_.march_axis], 0);
        return along + (offset != Vec<3>{} ? 1 : 0);
    }

    void add_call(PassCall& call) {
        auto const& described = pass_.stage_of(call);
        auto const& stage = *described.stage;
        auto& reads = reads_.emplace_back();
        auto const read = [&](FieldState const* field, int which) {
            return reads.emplace_back(buffer(field, which), Vec<3>{}).first;
        };
        for (auto const& argument : stage.arguments) {
            auto& slot = call.by_slot.emplace_back();
            if (!argument.field || !spans_all(argument.field->location))
                continue;
            slot.current = buffer(&*argument.field, 0);
            if (stage.kind != StageState::Kind::stencil || argument.evolves ||
                (argument.written && is_partial(argument)))
                read(&*argument.field, 0);
            if (argument.evolves)
                slot.previous = read(&*argument.field, stage.substep.previous);
            if (argument.evolves && stage.substep.reads_carry())
                slot.carry = read(&*argument.field, Substep::carry_buffer);
        }
        for (auto const& [slot, offset, cases] : described.reads) {
            ValueId const value = call.by_slot[slot].current;
            if (value != no_value)
                reads.emplace_back(value, offset);
            for (auto const& near_wall : cases)
                if (near_wall.reflection.scale != 0)
                    reads.emplace_back(value, near_wall.offset);
        }

        for (auto const& [value, offset] : reads)
            call.lag = greater(call.lag, pass_.values[value].lag + delay_of(offset));
        for (auto const& [value, offset] : reads)
            pass_.values[value].uses.push_back({call.lag, offset});
        pass_.lag = greater(pass_.lag, call.lag);

        for (int number = 0; auto const& argument : stage.arguments) {
            auto& slot = call.by_slot[number++];
            if (!argument.field || !argument.written)
                continue;
            PassValue const made{.field = &*argument.field, .lag = call.lag};
            slot.result = buffer(made.field, argument.target) = add_value(made);
            if (argument.evolves && stage.substep.writes_carry())
                slot.new_carry = buffer(made.field, Substep::carry_buffer) = add_value(made);
        }
    }

    Pass& pass_;
    std::map<FieldState const*, std::array<ValueId, 3>> buffers_;
    std::vector<std::vector<std::pair<ValueId, Vec<3>>>> reads_;
};

Box<3> domain_of(Plan const& plan) {
    constexpr Index far = 1 << 30;
    Box<3> domain{{}, plan.grid->cells()};
    for (auto const& planned : plan.fields)
        domain.hi = max(domain.hi, planned.field->points());
    for (int axis = 0; axis < 3; ++axis)
        if (plan.grid->axes[axis].periodic)
            domain.lo[axis] = -(domain.hi[axis] = far);
    return domain;
}

Box<3> inner_points_of(Plan const& plan, std::vector<PassStage> const& stages) {
    Box<3> inner{{}, plan.grid->cells()};
    for (auto const& planned : plan.fields)
        if (spans_all(planned.field->location))
            inner = intersection(inner, planned.field->owned());
    for (auto const& described : stages) {
        if (described.stage->kind != StageState::Kind::stencil)
            continue;
        inner = intersection(inner, described.stage->core);
        for (auto const& read : described.reads) {
            auto const& field = *argument_at(*described.stage, read.slot).field;
            auto clear = moved_by(field.owned(), 0 - read.offset);
            for (int axis = 0; axis < 3; ++axis) {
                if (plan.grid->axes[axis].periodic) {
                    clear.lo[axis] = inner.lo[axis];
                    clear.hi[axis] = inner.hi[axis];
                }
            }
            inner = read.cases.empty() ? inner : intersection(inner, clear);
        }
    }
    return inner;
}

} // namespace

std::vector<PassStage> analyse_stages(Plan const& plan, bool for_real_gpu) {
    std::vector<PassStage> stages;
    for (auto const& planned : plan.stages) {
        auto const& stage = *planned.stage;
        auto& described = stages.emplace_back(PassStage{&stage, stage.code.fusible.arithmetic});
        if (stage.kind != StageState::Kind::stencil)
            continue;
        described.arithmetic.has_fma |= for_real_gpu;
        described.graph = graph_of(stage, described.arithmetic);
        described.operations = operations_per_point(stage) - stage.operations;
        for (NodeId const id : described.graph.needed()) {
            auto const& node = described.graph[id];
            if (!node.is_leaf() && node.known == Known::at_each_point)
                described.operations += info_of(node.opcode).cost.gpu;
            auto const is_same = [&](StencilRead const& read) {
                return read.slot == node.slot && read.offset == Vec<3>(node.offset);
            };
            if (node.opcode != Opcode::read || std::ranges::any_of(described.reads, is_same))
                continue;
            auto& read = described.reads.emplace_back(StencilRead{node.slot, Vec<3>(node.offset)});
            if (auto const& input = argument_at(stage, node.slot);
                input.reads_ghosts && spans_all(input.field->location))
                read.cases = wall_cases(stage, input, read.offset);
        }
    }
    return stages;
}

Pass::Pass(Plan const& of, std::vector<PassStage> const& its_stages, int steps)
    : plan(of), stages(its_stages), march_axis(of.grid->dimensions - 1), domain(domain_of(of)),
      inner(inner_points_of(of, its_stages)) {
    Flow flow(*this);
    for (int step = 0; step < steps; ++step)
        for (int stage = 0; stage < std::ssize(stages); ++stage)
            flow.add(stage, step);
    flow.finish();
}

} // namespace suri::detail::jit
