// On a GPU, a fused pass takes the longest of the times for memory, for shared memory, for arithmetic and for issuing
// instructions. The model only chooses which kernels a run tries.
#include <suri/schedule/model.hpp>
#include <suri/schedule/overlapped_tiling.hpp>

#include <algorithm>
#include <cmath>

namespace suri::detail {
namespace {

constexpr double sustained = 0.85; // Kernels sustain this share of the peak bandwidth of memory.
constexpr double launch_seconds = 4e-6;
constexpr double round_cycles = 250;  // A round waits this long at its barrier, which only other blocks can hide.
constexpr double worth_a_trial = 0.9; // A kernel must promise less than this share of the time of single steps.
constexpr std::size_t few = 3;        // A run tries this many kernels.

/// Counts the rounds of all blocks that write a box.
struct Rounds {
    Rounds(OverlappedTiling const& tiling, Box<3> const& box) {
        auto const counts = tiling.blocks(box);
        auto const origin = tiling.origin(box);
        auto const inside = intersection(tiling.reach(box), tiling.inner);
        int const march = tiling.march_axis;
        double columns = 1;
        double inner_columns = 1;
        for (int axis = 0; axis < march; ++axis) {
            Index const step = tiling.tile[axis];
            Index const room = inside.hi[axis] - tiling.threads[axis] * tiling.patch[axis] - origin[axis];
            Index const first = ceil_div(inside.lo[axis] - origin[axis], step);
            columns *= real(counts[axis]);
            inner_columns *= inside.empty() || room < 0 ? 0 : real(greater(room / step + 1 - first, 0));
        }
        double const in_column = real(box.extents()[march] + counts[march] * tiling.extra_rounds);
        double const general = std::min(in_column, 2 * real(tiling.planes_in_work));
        auto const& cost = tiling.cost;
        blocks = real(product(counts));
        all = columns * in_column;
        instructions = real(product(tiling.threads)) *
                       (columns * general * cost.general_instructions +
                        (in_column - general) * (inner_columns * cost.inner_instructions +
                                                 (columns - inner_columns) * cost.side_instructions));
    }

    double blocks;
    double all;
    double instructions;
};

} // namespace

GpuModel::GpuModel(Plan const& of, GpuDescription const& gpu, PassGenerator* generator)
    : Model(of), gpu_(gpu), generator_(generator), box_{{}, largest_rank(*of.grid)} {}

PassGenerator& GpuModel::generator() const {
    return generator_ != nullptr ? *generator_ : pass_generator_of(plan);
}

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
        launching += launch_seconds * real(planned.needs.empty() ? 1 : 2);
    }
    return {{},
            std::max(moving, computing) + launching,
            launching > std::max(moving, computing) ? "launches"
            : moving > computing                    ? "the bandwidth of memory"
                                                    : "arithmetic"};
}

Prediction GpuModel::fused(stencil::Tiles const& tiles) const {
    return predict_pass(tiles, generator().tiling(tiles, gpu_));
}

Prediction GpuModel::predict_pass(stencil::Tiles const& tiles, OverlappedTiling const& tiling) const {
    Index const threads = product(tiling.threads);
    // The compiler keeps to what the block's size leaves each thread, so more than that means spills.
    Index const resident = gpu_.resident_threads(threads, tiling.shared_bytes + 1024, tiling.cost.registers);
    if (tiling.cost.spill_bytes > 0 || tiling.cost.registers > gpu_.thread_registers || resident == 0)
        return {tiles, HUGE_VAL, "the room in registers or in shared memory"};
    if (2 * held_bytes(plan, false) * real(product(box_.hi)) > real(plan.grid->queue->heap().properties.memory_bytes))
        return {tiles, HUGE_VAL, "the room for second buffers"};

    Rounds const rounds(tiling, box_);
    double const work = rounds.all * real(threads);
    double const issuing = rounds.instructions / gpu_.lanes;
    double const sharing = work * real(tiling.shared_traffic) / gpu_.shared_rate;
    double const doubles = work * real(tiling.double_operations) / gpu_.double_lanes;
    double const busy = std::max({issuing, sharing, doubles});
    double const at_once = real(resident / threads);
    double const waiting = rounds.all * round_cycles / at_once;
    // The last blocks leave the multiprocessors partly idle.
    double const waves = rounds.blocks / (at_once * real(gpu_.processors));
    double const idling = std::max(waves + 0.5, 1.0) / waves;
    double const computing = (busy + waiting) * idling / (real(gpu_.processors) * gpu_.clock);

    // Half of the redundant loads find their points in the last-level cache.
    double const needed = real(product(box_.hi)) / real(product(tiling.patch));
    double const bytes = (work + needed) / 2 * real(tiling.loaded_bytes) + needed * real(tiling.stored_bytes);
    double const moving = bytes / (sustained * gpu_.memory_bandwidth);
    return {tiles, (std::hypot(computing, moving) + launch_seconds) / tiles.steps,
            moving > computing ? "the bandwidth of memory"
            : waiting > busy   ? "occupancy"
            : busy == sharing  ? "the bandwidth of shared memory"
            : busy == doubles  ? "arithmetic"
                               : "instructions"};
}

double GpuModel::instructions_per_point(stencil::Tiles const& tiles) const {
    return Rounds(generator().tiling(tiles, gpu_), box_).instructions / real(product(box_.hi) * tiles.steps);
}

/// A tile with its rim is as wide as a number of warps. Its length along the march is the best for that section.
std::vector<stencil::Tiles> GpuModel::shapes(int steps) const {
    int const march = plan.grid->dimensions - 1;
    auto const widths = generator().tiling({steps}, gpu_).rim;
    auto const rim = widths.below + widths.above;
    auto const blocks = march == 1 ? std::vector<Vec<2>>{{64, 1}, {128, 1}, {256, 1}, {512, 1}}
                                   : std::vector<Vec<2>>{{32, 4}, {32, 8}, {64, 4}, {32, 16}, {64, 8}};
    std::vector<stencil::Tiles> all;
    for (int const elements : {1, 2, 3, 4, 6, 8}) {
        for (auto section : blocks) {
            section[march - 1] *= elements;
            stencil::Tiles tiles{steps, section[0] - rim[0], march == 1 ? 0 : section[1] - rim[1], 0, elements};
            if (tiles.x <= 0 || (march == 2 && tiles.y <= 0))
                continue;
            tiles = clipped_to_grid(*plan.grid, tiles);
            auto tiling = generator().tiling(tiles, gpu_);
            Prediction best{tiles, HUGE_VAL, ""};
            for (Index parts = 1; parts <= box_.hi[march]; parts += 1 + parts / 4) {
                tiling.tile[march] = (march == 1 ? tiles.y : tiles.z) = ceil_div(box_.hi[march], parts);
                best = std::ranges::min(best, predict_pass(tiles, tiling), {}, &Prediction::seconds);
            }
            if (best.seconds < HUGE_VAL)
                all.push_back(best.tiles);
        }
    }
    return all;
}

/// Returns the promising kernels, the best first. No two have the same steps and elements.
std::vector<Prediction> GpuModel::ranked(int limit) const {
    double const single = step_by_step().seconds;
    std::vector<Prediction> all;
    for (int const steps : {1, 2, 3, 4, 5, 6, 8, 12, 16}) {
        if (steps > limit || fit_to_grid(plan, {steps, 8, 8, 8}).steps < steps)
            break;
        // A short run takes single steps after its last whole pass.
        double const left_over = limit < most_fused_steps ? real(limit % steps) / limit : 0;
        for (auto const& tiles : shapes(steps)) {
            auto next = fused(tiles);
            next.seconds += left_over * (single - next.seconds);
            if (next.seconds < worth_a_trial * single)
                all.push_back(next);
        }
    }
    std::ranges::sort(all, {}, &Prediction::seconds);
    std::vector<Prediction> distinct;
    for (auto const& next : all)
        if (std::ranges::none_of(distinct, [&](Prediction const& kept) {
                return kept.tiles.steps == next.tiles.steps && kept.tiles.elements == next.tiles.elements;
            }))
            distinct.push_back(next);
    return distinct;
}

std::vector<Prediction> GpuModel::candidates(int limit) const {
    auto best = ranked(limit);
    best.resize(std::min(best.size(), few));
    best.insert(best.begin(), step_by_step());
    return best;
}

std::vector<Prediction> GpuModel::compiled_candidates(int limit) const {
    double const single = step_by_step().seconds;
    std::vector<Prediction> best;
    double too_full = HUGE_VAL; // After a spill, only kernels that leave more registers to spare are compiled.
    for (std::size_t compiled = 0; auto const& guess : ranked(limit)) {
        auto const tiling = generator().tiling(guess.tiles, gpu_);
        double const fullness = real(tiling.estimated_registers) /
                                real(lesser(gpu_.thread_registers, gpu_.registers / product(tiling.threads)));
        if (fullness >= too_full)
            continue;
        if (best.size() == few || compiled++ == 2 * few)
            break;
        generator().compile(guess.tiles, gpu_);
        if (auto const found = fused(guess.tiles); found.seconds < single)
            best.push_back(found);
        else if (found.seconds == HUGE_VAL)
            too_full = 0.95 * fullness;
    }
    std::ranges::sort(best, {}, &Prediction::seconds);
    return best;
}

} // namespace suri::detail
