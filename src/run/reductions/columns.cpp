// Runs reductions along axes, and cumulative sums. Where ranks cut a column, each hands its totals on to the next.

#include <suri/grid/metric_field.hpp>
#include <suri/grid/storage.hpp>
#include <suri/memory/copy.hpp>
#include <suri/run/columns.hpp>
#include <suri/run/cpu/threads.hpp>
#include <suri/schedule/tiling.hpp>

#include <algorithm>

namespace suri::detail {
namespace {

ColumnOperation const& operation_of(StageState const& stage) {
    return *stage.attachments.get<ColumnOperation>();
}

/// Lists the axes that the stage goes along, with the slowest first, since a CPU takes those a row at a time.
std::vector<int> axes_of(StageState const& stage) {
    std::vector<int> axes;
    for (int axis = stage.grid->dimensions - 1; axis >= 0; --axis)
        if (axis == operation_of(stage).cumulative_axis ||
            (spans(stage.arguments[1].field->location, axis) && !spans(stage.arguments[0].field->location, axis)))
            axes.push_back(axis);
    return axes;
}

Box<3> with_range(Box<3> box, int axis, Box<3> const& other) {
    box.lo[axis] = other.lo[axis];
    box.hi[axis] = other.hi[axis];
    return box;
}

Box<3> flattened(Box<3> const& box, int axis) {
    return with_range(box, axis, {{}, Vec<3>::all(1)});
}

/// Does what `ColumnScan::scan` does, for the neighbouring columns of a row at once.
template <class T>
void scan_row(ColumnScan const& scan, Vec<3> at, Index width) {
    double* const totals = scan.totals + dot(at, scan.total_pitches);
    for (Index x = 0; x < width; ++x)
        totals[x] = scan.first_total(dot(at, scan.total_pitches) + x);
    for (Index nth = 0; nth < scan.length(); ++nth) {
        Index const i = at[scan.axis] = scan.index(nth);
        auto const store = [&] {
            if (i >= scan.to.lo && i < scan.to.hi)
                for (Index x = 0, first = dot(at, scan.to.pitches); x < width; ++x)
                    scan.store(first + x, totals[x]);
        };
        if (scan.excludes_own)
            store();
        if (i >= scan.from.lo && i < scan.from.hi) {
            T const* const values = static_cast<T const*>(scan.from.data) + dot(at, scan.from.pitches);
            for (Index x = 0; x < width; ++x)
                totals[x] = scan.joined(totals[x], static_cast<double>(values[x]), i);
        }
        if (!scan.excludes_own)
            store();
    }
}

void scan_on_cpu(ColumnScan const scan, Box<3> const& columns) {
    for (Index z = columns.lo[2]; z < columns.hi[2]; ++z)
        for (Index y = columns.lo[1]; y < columns.hi[1]; ++y)
            if (scan.axis == 0)
                scan.scan({0, y, z});
            else
                with_element(scan.from.type,
                             [&]<class T>(T) { scan_row<T>(scan, {columns.lo[0], y, z}, columns.extents()[0]); });
}

void scan_on_threads(Kernels const& kernels, GridState const& grid, ColumnScan const& scan, Box<3> const& columns) {
    constexpr Index least_points = 32768;
    int const axis = slowest_axis(columns.extents());
    Index const layers = columns.extents()[axis];
    Index const threads = std::clamp(product(columns.extents()) * scan.length() / least_points, Index{1},
                                     lesser(layers, grid.queue->heap().properties.processors));
    on_threads(kernels, grid, threads, [&](Index thread) {
        auto share = columns;
        share.lo[axis] = columns.lo[axis] + layers * thread / threads;
        share.hi[axis] = columns.lo[axis] + layers * (thread + 1) / threads;
        scan_on_cpu(scan, share);
    });
}

class ColumnAction final : public Action {
public:
    void run(StageState const& stage) override {
        auto const& operation = operation_of(stage);
        auto const& to = *stage.arguments[0].field;
        auto const& from = *stage.arguments[1].field;
        auto const written = stage.arguments[0].region;
        auto const read = stage.arguments[1].region;
        if (written.empty())
            return;
        bool const is_shared = stage.grid->ranks && spans_all(from.location);
        bool const is_cumulative = operation.cumulative_axis >= 0;
        auto const own = is_shared ? stage.grid->own_points() : Box<3>{{}, stage.grid->cells() + 1};
        auto const axes = axes_of(stage);

        ColumnScan scan{.box = read, .axis = 0, .descends = operation.descends, .kind = operation.kind};
        scan.from = {from.data(), from.type, spread_pitches(from.layout, from.location)};
        for (int axis = 0; axis < 3; ++axis)
            if (std::ranges::count(axes, axis) == 0)
                scan.box = with_range(scan.box, axis, intersection(read, own));
            else
                scan.box = with_range(scan.box, axis, own);
        bool has_totals = !own.empty();
        for (std::size_t pass = 0; pass < axes.size() && has_totals; ++pass) {
            int const axis = scan.axis = axes[pass];
            // An earlier pass needs only those columns that the later ones read.
            auto columns = flattened(scan.box, axis);
            for (std::size_t later = pass + 1; later < axes.size(); ++later)
                columns = with_range(columns, axes[later], intersection(read, own));
            scan.from.lo = read.lo[axis];
            scan.from.hi = read.hi[axis];
            scan.weights =
                operation.is_mean ? reinterpret_cast<double const*>(stage.arguments[2 + pass].field->data()) : nullptr;
            if (is_cumulative || (!is_shared && pass + 1 == axes.size()))
                aim(scan, stage, written);
            run_pass(stage, scan, columns, totals_[pass], is_shared);
            has_totals = !is_shared || stage.grid->own_cells.hi[axis] == stage.grid->axes[axis].cells;
            scan.from = {scan.totals, ElementType::float64, scan.total_pitches};
            scan.box = flattened(scan.box, axis);
        }
        if (is_shared && !is_cumulative)
            share_results(stage, has_totals ? scan.box : Box<3>{}, totals_[axes.size() - 1], to);
    }

private:
    /// Makes the scan write the stage's result.
    static void aim(ColumnScan& scan, StageState const& stage, Box<3> const& written) {
        auto const& to = *stage.arguments[0].field;
        int const axis = scan.axis;
        bool const is_cumulative = spans(to.location, axis);
        scan.to = {to.data(), to.type, spread_pitches(to.layout, to.location),
                   is_cumulative ? written.lo[axis] : scan.box.hi[axis] - 1,
                   is_cumulative ? written.hi[axis] : scan.box.hi[axis]};
        // A face lies below the cell that has its index.
        bool const from_faces = staggered(stage.arguments[1].field->location, axis);
        scan.excludes_own = is_cumulative && staggered(to.location, axis) != from_faces && from_faces == scan.descends;
        scan.divisor = total_measure(stage);
    }

    /// Returns the rank that has the cell at this index of this rank's columns, or -1 beyond the ends.
    static int rank_at(GridState const& grid, int axis, Index cell) {
        if (cell < 0 || cell >= grid.axes[axis].cells)
            return -1;
        auto place = grid.place;
        place[axis] = grid.partition.part_of(axis, cell);
        return grid.partition.rank_at(place);
    }

    static void run_pass(StageState const& stage, ColumnScan& scan, Box<3> const& columns, Shared<Allocation>& totals,
                         bool is_shared) {
        auto const& grid = *stage.grid;
        auto const& operation = operation_of(stage);
        auto const extents = columns.extents();
        Index const bytes = product(extents) * 8;
        if (!totals)
            totals = allocate_zeroed(grid, greater(bytes, 8), "the totals of stage", stage.name);
        scan.total_pitches = {1, extents[0], extents[0] * extents[1]};
        scan.total_pitches[scan.axis] = 0;
        scan.totals = static_cast<double*>(totals->data()) - dot(columns.lo, scan.total_pitches);
        if (columns.empty())
            return;
        int const below = is_shared ? rank_at(grid, scan.axis, grid.own_cells.lo[scan.axis] - 1) : -1;
        int const above = is_shared ? rank_at(grid, scan.axis, grid.own_cells.hi[scan.axis]) : -1;
        std::vector<std::byte> message(below >= 0 || above >= 0 ? static_cast<std::size_t>(bytes) : 0);
        int const earlier = scan.descends ? above : below;
        scan.continues = earlier >= 0;
        if (scan.continues) {
            grid.ranks->receive(message.data(), bytes, earlier);
            grid.ranks->wait();
            copy_now(grid, totals->data(), message.data(), bytes);
        }
        if (grid.is_gpu())
            operation.launch(grid, scan, columns);
        else
            scan_on_threads(operation.kernels, grid, scan, columns);
        if (int const later = scan.descends ? below : above; later >= 0) {
            copy_now(grid, message.data(), totals->data(), bytes);
            grid.ranks->send(message.data(), bytes, later);
            grid.ranks->wait();
        }
    }

    /// Gives every rank all results. This rank has the totals of the columns in `own`.
    static void share_results(StageState const& stage, Box<3> const& own, Shared<Allocation> const& totals,
                              FieldState const& to) {
        auto const written = stage.arguments[0].region;
        std::vector<std::uint64_t> words(static_cast<std::size_t>(product(written.extents())));
        if (!own.empty())
            stage.grid->queue->copy(plan_copy(part_in(reinterpret_cast<std::byte*>(words.data()), written, own, 8),
                                              View(static_cast<std::byte*>(totals->data()), own.extents()), 8));
        stage.grid->queue->wait();
        stage.grid->ranks->combine(words.data(), std::ssize(words), Transport::Merge::max);
        with_element(to.type, [&, divisor = total_measure(stage)]<class T>(T) {
            std::vector<T> results(words.size());
            std::ranges::transform(words, results.begin(), [&](std::uint64_t word) {
                return static_cast<T>(bit_cast<double>(word) / divisor);
            });
            store_held(to, written, reinterpret_cast<std::byte*>(results.data()));
        });
    }

    Shared<Allocation> totals_[2];
};

std::string name_of(ColumnOperation const& operation) {
    constexpr char const* names[] = {"", "sum_into", "min_into", "max_into"};
    return operation.cumulative_axis >= 0 ? "cumulative_sum"
           : operation.is_mean            ? "mean_into"
                                          : names[static_cast<int>(operation.kind)];
}

} // namespace

double total_measure(StageState const& stage) {
    double total = 1;
    for (std::size_t slot = 2; slot < stage.arguments.size(); ++slot) {
        auto const metric = Metric::of(stage.arguments[slot].field->metric);
        double sum = 0;
        for (Index i = stage.arguments[1].region.lo[metric.axis]; i < stage.arguments[1].region.hi[metric.axis]; ++i)
            sum += metric_at(*stage.grid, metric, i);
        total *= sum;
    }
    return total;
}

Shared<StageState> make_column_stage(ColumnOperation const& operation, FieldPart const& to, FieldPart const& from) {
    // Across the columns, the stage covers what both regions have.
    auto written = intersection(to.region, to->owned());
    auto read = from.region;
    for (int axis = 0; axis < 3; ++axis) {
        if (axis != operation.cumulative_axis && spans(to->location, axis)) {
            written = with_range(written, axis, intersection(written, read));
            read = with_range(read, axis, written);
        }
    }
    StageBuilder builder(StageState::Kind::opaque, join({name_of(operation), " ", to->name}));
    builder.add(FieldPart{to, written}).written = true;
    builder.add(FieldPart{from, read}).offsets.hi = Vec<3>::all(1);
    for (int axis = from->grid->dimensions - 1; axis >= 0 && operation.is_mean; --axis)
        if (spans(from->location, axis) && !spans(to->location, axis))
            builder.add(make_metric_field(from->grid, {MetricKind::measure, axis, staggered(from->location, axis)}));
    auto const stage = builder.finish(Shared<ColumnAction>(std::in_place));
    stage->attachments.set(Shared<ColumnOperation>(std::in_place, operation));
    stage->details = join({" along ", operation.cumulative_axis, operation.descends ? " downwards" : ""});
    return stage;
}

} // namespace suri::detail
