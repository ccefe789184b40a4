// What the model chooses, on machines and grids that need not exist.
#include <support/accelerators.hpp>
#include <support/claimed_field.hpp>
#include <support/model.hpp>

#include <suri/schedule/model.hpp>

#include <algorithm>
#include <queue>

namespace test {
namespace {

using namespace suri::detail;

struct Narrow {
    SURI_FN constexpr void operator()(auto T) const { next(T) = T + 0.125 * laplace(T); }
};

struct Wide {
    SURI_FN constexpr void operator()(auto T) const {
        next(T) = T + st::laplace<12>(T) + st::d2dxy<12>(T) + st::d2dyz<12>(T) + st::d2dxz<12>(T);
    }
};

template <class Functor, class... Axes>
Shared<Plan> plan_of(Index cells, Axes const&... small) {
    return state_of(st::make_step(st::stage(Functor{}, claimed_field<suri::AccDefault>(cells, st::even(), small...))));
}

Machine machine_with(Index cores) {
    return {{.name = "",
             .processors = cores,
             .shared_cache_bytes = 32 << 20,
             .private_cache_bytes = 1 << 20,
             .shared_caches = 8,
             .cores_per_shared_cache = 8},
            1};
}

/// The share of the time that the cores work, if a call takes as long as it has points.
double busy_share(Plan const& plan, st::Tiles const& tiles, Index cores) {
    auto const block = plan_time_block(plan, tiles);
    TileGrid const grid(*plan.grid, block, tiles);
    auto const columns = grid.column_counts();
    std::vector<std::vector<Index>> ends; // of each call of each column
    std::priority_queue<Index, std::vector<Index>, std::greater<>> free_at(
        {}, std::vector<Index>(static_cast<std::size_t>(cores)));
    Index work = 0;
    Index last = 0;
    for (Index column = 0; column < product(columns); ++column) {
        Index now = free_at.top();
        free_at.pop();
        auto& own = ends.emplace_back();
        for (auto tile = unflatten(column, columns); tile[grid.column_axis] < grid.counts[grid.column_axis];
             ++tile[grid.column_axis]) {
            for (auto const& call : block.calls) {
                if (call.fill != nullptr)
                    continue;
                for (Index const leader :
                     {tile[0] > 0 ? column - 1 : -1, grid.column_axis == 2 && tile[1] > 0 ? column - columns[0] : -1})
                    now = leader < 0 ? now : std::max(now, ends[static_cast<std::size_t>(leader)][own.size()]);
                Index const points = product(intersection(grid.part(tile, call), box_of(*plan.grid, call)).extents());
                work += points;
                own.push_back(now += points);
            }
        }
        free_at.push(now);
        last = std::max(last, now);
    }
    return static_cast<double>(work) / static_cast<double>(last * cores);
}

} // namespace

TEST_CASE("the model fuses a narrow stencil on a large grid, and neither a wide one nor a small grid") {
    auto const steps_for = [](Shared<Plan> const& plan) {
        return CpuModel(*plan, machine_with(2)).candidates(32)[0].tiles.steps;
    };
    CHECK(steps_for(plan_of<Narrow>(512, axis(8), axis(8), axis(8))) >= 8);
    CHECK(steps_for(plan_of<Narrow>(512, axis(8, true), axis(8, true), axis(8, true))) >= 4);
    CHECK(steps_for(plan_of<Narrow>(64, axis(8), axis(8), axis(8))) == 0);
    CHECK(steps_for(plan_of<Wide>(512, axis(8), axis(8), axis(8))) == 0);
}

TEST_CASE("the model follows the rates that it is given") {
    auto const plan = plan_of<Narrow>(512, axis(8), axis(8), axis(8));
    auto const best_with = [&](double memory_bandwidth) {
        suri::DeviceProperties const device{
            .name = "", .processors = 2, .shared_cache_bytes = 32 << 20, .private_cache_bytes = 1 << 20};
        CpuModel const model(*plan, {device, 1, {.memory_bandwidth = memory_bandwidth}});
        return std::pair(model.candidates(32)[0].tiles.steps, model.predict({}).seconds);
    };
    // With memory this slow, a step takes as long as its two arrays take to pass.
    CHECK(best_with(1e8).first > 8);
    CHECK(std::abs(best_with(1e8).second / (16.0 * 512 * 512 * 512 / 1e8) - 1) < 0.05);
    CHECK(best_with(1e14).second < best_with(1e8).second / 20);
}

TEST_CASE("the candidates for a plane differ in more than the thickness of their tiles") {
    auto const plan = plan_of<Narrow>(8192, axis(8), axis(8));
    auto const candidates = CpuModel(*plan, machine_with(2)).candidates(32);
    auto const count_with = [&](bool whole_rows) {
        return std::ranges::count_if(candidates, [&](Prediction const& candidate) {
            return candidate.tiles.steps > 16 && (candidate.tiles.x == 0) == whole_rows;
        });
    };
    CHECK(count_with(true) <= 1);
    CHECK(count_with(false) >= 1);
}

TEST_CASE("a GPU is known by its name and its multiprocessors") {
    CHECK(description_of({.name = "NVIDIA A100-SXM4-80GB", .processors = 108}) == description_named("A100"));
    CHECK(description_of({.name = "NVIDIA H100 80GB HBM3", .processors = 132}) == description_named("H100"));
    CHECK(description_of({.name = "AMD Instinct MI250X", .processors = 110}) == description_named("MI250"));
    CHECK(description_of({.name = "NVIDIA RTX A1000", .processors = 18}) == nullptr);
}

TEST_CASE("a launch takes smaller blocks where more threads then fit") {
    // 65536 registers hold one block of 256 threads with 168 each, or three of 128.
    CHECK(block_size_for({.name = "NVIDIA H100", .processors = 132}, {.registers = 168}) == 128);
    CHECK(block_size_for({.name = "NVIDIA H100", .processors = 132}, {.registers = 32}) == 256);
    CHECK(block_size_for({.name = "unknown"}, {.registers = 168}) == 256);
}

TEST_CASE("the chosen tiles keep up to 64 cores busy") {
    for (auto const& plan :
         {plan_of<Narrow>(512, axis(8), axis(8), axis(8)), plan_of<Narrow>(1024, axis(8), axis(8), axis(8)),
          plan_of<Narrow>(32768, axis(8), axis(8))}) {
        for (Index const cores : {2, 16, 64}) {
            auto const tiles = CpuModel(*plan, machine_with(cores)).candidates(32)[0].tiles;
            CAPTURE(plan->grid->axes[0].cells, cores, tiles.steps, tiles.x, tiles.y, tiles.z);
            REQUIRE(tiles.steps >= 4);
            CHECK(busy_share(*plan, tiles, cores) > 0.8);
        }
    }
}

} // namespace test
