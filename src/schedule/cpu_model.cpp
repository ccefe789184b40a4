// On a CPU, a step costs its arithmetic, its traffic through the caches, and what it moves to and from memory.
#include <suri/schedule/model.hpp>

#include <algorithm>
#include <cmath>

namespace suri::detail {
namespace {

/// Returns the share of this many bytes that has left the last-level cache by the next sweep. Other programs and
/// conflict misses take some of the cache.
double missing_share(double bytes, Machine const& machine) {
    return std::clamp(2 * bytes / machine.cache_bytes - 0.9, 0.0, 1.0);
}

/// Returns the same share for a core's own cache, which loses its contents more gradually.
double far_share(double bytes, Machine const& machine) {
    return std::clamp(1 - 0.6 * machine.private_bytes / bytes, 0.0, 1.0);
}

/// Models the columns of tiles along one axis. From the first call to the last, they move by `lag`, and a deep `halo`
/// shrinks to nothing.
struct Columns {
    double count() const { return std::ceil((extent + std::max(lag + halo / 2, halo)) / size); }

    double mean_width(double column) const {
        double sum = 0;
        for (double const time : {0.125, 0.375, 0.625, 0.875})
            sum += std::max(std::min((column + 1) * size, extent + halo + time * (lag - halo / 2)) -
                                std::max(column * size, time * (lag + halo / 2)),
                            0.0);
        return sum / 4;
    }

    /// Neighbouring columns keep in step, so each round of them takes as long as its widest column.
    double longest_chain(double together) const {
        double sum = 0;
        for (Index round = 0; real(round) * together < count(); ++round) {
            double const first = real(round) * together;
            sum += std::max(
                {mean_width(first), mean_width(first + std::floor(together / 2)), mean_width(first + together - 1)});
        }
        return sum;
    }

    double extent;
    double size;
    double lag;
    double halo;
};

} // namespace

Machine::Machine(DeviceProperties const& device, Index ranks_on_node, CpuRates const& rates)
    : cores(real(device.processors)), memory_bandwidth(rates.memory_bandwidth),
      private_bytes(real(device.private_cache_bytes)), cache_bandwidth(rates.private_bandwidth),
      far_seconds(std::max(1 / rates.shared_bandwidth - 1 / rates.private_bandwidth, 0.0)),
      operation_seconds(rates.operation_seconds) {
    // A virtual machine is told of the whole cache, although it shares that with cores that it cannot see.
    constexpr double most_for_a_core = 16 << 20;
    double const ranks = real(ranks_on_node);
    double const caches =
        std::min(std::ceil(ranks * cores / real(device.cores_per_shared_cache)), real(device.shared_caches));
    cache_bytes = std::min(real(device.shared_cache_bytes),
                           most_for_a_core * std::max(real(device.cores_per_shared_cache), 2.0)) *
                  caches / ranks;
    if (memory_bandwidth == 0)
        memory_bandwidth = std::min(15e9 * ranks * cores, 35e9 + 3e9 * ranks * cores) / ranks;
}

CpuModel::CpuModel(Plan const& of, Machine const& machine)
    : Model(of), machine_(machine), extents_(largest_rank(*plan.grid)),
      points_(real(product(largest_rank(*plan.grid)))), held_bytes_(held_bytes(plan, false)),
      dirty_bytes_(held_bytes(plan, true)) {
    for (auto const& planned : plan.stages) {
        auto const& stage = *planned.stage;
        if (stage.kind != StageState::Kind::stencil)
            continue;
        // A stage on a small region costs little.
        double const share =
            std::min(real(product(stage.box.extents())) / std::max(real(product(plan.grid->cells())), 1.0), 1.0);
        seconds_ +=
            share * real(operations_per_point(stage) + stage.reads) * machine.operation_seconds / stage.code.lanes;
        moved_bytes_ += share * real(bytes_per_point(stage));
        arrays_ += share * real(bytes_per_point(stage)) / (stage.in_float ? 4 : 8);
        stencils_ += 1;
    }
    constexpr int steps = 4;
    Vec<3> lag;
    Vec<3> growth;
    auto const block = plan_time_block(plan, {steps, 1, 1, 1});
    for (auto const& call : block.calls) {
        lag = max(lag, call.lag.above);
        for (int axis = 0; axis < 3 && call.fill != nullptr; ++axis)
            for (auto const& wall : call.fill->field->walls[axis])
                wall_bytes_ += wall.formula ? 8 / extents_[axis] / steps : 0;
    }
    for (auto const& need : block.needs)
        growth = max(growth, need.below + need.above);
    for (int axis = 0; axis < plan.grid->dimensions; ++axis) {
        lag_[axis] = real(lag[axis]) / steps;
        growth_[axis] = real(growth[axis]) / steps;
        read_halo_[axis] = real(2 * plan.halo[axis]);
    }
}

Prediction CpuModel::step_by_step() const {
    double const far = far_share(held_bytes_ * points_ / machine_.cores, machine_) * machine_.far_seconds;
    double const computing =
        (seconds_ + moved_bytes_ * (1 / machine_.cache_bandwidth + far)) * points_ / machine_.cores;
    double const missing = missing_share(held_bytes_ * points_, machine_);
    double const moving = missing * moved_bytes_ * points_ / machine_.memory_bandwidth;
    double const waiting = plan.grid->ranks ? stencils_ * machine_.message_seconds : 0;
    // Prefetches hide part of the traffic behind the arithmetic, but not all of it.
    return {{},
            std::pow(std::pow(computing, 1.3) + std::pow(moving, 1.3), 1 / 1.3) + waiting,
            waiting > std::max(computing, moving) ? "the latency of messages"
            : moving > computing                  ? "the bandwidth of memory"
                                                  : "arithmetic"};
}

Prediction CpuModel::fused(stencil::Tiles const& tiles) const {
    auto const& grid = *plan.grid;
    double const steps = tiles.steps;
    auto const given = size_of(tiles);
    int const column_axis = column_axis_of(grid, tiles);
    int const last = grid.dimensions - 1;
    // If each tile is a column, the next thread takes over what lies in the skew, from the cache.
    bool const in_slices = column_axis >= grid.dimensions;

    double points = 1;  // A step computes this many points on average.
    double stored = 1;  // This many points are stored, with the deep halo.
    double tile = 1;    // One call covers this many points.
    double handed = 1;  // One call hands this many points to the next, with their halo.
    double layers = 1;  // A call's sweep reads this many points at once.
    double kept = 1;    // The preceding call has touched this share of a call's points.
    double foreign = 0; // A neighbouring column has touched this share.
    double live = 1;    // A column keeps this many points in cache.
    double rereads = 1; // This factor allows for reading the halos between tiles again, from the cache.
    double reloads = 1; // This factor allows for loading the skewed sides of columns again, from memory.
    double columns = 1;
    double longest = 1; // The busiest core has this share of the work.
    for (int axis = 0; axis < lesser(grid.dimensions, 3); ++axis) {
        double const halo = is_deep(grid, tiles, axis) ? steps * growth_[axis] : 0;
        double const extent = extents_[axis] + std::max(halo - growth_[axis], 0.0) / 2;
        double const size = given[axis] > 0 ? std::min(real(given[axis]), extent) : extent;
        double const lag = given[axis] > 0 ? steps * lag_[axis] : 0;
        points *= extent;
        stored *= extents_[axis] + halo;
        tile *= size;
        handed *= size + read_halo_[axis];
        layers *= axis == last ? read_halo_[axis] + 2 : size;
        kept *= given[axis] > 0 ? size / (size + lag_[axis]) : 1;
        foreign += given[axis] > 0 && axis != column_axis ? lag_[axis] / (size + lag_[axis]) : 0;
        live *= size + read_halo_[axis] + (axis == column_axis ? lag : in_slices ? lag / machine_.cores : 0);
        rereads += axis > 0 && given[axis] > 0 ? read_halo_[axis] / size / 2 : 0;
        if (axis != column_axis && given[axis] > 0) {
            // Columns along x fill the cores first.
            Columns const along{extents_[axis], size, lag, halo};
            bool const outermost = in_slices || axis == column_axis - 1 || tiles.y == 0;
            double const together = outermost ? std::max(std::floor(machine_.cores / columns), 1.0) : along.count();
            longest *= along.longest_chain(together) / extent * std::ceil(outermost ? columns / machine_.cores : 1);
            columns *= along.count();
            // Neighbouring columns run together, and share some of these loads.
            reloads += in_slices ? 0 : lag / (size * std::min(machine_.cores, 2.0));
        }
    }
    double const used = std::min({machine_.cores, columns, in_slices ? std::ceil(steps * stencils_ / 2) : HUGE_VAL});

    double const pressure = live * held_bytes_ * used / (0.75 * machine_.cache_bytes);
    // A sweep whose layers do not fit the core's cache fetches each of them again and again.
    double const far = 1 - kept * (1 - 1 / steps) * (1 - far_share(handed * held_bytes_, machine_)) +
                       read_halo_[last] / 2 * far_share(layers * moved_bytes_ / stencils_, machine_);
    double const per_byte =
        rereads / machine_.cache_bandwidth + far * machine_.far_seconds + foreign * machine_.handover_seconds;
    double const per_point = seconds_ + moved_bytes_ * per_byte + stencils_ * machine_.call_seconds / tile +
                             (tiles.x > 0 ? arrays_ * machine_.cut_seconds / real(tiles.x) : 0);
    double const computing = per_point * points * std::max(longest, 1 / used) * (1 + 0.15 * std::min(pressure, 1.0));
    double const missing = missing_share(held_bytes_ * points_, machine_);
    double const bytes = missing * stored * (held_bytes_ + dirty_bytes_) * reloads / steps +
                         std::max(1 - 1 / pressure, 0.0) * points * moved_bytes_ * 1.5;
    // The rest of the traffic is hidden behind other cores' arithmetic.
    double const moving = 0.7 * bytes / machine_.memory_bandwidth;
    double const waiting = stencils_ * machine_.setup_seconds + (grid.ranks ? machine_.message_seconds / steps : 0);
    if (stored * (1 + steps * wall_bytes_ / held_bytes_) > 1.3 * points_ && stored * held_bytes_ > machine_.cache_bytes)
        return {tiles, HUGE_VAL, "the room for its halos"};
    return {tiles, computing + moving + waiting,
            moving > computing      ? "the bandwidth of memory"
            : used < machine_.cores ? "too few tiles for the cores"
                                    : "arithmetic"};
}

/// The number of columns is a multiple of the number of cores, so that all cores finish together.
std::vector<stencil::Tiles> CpuModel::shapes(int steps) const {
    int const dimensions = plan.grid->dimensions;
    auto const cuts = [&](int axis, Index least, Index grain, double multiple) {
        std::vector<Index> sizes{0};
        double const span =
            extents_[axis] +
            steps *
                std::max(lag_[axis], plan.grid->axes[axis].periodic || plan.grid->is_split(axis) ? growth_[axis] : 0) +
            1;
        for (double rounds = 1;; rounds = std::ceil(rounds * 1.4)) {
            Index const size = round_up(static_cast<Index>(std::ceil(span / (rounds * multiple))), grain);
            if (size < least)
                return sizes;
            sizes.push_back(size);
            if (rounds == 1) // With this size, the rest of the skew makes a thin column of its own.
                sizes.push_back(
                    round_up(static_cast<Index>(std::ceil((span + extents_[axis]) / (2 * multiple))), grain));
        }
    };
    std::vector<stencil::Tiles> all;
    for (Index const x : cuts(0, 128, tile_grain, dimensions == 3 ? 2 : machine_.cores)) {
        if (dimensions == 1)
            all.push_back({steps, x});
        for (Index const thickness : {2, 4, 8}) {
            if (dimensions == 2)
                all.push_back({steps, x, (x == 0 ? 4 : 2) * thickness});
            if (dimensions == 3)
                for (Index const y : cuts(1, 4, 1, x == 0 ? machine_.cores : std::ceil(machine_.cores / 2)))
                    all.push_back({steps, x, y, thickness});
        }
    }
    return all;
}

std::vector<Prediction> CpuModel::candidates(int limit) const {
    constexpr std::size_t few = 4;
    // Since a model is never exact, temporal blocking must promise less than this share of the time of single steps.
    constexpr double worthwhile = 0.9;
    std::vector<Prediction> all;
    for (int steps = limit; steps > 0; steps = steps * 3 / 4)
        for (auto const& tiles : shapes(steps))
            all.push_back(predict(tiles));
    std::ranges::sort(all, {}, &Prediction::seconds);

    // Each candidate must differ from all better candidates by a factor of two in its steps or in the width of its
    // columns. The thickness of a tile along the last axis matters less.
    bool const y_is_thickness = plan.grid->dimensions == 2;
    auto const alike = [&](stencil::Tiles const& a, stencil::Tiles const& b) {
        auto const near = [](Index p, Index q) { return p == q || (p < 2 * q && q < 2 * p); };
        return near(a.steps, b.steps) && near(a.x, b.x) && (y_is_thickness || near(a.y, b.y));
    };
    auto const plain = step_by_step();
    std::vector<Prediction> best;
    for (auto const& next : all)
        if (best.size() < few && next.seconds < 1.3 * plain.seconds &&
            std::ranges::none_of(
                best, [&](Prediction const& kept) { return alike(kept.tiles, next.tiles); }) &&
            fit_to_grid(plan, next.tiles) == next.tiles)
            best.push_back(next);
    best.insert(!best.empty() && best[0].seconds < worthwhile * plain.seconds ? best.end() : best.begin(), plain);
    return best;
}

} // namespace suri::detail
