// Compiles a derived stage's graph to bytecode, and runs that along lines of points on a CPU, or launches it on a GPU.
#include "interpreted_stage.hpp"

#include <suri/grid/storage.hpp>
#include <suri/schedule/tiling.hpp>
#include <suri/sweep/cpu/scratch.hpp>

#include <algorithm>

namespace suri::detail::autodiff {
namespace {

/// A CPU runs each instruction on so many points of a line before it goes to the next instruction.
constexpr int line_points = 128;

Instruction instruction_for(Graph const& graph, Node const& node, StageState const& stage) {
    Instruction made{};
    made.opcode = node.opcode;
    made.kind = node.kind;
    made.takes = node.is_leaf() ? node.kind : graph[node.operands[0]].kind;
    made.is_leaf = node.is_leaf();
    made.narrows = stage.in_float && node.kind == Kind::real;
    made.slot = node.slot;
    made.offset = node.offset;
    made.number = bit_cast<double>(node.bits);
    if (node.opcode == Opcode::read && argument_at(stage, node.slot).field)
        made.type = argument_at(stage, node.slot).field->type;
    if (node.opcode == Opcode::position)
        made.geometry = stage.grid->geometry[node.slot];
    return made;
}

void bind_slots(StencilBinding& binding, StageState const& stage, Vec<3> const& shift) {
    binding.step_number = stage.grid->step;
    for (int slot = 0; auto const& argument : stage.arguments) {
        if (auto const& field = argument.field) {
            auto const pitches = spread_pitches(field->layout, field->location);
            Index const image = spans_all(field->location) ? dot(shift, pitches) * field->element_bytes : 0;
            binding.by_slot[slot] = {
                field->data() + image, field->data(argument.target) + image, {pitches[1], pitches[2]}};
            binding.spans_x[slot] = pitches[0] != 0;
        } else {
            binding.by_slot[slot].from = argument.scalar->data;
        }
        ++slot;
    }
}

/// Runs instructions on points that lie in a line along one axis.
struct Line {
    double* in(int number) const { return registers + Index{number} * line_points; }
    Index stride(int slot) const {
        return axis == 0 ? (binding.spans_x[slot] ? 1 : 0) : binding.by_slot[slot].pitches[axis - 1];
    }

    void run(Instruction const& next) const {
        constexpr int width = native_width<double>;
        double* const to = in(next.to);
        if (!next.is_leaf)
            ir::operate<width>(next.opcode, next.kind, next.takes,
                               {to, {in(next.operands[0]), in(next.operands[1]), in(next.operands[2])}, count});
        else if (next.opcode == Opcode::read)
            load(next, to);
        else if (next.opcode == Opcode::literal)
            std::fill_n(to, count, next.number);
        else
            for (auto at = first; at[axis] < first[axis] + count; ++at[axis])
                to[at[axis] - first[axis]] = binding.leaf(next, at);
        for (int i = 0; next.narrows && i < count; ++i)
            to[i] = static_cast<float>(to[i]);
    }

    void load(Instruction const& next, double* to) const {
        Index const step = stride(next.slot);
        with_element(next.type, [&]<class T>(T) {
            T const* const from = static_cast<T const*>(binding.by_slot[next.slot].from) +
                                  binding.offset(next.slot, first + Vec<3>(next.offset));
            if (step == 1)
                std::copy_n(from, count, to);
            else
                for (int i = 0; i < count; ++i)
                    to[i] = from[i * step];
        });
        for (int i = 0; next.kind == Kind::integer && i < count; ++i)
            to[i] = as_kind(Kind::integer, to[i]);
    }

    void store(Store const& result) const {
        Box<3> points{first, first + 1};
        points.hi[axis] = first[axis] + count;
        points = intersection(points, result.region);
        if (points.empty())
            return;
        double const* const from = in(result.from) + (points.lo[axis] - first[axis]);
        Index const start = binding.offset(result.slot, points.lo);
        Index const step = stride(result.slot);
        for (Index i = 0; i < points.extents()[axis]; ++i)
            store_real(result.type, binding.by_slot[result.slot].to, start + i * step, from[i]);
    }

    StencilBinding const& binding;
    double* registers;
    int axis;
    Vec<3> first;
    int count;
};

} // namespace

InterpretedStage::InterpretedStage(BackendTable const& backend_table, Graph const& graph, StageState const& stage)
    : backend_table_(backend_table) {
    auto uses = graph.uses();
    NodeTable<int> register_of(graph.size());
    NodeTable<bool> varies(graph.size());
    for (NodeId const node : graph.nodes())
        varies[node] = graph[node].opcode == Opcode::read || graph[node].opcode == Opcode::position ||
                       graph[node].opcode == Opcode::index ||
                       std::ranges::any_of(graph[node].inputs(), [&](NodeId operand) { return bool{varies[operand]}; });

    std::vector<int> spare;
    for (bool const varying : {false, true}) {
        invariants_ = instructions_.count();
        for (NodeId const node : graph.nodes()) {
            if (uses[node] == 0 || varies[node] != varying)
                continue;
            auto& made = instructions_.emplace_back(instruction_for(graph, graph[node], stage));
            if (spare.empty())
                spare.push_back(registers_++);
            made.to = register_of[node] = spare.back();
            spare.pop_back();
            for (int i = 0; NodeId const operand : graph[node].inputs()) {
                made.operands[i++] = register_of[operand];
                if (varies[operand] && --uses[operand] == 0)
                    spare.push_back(register_of[operand]);
            }
        }
    }
    for (auto const& output : graph.outputs) {
        auto const& argument = argument_at(stage, output.slot);
        stores_.push_back({register_of[output.node], output.slot,
                           argument.field ? argument.field->type : ElementType::float64, argument.region});
    }
    if (stage.grid->is_gpu()) {
        device_instructions_ = copy_to_device(*stage.grid, instructions_, "the program of stage", stage.name);
        device_stores_ = copy_to_device(*stage.grid, stores_, "the program of stage", stage.name);
    }
}

StageCode InterpretedStage::code_for(StageState const& stage) {
    if (stage.kind != StageState::Kind::stencil)
        return {.evaluate = &evaluate};
    return stage.grid->is_gpu() ? StageCode{.launch = &launch} : StageCode{.sweep = &sweep};
}

void InterpretedStage::sweep_backwards(StageState& stage) {
    // With more points, too small a share stays in a core's cache.
    constexpr Index most_points = Index{1} << 18;
    if (stage.grid->is_gpu() || product(stage.grid->own_cells.extents()) > most_points)
        return;
    stage.attachments.get<InterpretedStage>()->forward_code_ = stage.code;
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
        stage.attachments.get<InterpretedStage>()->forward_code_.sweep(stage, slice, options);
    }
}

void InterpretedStage::sweep(StageState const& stage, Box<3> const& box, SweepOptions const& options) {
    auto const& self = *stage.attachments.get<InterpretedStage>();
    auto const extents = box.extents();
    if (box.empty())
        return;
    StencilBinding binding;
    bind_slots(binding, stage, options.shift);
    int const axis = extents[0] >= 16 || extents[0] >= greater(extents[1], extents[2]) ? 0
                     : extents[1] >= extents[2]                                        ? 1
                                                                                       : 2;
    Line line{binding, scratch_of_this_thread<InterpretedStage>(Index{self.registers_} * line_points), axis, box.lo,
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

template <class Binding>
void InterpretedStage::launch_on(InterpreterLaunch<Binding> launch_interpreter, GridState const& grid,
                                 Binding const& binding, Box<3> const& box) {
    constexpr Index most_threads = 32768;
    Index const threads = lesser(product(box.extents()), most_threads);
    if (threads > threads_) {
        device_registers_ = allocate_zeroed(grid, threads * registers_ * 8, "the registers of a stage", "derived");
        threads_ = threads;
    }
    Bytecode const bytecode{static_cast<Instruction const*>(device_instructions_->data()),
                            static_cast<Store const*>(device_stores_->data()), instructions_.count(), stores_.count()};
    launch_interpreter(grid, bytecode, binding, box, static_cast<double*>(device_registers_->data()), threads);
}

void InterpretedStage::launch(StageState const& stage, Box<3> const& box) {
    StencilBinding binding{};
    bind_slots(binding, stage, {});
    auto& self = *stage.attachments.get<InterpretedStage>();
    self.launch_on(self.backend_table_.interpret_stencil, *stage.grid, binding, box);
}

void InterpretedStage::evaluate(StageState const& stage, SiteArgument const* slots, Sites const& sites) {
    auto& self = *stage.attachments.get<InterpretedStage>();
    if (sites.box.empty())
        return;
    FormulaBinding binding{sites};
    std::copy_n(slots, stage.arguments.size(), binding.by_slot);
    if (stage.grid->is_gpu())
        return self.launch_on(self.backend_table_.interpret_formula, *stage.grid, binding, sites.box);
    Bytecode const bytecode{self.instructions_.data(), self.stores_.data(), self.instructions_.count(),
                            self.stores_.count()};
    double* const registers = scratch_of_this_thread<InterpretedStage>(self.registers_);
    Vec<3> at;
    do
        bytecode.run(binding, sites.box.lo + at, registers, 1);
    while (advance(at, sites.box.extents()));
}

} // namespace suri::detail::autodiff
