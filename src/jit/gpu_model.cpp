// Estimates a kernel's registers, shared memory and time, and chooses how it reads each field.
#include "gpu_model.hpp"

#include <suri/schedule/model.hpp>

#include <algorithm>

namespace suri::detail::jit {
namespace {

std::vector<FieldRead> reads_of(GraphAnalysis const& analysis, Section const& section) {
    std::vector<FieldRead> fields;
    for (NodeId const id : section.nodes) {
        auto const& node = analysis.graph[id];
        if (node.opcode != Opcode::read)
            continue;
        auto const known = std::ranges::find(fields, node.slot, &FieldRead::slot);
        auto& field = known != fields.end() ? *known : fields.emplace_back(FieldRead{node.slot});
        field.offsets = hull(field.offsets, {Vec<3>(node.offset), Vec<3>(node.offset) + 1});
        ++field.count;
        field.unaligned += node.offset[0] != 0 ? 1 : 0;
        if (node.reads_neighbour())
            field.path = FieldRead::Path::read_only;
    }
    return fields;
}

/// Besides the live values, a thread holds its addresses, and loads that the compiler has moved ahead of their use. Up
/// to 32 registers cost no occupancy, so it fills those with loads. The numbers follow ptxas for sm_90.
Index estimate_registers(GraphAnalysis const& analysis, Section const& section, std::vector<FieldRead> const& fields) {
    Index loads = std::ssize(section.loads);
    for (auto const& field : fields)
        loads += field.count;
    Index const registers_per_number = analysis.arithmetic.in_float ? 1 : 2;
    return greater(Index{12} + section.peak + section.peak / 10, lesser(10 + registers_per_number * loads, 32));
}

} // namespace

Vec<3> block_of(int dimensions) {
    return dimensions == 3 ? Vec<3>(32, 4, 2) : dimensions == 2 ? Vec<3>(32, 8, 1) : Vec<3>(gpu_block_threads, 1, 1);
}

KernelPlan plan_kernel(GraphAnalysis const& analysis, Section const& section, GpuDescription const& gpu,
                       suri::jit::Reads reads) {
    auto const& stage = analysis.stage;
    KernelPlan plan{reads_of(analysis, section)};
    plan.registers = estimate_registers(analysis, section, plan.fields);
    Index const resident = greater(
        gpu.resident_threads(gpu_block_threads, 0, lesser(plan.registers, gpu.thread_registers)), gpu_block_threads);
    double const number_bytes = analysis.arithmetic.in_float ? 4 : 8;

    double memory_bytes = number_bytes * real(std::ssize(section.loads) + std::ssize(section.stores));
    for (int const output : section.outputs) {
        auto const& [slot, node, is_rate] = analysis.graph.outputs[output];
        bool const is_read = std::ranges::count(plan.fields, slot, &FieldRead::slot) > 0;
        memory_bytes += real(argument_at(stage, slot).field->element_bytes * (!is_rate ? 1 : is_read ? 2 : 3));
    }
    // A spilled register is stored once, and loaded about twice.
    double const spilled_bytes = 12 * real(greater(plan.registers - gpu.thread_registers, 0));
    memory_bytes += spilled_bytes;
    double cycles = memory_bytes / gpu.cache_rate;

    // Tiles go to the fields that are read most, for as long as they cost no occupancy. A warp's read that is not
    // aligned touches half as many cache lines again.
    Index const shared_limit = lesser(max_static_shared_bytes, gpu.shared_bytes / (resident / gpu_block_threads));
    std::ranges::sort(plan.fields, {}, [](FieldRead const& field) { return std::pair(-field.count, field.slot); });
    for (auto& field : plan.fields) {
        auto const& state = *argument_at(stage, field.slot).field;
        Index const tile_bytes = round_up(product(field.tile(stage.grid->dimensions)) * state.element_bytes, 8);
        double const bytes = real(state.element_bytes);
        double const direct = (field.count + 0.5 * field.unaligned) * bytes / gpu.cache_rate;
        double const tiled = real(tile_bytes) / gpu_block_threads * (1.5 / gpu.cache_rate + 1 / gpu.shared_rate) +
                             field.count * bytes / gpu.shared_rate;
        bool const wants_tile =
            reads == suri::jit::Reads::automatic ? tiled < direct : reads == suri::jit::Reads::shared;
        if (wants_tile && field.path == FieldRead::Path::read_only && spans_all(state.location) &&
            plan.shared_bytes + tile_bytes <= shared_limit) {
            field.path = FieldRead::Path::shared;
            field.start = std::exchange(plan.shared_bytes, plan.shared_bytes + tile_bytes);
        }
        cycles += field.path == FieldRead::Path::shared ? tiled : direct;
        memory_bytes += spans_all(state.location) ? bytes : 0;
    }

    double instructions = 0;
    for (NodeId const id : section.nodes)
        instructions += info_of(analysis.graph[id].opcode).cost.gpu;
    for (NodeId const load : section.loads)
        instructions -= info_of(analysis.graph[load].opcode).cost.gpu;
    cycles = greater(cycles, instructions / (analysis.arithmetic.in_float ? gpu.lanes : gpu.double_lanes));

    // With few threads, the memory and the arithmetic overlap little, and each waits for its own latency.
    double const computing = cycles / (real(gpu.processors) * gpu.clock);
    double const moving = memory_bytes / gpu.memory_bandwidth;
    double const idle = real(gpu_block_threads) / real(resident);
    plan.seconds = (greater(computing, moving) + idle * lesser(computing, moving)) * (1 + idle / 4);
    return plan;
}

} // namespace suri::detail::jit
