// Makes, keeps and launches the fused kernels of a plan. The stencil library finds this through a weak symbol.
#include "../build.hpp"
#include "source.hpp"

#include <suri/grid/storage.hpp>
#include <suri/jit/inspect.hpp>
#include <suri/run/points.hpp>
#include <suri/run/scheduler.hpp>
#include <suri/schedule/overlapped_tiling.hpp>

#include <algorithm>
#include <cstring>
#include <numeric>

namespace suri::detail::jit {
namespace {

PointTable point_table_of(StageState const& stage) {
    int const dimensions = stage.grid->dimensions;
    std::vector<PointWeight> weights;
    std::vector<Index> plane_starts(static_cast<std::size_t>(stage.grid->axes[dimensions - 1].cells + 2));
    for (auto const& weight : weights_of(stage)) {
        weights.push_back({key_of(weight.point, dimensions), weight.site, weight.factor});
        ++plane_starts[static_cast<std::size_t>(weight.point[dimensions - 1] + 1)];
    }
    std::partial_sum(plane_starts.begin(), plane_starts.end(), plane_starts.begin());
    return {copy_to_device(*stage.grid, weights, "the points of stage", stage.name),
            copy_to_device(*stage.grid, plane_starts, "the points of stage", stage.name)};
}

/// Each round ends in a barrier. The general round is the longest, the side rounds come next, and then the inner ones.
/// The median of a loop's rounds leaves out the code that precedes the loop. The estimates stay if the barriers are not
/// there, as in a block of one wavefront.
PassCost cost_of(GpuImage const& image, PassCost cost) {
    cost.registers = image.kernels[0].registers;
    cost.spill_bytes = image.kernels[0].spill_bytes;
    cost.is_compiled = true;
    auto rounds = instructions_after_barriers(image, fused_kernel_name);
    if (std::ssize(rounds) <= Index{2} * unrolled_rounds)
        return cost;
    std::ranges::sort(rounds, std::greater());
    auto const median_from = [&](std::size_t first) { return real(rounds[first + unrolled_rounds / 2]); };
    cost.general_instructions = real(rounds[0]);
    cost.side_instructions = median_from(1);
    cost.inner_instructions = median_from(1 + unrolled_rounds);
    return cost;
}

class FusedKernels final : public PassGenerator {
public:
    /// With `for_other_gpu`, the kernels are only compiled, for whichever GPU is named.
    FusedKernels(Plan const& plan, bool for_other_gpu)
        : plan_(plan), stages_(analyse_stages(plan, for_other_gpu)), for_other_gpu_(for_other_gpu) {
        for (auto const& described : stages_)
            if (described.stage->kind == StageState::Kind::stencil)
                launcher_ = described.stage->code.fusible.launcher;
    }

    OverlappedTiling tiling(stencil::Tiles const& tiles, GpuDescription const& gpu) override {
        auto const known = kernels_.find(shape_of(tiles));
        if (known == kernels_.end())
            return layout_of(tiles, gpu).tiling;
        auto made = known->second.tiling;
        made.tile[made.march_axis] = tile_along(*plan_.grid, tiles, made.march_axis);
        return made;
    }

    void compile(stencil::Tiles const& tiles, GpuDescription const& gpu) override {
        auto& kernel = kernel_for(tiles, gpu);
        if (kernel.tiling.cost.is_compiled || (launcher_.load == nullptr && !for_other_gpu_))
            return;
        kernel.image = compile_for_gpu(
            kernel.source.text, for_other_gpu_ ? std::string(gpu.architecture) : launcher_.architecture(*plan_.grid),
            {fused_kernel_name});
        kernel.tiling.cost = cost_of(kernel.image, kernel.tiling.cost);
    }

    void load(stencil::Tiles const& tiles) override {
        try {
            load_kernel(tiles);
        } catch (Error const& error) {
            warn_once("steps are not fused", error.what());
            throw;
        }
    }

    void launch(stencil::Tiles const& tiles, Box<3> const& box, FrozenValues const& frozen) override {
        auto const& kernel = kernels_.at(shape_of(tiles));
        auto tiling = kernel.tiling;
        Index const length = tiling.tile[tiling.march_axis] = tile_along(*plan_.grid, tiles, tiling.march_axis);
        auto const reach = tiling.reach(box);
        auto const inner = intersection(reach, tiling.inner);
        auto const blocks = tiling.blocks(box);

        std::vector<std::uint64_t> call(sizeof(PassHeader) / 8);
        for (auto const& member : kernel.source.members)
            call.push_back(member({frozen, points_}));
        using Place = PassHeader::Place;
        auto* const header = new (call.data()) PassHeader{
            .lo = Place(box.lo),
            .hi = Place(box.hi),
            .reach_lo = Place(reach.lo),
            .reach_hi = Place(reach.hi),
            .inner_lo = Place(inner.lo),
            .inner_hi = Place(inner.hi),
            .origin = Place(tiling.origin(box)),
            .blocks = Place(blocks),
            .first_block = {},
            .length = static_cast<int>(length),
            .step = frozen.step,
            .scalars = frozen.scalars,
        };
        auto const most = plan_.grid->queue->heap().properties.max_blocks;
        Vec<3> part;
        do {
            header->first_block = Place(part * most);
            launcher_.launch(*plan_.grid, "fused steps", kernel.entry,
                             {.blocks = min(blocks - part * most, most),
                              .threads = tiling.threads,
                              .shared_bytes = tiling.shared_bytes},
                             header);
        } while (advance(part, ceil_div(blocks, most)));
    }

    std::string const& text_of(stencil::Tiles const& tiles) const { return kernels_.at(shape_of(tiles)).source.text; }

private:
    struct Kernel {
        OverlappedTiling tiling;
        PassSource source;
        GpuImage image{};
        std::unique_ptr<HostLibrary> library{};
        void const* entry = nullptr;
    };

    /// Tiles that differ only in their length along the march share a kernel.
    using Shape = std::array<Index, 4>;

    Shape shape_of(stencil::Tiles const& tiles) const {
        return {tiles.steps, tiles.x, plan_.grid->dimensions == 3 ? tiles.y : 0, tiles.elements};
    }

    PassLayout layout_of(stencil::Tiles const& tiles, GpuDescription const& gpu) {
        return {passes_.try_emplace(tiles.steps, plan_, stages_, tiles.steps).first->second, tiles, gpu};
    }

    Kernel& kernel_for(stencil::Tiles const& tiles, GpuDescription const& gpu) {
        if (auto const known = kernels_.find(shape_of(tiles)); known != kernels_.end())
            return known->second;
        auto const layout = layout_of(tiles, gpu);
        auto source = write_pass(layout);
        if (sizeof(PassHeader) + 8 * source.members.size() > launch_bytes)
            fail({"their fields and numbers take more than the 4096 bytes of a kernel's argument"});
        return kernels_.emplace(shape_of(tiles), Kernel{layout.tiling, std::move(source)}).first->second;
    }

    void load_kernel(stencil::Tiles const& tiles) {
        auto const& grid = *plan_.grid;
        auto const gpu = gpu_of(grid, {});
        auto& kernel = kernel_for(tiles, gpu);
        if (kernel.entry != nullptr)
            return;
        for (int number = 0; number < std::ssize(stages_); ++number)
            if (auto const& stage = *stages_[static_cast<std::size_t>(number)].stage;
                stage.action && !points_.contains(number))
                points_.emplace(number, point_table_of(stage));
        if (launcher_.load != nullptr) {
            compile(tiles, gpu);
            kernel.entry = launcher_.load(grid, kernel.image.bytes, fused_kernel_name, kernel.tiling.shared_bytes);
        } else {
            kernel.library = std::make_unique<HostLibrary>(kernel.source.text, HostLibrary::Use::simulation);
            kernel.entry = kernel.library->function(fused_kernel_name);
        }
    }

    Plan const& plan_;
    std::vector<PassStage> stages_;
    bool for_other_gpu_;
    Launcher launcher_;
    std::map<int, Pass> passes_;
    std::map<Shape, Kernel> kernels_;
    std::map<int, PointTable> points_;
};

} // namespace

suri::jit::FusedReport compile_for(Plan const& plan, GpuDescription const& gpu, stencil::Tiles const& given) {
    check_description(gpu);
    check_tiles("compile_for", given);
    if (auto const obstacle = obstacle_to_fusing(plan); !obstacle.empty())
        fail({"compile_for: the step cannot be fused, since ", obstacle});
    FusedKernels kernels(plan, true);
    GpuModel const model(plan, gpu, &kernels);
    auto tiles = given.steps > 0 ? fit_overlapped_tiles(plan, given, gpu, gpu.shared_bytes - 1024) : given;
    if (given.steps == 0)
        if (auto const best = model.compiled_candidates(most_fused_steps); !best.empty())
            tiles = best[0].tiles;
    if (tiles.steps == 0)
        fail({"compile_for: ", given.steps > 0 ? "the tiles do not fit the " : "fusing would save too little on the ",
              gpu.name, given.steps > 0 ? "" : "; give tiles to compile the kernel all the same"});
    kernels.compile(tiles, gpu);
    auto const tiling = kernels.tiling(tiles, gpu);
    return {.source = kernels.text_of(tiles),
            .tiles = tiles,
            .threads = product(tiling.threads),
            .shared_bytes = tiling.shared_bytes,
            .registers = tiling.cost.registers,
            .spill_bytes = tiling.cost.spill_bytes,
            .instructions = model.instructions_per_point(tiles),
            .predicted_speedup = model.predict({}).seconds / model.predict(tiles).seconds};
}

} // namespace suri::detail::jit

extern "C" void suri_jit_make_pass_generator(suri::detail::Plan const* plan) {
    plan->pass_generator = suri::detail::Shared<suri::detail::jit::FusedKernels>(std::in_place, *plan, false);
}
