#include "interpreted_stage.hpp"

#include <suri/grid/storage.hpp>
#include <suri/schedule/tiling.hpp>

#include <algorithm>

namespace suri::detail::autodiff {
namespace {

/// A CPU takes each instruction for so many points in a line.
constexpr int line_points = 128;

Instruction instruction_for(Graph const& graph, Node const& node, StageState const& stage) {
    Instruction made{};
    made.code = node.code;
    made.kind = node.kind;
    made.takes = node.inputs().empty() ? node.kind : graph[node.operands[0]].kind;
    made.is_leaf = node.inputs().empty();
    made.narrows = stage.in_float && node.kind == Kind::real;
    made.slot = node.slot;
    made.offset = node.offset;
    made.number = bit_cast<double>(node.bits);
    if (node.code == Opcode::read && argument_at(stage, node.slot).field)
        made.type = argument_at(stage, node.slot).field->type;
    if (node.code == Opcode::position)
        made.geometry = stage.grid->geometry[node.slot];
    return made;
}

template <class T>
Shared<Allocation> copy_to_device(StageState const& stage, std::vector<T> const& values) {
    auto const bytes = static_cast<Index>(values.size() * sizeof(T));
    auto const memory = allocate_zeroed(*stage.grid, bytes, "the program of stage", stage.name);
    copy_now(*stage.grid, memory->data(), values.data(), bytes);
    return memory;
}

void bind_slots(StencilSlots& bound, StageState const& stage, Vec<3> const& shift) {
    bound.step_number = stage.grid->step;
    for (int slot = 0; auto const& argument : stage.arguments) {
        if (auto const& field = argument.field) {
            auto const pitches = spread_pitches(field->layout, field->location);
            Index const image = spans_all(field->location) ? dot(shift, pitches) * field->element_bytes : 0;
            bound.by_slot[slot] = {
                field->data() + image, field->data(argument.target) + image, {pitches[1], pitches[2]}};
            bound.spans_x[slot] = pitches[0] != 0;
        } else {
            bound.by_slot[slot].from = argument.scalar->data;
        }
        ++slot;
    }
}

/// Points in a line along one axis.
struct Line {
    double* in(int number) const { return registers + Index{number} * line_points; }
    Index stride(int slot) const {
        return axis == 0 ? (bound.spans_x[slot] ? 1 : 0) : bound.by_slot[slot].pitches[axis - 1];
    }

    void run(Instruction const& next) const {
        constexpr int width = native_width<double>;
        double* const to = in(next.to);
        if (!next.is_leaf)
            ir::operate<width>(next.code, next.kind, next.takes,
                               {to, {in(next.operands[0]), in(next.operands[1]), in(next.operands[2])}, count});
        else if (next.code == Opcode::read)
            load(next, to);
        else
            make_leaf(next, to);
        for (int i = 0; next.narrows && i < count; ++i)
            to[i] = static_cast<float>(to[i]);
    }

    void load(Instruction const& next, double* to) const {
        Index const step = stride(next.slot);
        with_element(next.type, [&]<class T>(T) {
            T const* const from = static_cast<T const*>(bound.by_slot[next.slot].from) +
                                  bound.offset(next.slot, first + Vec<3>(next.offset));
            if (step == 1)
                std::copy_n(from, count, to);
            else
                for (int i = 0; i < count; ++i)
                    to[i] = from[i * step];
        });
        for (int i = 0; next.kind == Kind::integer && i < count; ++i)
            to[i] = as_kind(Kind::integer, to[i]);
    }

    void make_leaf(Instruction const& next, double* to) const {
        if (next.code == Opcode::position || next.code == Opcode::index) {
            for (int i = 0; i < count; ++i) {
                Index const at = first[next.slot] + (next.slot == axis ? i : 0);
                to[i] = next.code == Opcode::index ? bit_cast<double>(at) : ir::coordinate_at(next, at);
            }
        } else {
            std::fill_n(to, count,
                        next.code == Opcode::literal  ? next.number
                        : next.code == Opcode::number ? *static_cast<double const*>(bound.by_slot[next.slot].from)
                                                      : bit_cast<double>(bound.step_number));
        }
    }

    void store(Store const& result) const {
        Box<3> points{first, first + 1};
        points.hi[axis] = first[axis] + count;
        points = intersection(points, result.region);
        if (points.empty())
            return;
        double const* const from = in(result.from) + (points.lo[axis] - first[axis]);
        Index const start = bound.offset(result.slot, points.lo);
        Index const step = stride(result.slot);
        for (Index i = 0; i < points.extents()[axis]; ++i)
            store_real(result.type, bound.by_slot[result.slot].to, start + i * step, from[i]);
    }

    StencilSlots const& bound;
    double* registers;
    int axis;
    Vec<3> first;
    int count;
};

/// Room for this thread's registers.
double* host_registers(Index count) {
    thread_local std::vector<double> memory;
    memory.resize(greater(memory.size(), static_cast<std::size_t>(count)));
    return memory.data();
}

} // namespace

InterpretedStage::InterpretedStage(BackendTable const& backend_table, Graph const& graph, StageState const& stage)
    : backend_table_(backend_table) {
    auto uses = graph.uses();
    Table<int> place(graph.size());
    Table<bool> varies(graph.size());
    for (int node = 0; node < graph.size(); ++node)
        varies[node] = graph[node].code == Opcode::read || graph[node].code == Opcode::position ||
                       graph[node].code == Opcode::index ||
                       std::ranges::any_of(graph[node].inputs(), [&](int operand) { return bool{varies[operand]}; });

    std::vector<int> spare;
    for (bool const varying : {false, true}) {
        invariants_ = instructions_.count();
        for (int node = 0; node < graph.size(); ++node) {
            if (uses[node] == 0 || varies[node] != varying)
                continue;
            auto& made = instructions_.emplace_back(instruction_for(graph, graph[node], stage));
            if (spare.empty())
                spare.push_back(registers_++);
            made.to = place[node] = spare.back();
            spare.pop_back();
            for (int i = 0; int const operand : graph[node].inputs()) {
                made.operands[i++] = place[operand];
                if (varies[operand] && --uses[operand] == 0)
                    spare.push_back(place[operand]);
            }
        }
    }
    for (auto const& output : graph.outputs) {
        auto const& argument = argument_at(stage, output.slot);
        stores_.push_back({place[output.node], output.slot,
                           argument.field ? argument.field->type : ElementType::float64, argument.region});
    }
    if (stage.grid->is_gpu()) {
        device_instructions_ = copy_to_device(stage, instructions_);
        device_stores_ = copy_to_device(stage, stores_);
    }
}

StageCode InterpretedStage::code_for(StageState const& stage) {
    if (stage.kind != StageState::Kind::stencil)
        return {.evaluate = &evaluate};
    return stage.grid->is_gpu() ? StageCode{.launch = &launch} : StageCode{.sweep = &sweep};
}

void InterpretedStage::turn_round(StageState& stage) {
    constexpr Index most_points = Index{1} << 18; // beyond them, too small a share stays in a core's cache
    if (stage.grid->is_gpu() || product(stage.grid->own_cells.extents()) > most_points)
        return;
    stage.attachments.get<InterpretedStage>()->from_start_ = stage.code;
    stage.code.sweep = &sweep_from_end;
}

void InterpretedStage::sweep_from_end(StageState const& stage, Box<3> const& box, SweepOptions const& options) {
    constexpr Index slice_points = 4096;
    if (box.empty())
        return;
    int const axis = slowest_axis(box.extents());
    Index const thickness = ceil_div(slice_points, product(box.extents()) / box.extents()[axis]);
    for (auto slice = box; slice.hi[axis] > box.lo[axis]; slice.hi[axis] = slice.lo[axis]) {
        slice.lo[axis] = greater(slice.hi[axis] - thickness, box.lo[axis]);
        stage.attachments.get<InterpretedStage>()->from_start_.sweep(stage, slice, options);
    }
}

void InterpretedStage::sweep(StageState const& stage, Box<3> const& box, SweepOptions const& options) {
    auto const& self = *stage.attachments.get<InterpretedStage>();
    auto const extents = box.extents();
    if (box.empty())
        return;
    StencilSlots bound;
    bind_slots(bound, stage, options.shift);
    int const axis = extents[0] >= 16 || extents[0] >= greater(extents[1], extents[2]) ? 0
                     : extents[1] >= extents[2]                                        ? 1
                                                                                       : 2;
    Line line{bound, host_registers(Index{self.registers_} * line_points), axis, box.lo,
              static_cast<int>(lesser(extents[axis], line_points))};
    std::span<Instruction const> const all(self.instructions_);
    for (auto const& instruction : all.first(static_cast<std::size_t>(self.invariants_)))
        line.run(instruction);

    auto size = Vec<3>::all(1);
    size[axis] = line_points;
    Vec<3> at;
    do {
        line.first = box.lo + at * size;
        line.count = static_cast<int>(lesser(box.hi[axis] - line.first[axis], line_points));
        for (auto const& instruction : all.subspan(static_cast<std::size_t>(self.invariants_)))
            line.run(instruction);
        for (auto const& store : self.stores_)
            line.store(store);
    } while (advance(at, ceil_div(extents, size)));
}

Index InterpretedStage::provide_registers(GridState const& grid, Box<3> const& box) {
    constexpr Index most_threads = 32768;
    Index const threads = lesser(product(box.extents()), most_threads);
    if (threads > threads_) {
        device_registers_ = allocate_zeroed(grid, threads * registers_ * 8, "the registers of a stage", "derived");
        threads_ = threads;
    }
    return threads;
}

Bytecode InterpretedStage::on_device() const {
    return {static_cast<Instruction const*>(device_instructions_->data()),
            static_cast<Store const*>(device_stores_->data()), instructions_.count(), stores_.count()};
}

void InterpretedStage::launch(StageState const& stage, Box<3> const& box) {
    auto& self = *stage.attachments.get<InterpretedStage>();
    StencilSlots bound{};
    bind_slots(bound, stage, {});
    Index const threads = self.provide_registers(*stage.grid, box);
    self.backend_table_.interpret_stencil(*stage.grid, self.on_device(), bound, box,
                                          static_cast<double*>(self.device_registers_->data()), threads);
}

void InterpretedStage::evaluate(StageState const& stage, SiteArgument const* slots, Sites const& sites) {
    auto& self = *stage.attachments.get<InterpretedStage>();
    if (sites.box.empty())
        return;
    if (stage.grid->is_gpu()) {
        FormulaSlots bound{};
        std::copy_n(slots, stage.arguments.size(), bound.by_slot);
        Index const threads = self.provide_registers(*stage.grid, sites.box);
        return self.backend_table_.interpret_formula(*stage.grid, self.on_device(), bound, sites,
                                                     static_cast<double*>(self.device_registers_->data()), threads);
    }
    Bytecode const bytecode{self.instructions_.data(), self.stores_.data(), self.instructions_.count(),
                            self.stores_.count()};
    double* const registers = host_registers(self.registers_);
    Vec<3> at;
    do
        interpret(bytecode, slots, sites, sites.box.lo + at, registers, 1);
    while (advance(at, sites.box.extents()));
}

} // namespace suri::detail::autodiff
