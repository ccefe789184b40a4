// On a GPU, a launch of overlapped tiles takes the longest of three times: for memory, for shared memory, and for
// issuing instructions.
#include <suri/schedule/model.hpp>
#include <suri/schedule/overlapped_tiling.hpp>

#include <algorithm>
#include <cmath>

namespace suri::detail {
namespace {

constexpr double sustained = 0.85; // Kernels sustain this share of the peak bandwidth of memory.
constexpr double shared_bytes_per_cycle = 128;
constexpr double launch_seconds = 4e-6;
constexpr double round_cycles = 400; // Each plane costs a load from L2 and a barrier, which only other blocks can hide.
constexpr double threads_to_saturate = 512;
// These are for addresses, bounds and the loop, as counted in the code for sm_90.
constexpr double point_instructions = 22;
constexpr double call_instructions = 65;

} // namespace

GpuModel::GpuModel(Plan const& of, GpuDescription const& gpu, Index registers)
    : Model(of, 0.8), gpu_(gpu), registers_(registers) {}

Prediction GpuModel::step_by_step() const {
    double const points = real(product(largest_rank(*plan.grid)));
    double moving = 0;
    double computing = 0;
    double launching = 0;
    for (auto const& planned : plan.stages) {
        auto const& stage = *planned.stage;
        moving += points * real(bytes_per_point(stage)) / (sustained * gpu_.memory_bandwidth);
        computing += points * real(operations_per_point(stage)) /
                     (real(gpu_.processors) * gpu_.clock * (stage.in_float ? gpu_.lanes : gpu_.double_lanes));
        launching += launch_seconds * real(1 + std::ssize(planned.needs));
    }
    return {{},
            std::max(moving, computing) + launching,
            launching > std::max(moving, computing) ? "launches"
            : moving > computing                    ? "the bandwidth of memory"
                                                    : "arithmetic"};
}

Prediction GpuModel::fused(stencil::Tiles const& tiles) const {
    auto const& grid = *plan.grid;
    auto const tiling = plan_overlapped_tiling(plan, tiles);
    Index const threads = tiling ? product(tiling->threads) : 0;
    Index const resident = tiling ? gpu_.resident_threads(threads, tiling->shared_bytes + 1024, registers_) : 0;
    if (!tiling || resident == 0)
        return {tiles, HUGE_VAL, "the room in shared memory"};
    auto const& program = tiling->program;
    auto const extents = largest_rank(grid);
    auto const tile = min(Vec<3>(program.tile), extents);
    int const column_axis = grid.dimensions - 1;
    double const rounds = real(tile[column_axis] + program.below[column_axis] + program.lag);

    // These counts are for one block. Its redundant halo comes from L2 half of the time.
    double bytes = 0;
    double shared = 0;
    double instructions = 0;
    double doubles = 0;
    Index held = 0;
    double const loaded = real(product(tile + Vec<3>(program.below + program.above)));
    for (auto const& [field, buffers, written] : plan.fields) {
        if (!spans_all(field->location))
            continue;
        bytes +=
            real(field->element_bytes) * ((loaded + real(product(tile))) / 2 + (written ? real(product(tile)) : 0));
        shared += real(field->element_bytes) * loaded;
        instructions += point_instructions * loaded;
        held += (written ? 2 : 1) * field->element_bytes * product(extents);
    }
    for (int number = 0; number < program.call_count; ++number) {
        auto const& call = program.calls[number];
        auto const& stage = *plan.stages[static_cast<std::size_t>(call.stage)].stage;
        auto box = tile + Vec<3>(call.below + call.above);
        box[0] = round_up(box[0], 32);
        double const points = real(product(box));
        shared += points * real(stage.reads + 1) * (stage.in_float ? 4 : 8);
        instructions += points * (point_instructions + real(stage.reads + stage.operations)) +
                        rounds * real(threads) * call_instructions;
        doubles += stage.in_float ? 0 : points * stage.operations;
    }
    if (held > grid.queue->heap().properties.memory_bytes / 2)
        return {tiles, HUGE_VAL, "the room for second buffers"};

    double const blocks = real(product(ceil_div(extents, tile)));
    double const at_once = real(resident / threads);
    double const waves = std::ceil(blocks / (at_once * real(gpu_.processors)));
    double const busy =
        std::max({shared / shared_bytes_per_cycle, instructions / gpu_.lanes, doubles / gpu_.double_lanes});
    double const alone = busy * std::max(threads_to_saturate / real(threads), 1.0) + rounds * round_cycles;
    double const computing = waves * std::max(at_once * busy, alone) / gpu_.clock;
    double const moving = blocks * bytes / (sustained * gpu_.memory_bandwidth);
    return {tiles, (std::max(computing, moving) + launch_seconds) / tiles.steps,
            moving > computing                        ? "the bandwidth of memory"
            : alone > at_once * busy                  ? "occupancy"
            : busy == shared / shared_bytes_per_cycle ? "the bandwidth of shared memory"
                                                      : "instructions"};
}

/// The width of a tile with its redundant halo is a multiple of a warp.
std::vector<stencil::Tiles> GpuModel::shapes(int steps) const {
    auto const tiling = plan_overlapped_tiling(plan, {steps});
    std::vector<stencil::Tiles> all;
    if (!tiling)
        return all;
    auto const redundant_halo = tiling->program.below + tiling->program.above;
    for (int const elements : {1, 2, 4, 8}) {
        for (Index const length : {64, 256}) {
            for (Index const width : {128, 256, 512, 1024})
                if (plan.grid->dimensions == 2 && width > redundant_halo[0])
                    all.push_back({steps, width - redundant_halo[0], length, 0, elements});
            for (auto const& section : {Vec{32, 16}, Vec{32, 32}, Vec{64, 16}, Vec{64, 32}})
                if (plan.grid->dimensions == 3 && section[0] > redundant_halo[0] && section[1] > redundant_halo[1])
                    all.push_back(
                        {steps, section[0] - redundant_halo[0], section[1] - redundant_halo[1], length, elements});
        }
    }
    return all;
}

} // namespace suri::detail
