// Lays out the levels of a hierarchy on the ranks, and runs the cycle.
//
// A rank also smooths its halo, on a box that shrinks with each colour. So two sweeps need only one exchange, and a CPU
// can run them, together with the residual, in one pass over memory.
#include "multigrid.hpp"

#include <cmath>

namespace suri::detail::solver {
namespace {

/// Returns the parts that a level should be cut into: its present ones, or fewer if they are too small or too thin.
Vec<3> parts_for(Mesh const& mesh, bool& must_move) {
    constexpr Index fewest_cells = 2048;
    constexpr Index thinnest = 4;
    auto const& partition = mesh.grid->partition;
    auto parts = partition.parts;
    for (int axis = 0; axis < 3; ++axis) {
        for (Index part = 0; part < parts[axis] && parts[axis] > 1; ++part)
            must_move |= partition.start(axis, part + 1) - partition.start(axis, part) < thinnest / 2;
        parts[axis] = greater(lesser(parts[axis], mesh.cells()[axis] / thinnest), 1);
    }
    // Gathering costs messages of its own, so it goes far enough to serve several levels.
    if (product(mesh.cells()) < fewest_cells * product(parts))
        while (product(parts) > 1 && product(mesh.cells()) < 8 * fewest_cells * product(parts))
            parts = ceil_div(parts, Vec<3>::all(2));
    must_move |= parts != partition.parts;
    return parts;
}

} // namespace

Multigrid::Multigrid(Shared<Mesh> const& mesh, Shared<MatrixStore> const& finest, LevelCells const& cells,
                     Executor* for_tables) {
    levels_.push_back({mesh, finest});
    settle(levels_.back(), cells, for_tables);
    for (auto const& joinings : plan_levels(cells)) {
        auto const nested = coarser_mesh(levels_.back(), joinings);
        LevelCells const coarse{joinings[0].coarse, joinings[1].coarse, joinings[2].coarse};
        auto& level = levels_.emplace_back();
        level.outer = nested;
        level.outer_store = Shared<MatrixStore>(std::in_place, nested, coarse, for_tables, false);
        level.outer_z = nested->make_part("a correction of solve");
        level.outer_b = nested->make_part("a residual of solve");
        settle(level, coarse, for_tables);
    }
}

void Multigrid::settle(Level& level, LevelCells const& cells, Executor* for_tables) const {
    level.mesh = level.outer;
    level.store = level.outer_store;
    bool must_move = false;
    if (auto const parts = parts_for(*level.outer, must_move); must_move) {
        level.mesh = level.outer->split_into(parts);
        if (for_tables == nullptr)
            level.store = Shared<MatrixStore>(std::in_place, level.mesh, cells, nullptr, false);
        level.z = level.mesh->make_part("a correction of solve");
        level.b = level.mesh->make_part("a residual of solve");
        level.gather = Redistribution(*level.mesh, *level.outer);
        level.scatter = Redistribution(*level.outer, *level.mesh);
    }
    auto const& mesh = *level.mesh;

    // Two colours cannot alternate all the way round a periodic axis of odd length.
    auto const has_odd_period = [&](int axis) { return mesh.periodic()[axis] != 0 && mesh.cells()[axis] % 2 == 1; };
    level.colour_count = has_odd_period(0) || has_odd_period(1) || has_odd_period(2) ? 3 : 2;
    level.colours = AxisTables(*mesh.grid, [&](int axis, Index i) {
        i = mesh.inside(axis, i);
        return has_odd_period(axis) && i + 1 == mesh.cells()[axis] ? 2 : i % 2;
    });

    // A correction that is constant in each coarse cell needs more smoothing on the coarser levels, where it is cheap.
    double const reduction =
        static_cast<double>(product(levels_[0].outer->cells())) / static_cast<double>(product(mesh.cells()));
    level.sweeps = static_cast<int>(lesser(2.15 * std::pow(reduction, 0.15), 6.0));

    // On a small periodic mesh, a deep halo would be much more work than the exchanges that it saves.
    bool const is_small = product(mesh.grid->partition.parts) == 1 &&
                          2 * product(mesh.grown(deep_halo / 2).extents()) > 3 * product(mesh.cells());
    level.depth = is_small ? 2 : deep_halo;
}

// A coarse cell belongs to the rank that has its last member.
Shared<Mesh> Multigrid::coarser_mesh(Level& level, std::array<Joining, 3> const& joinings) {
    auto const& mesh = *level.mesh;
    Vec<3> cells;
    Box<3> own;
    for (int axis = 0; auto const& joining : joinings) {
        cells[axis] = joining.coarse.count();
        own.lo[axis] = joining.parent_of(mesh.own().lo[axis]);
        own.hi[axis] = joining.parent_of(mesh.own().hi[axis]);
        // A periodic axis ends when it has one cell left, and that cell then stands for all of its images.
        bool const ends = cells[axis] == 1;
        level.first[axis] = Table<Index>(*mesh.grid, cells[axis], [&](Index i) { return joining.first_of(i); });
        level.parent[axis] =
            Table<Index>(*mesh.grid, mesh.cells()[axis], [&](Index i) { return ends ? 0 : joining.parent_of(i); });
        level.aggregates.first[axis] = level.first[axis].data();
        level.aggregates.parent[axis] = level.parent[axis].data();
        ++axis;
    }
    level.fractions =
        AxisTables(*mesh.grid, [&](int axis, Index i) { return joinings[static_cast<std::size_t>(axis)].fraction(i); });
    return mesh.with_cells(cells, own);
}

void Multigrid::update() {
    Level const* above = nullptr;
    for (auto& level : levels_) {
        if (above != nullptr) {
            level.outer_store->build(
                Coarsen{{}, level.outer_store->matrix, above->store->matrix, above->aggregates, above->fractions});
            if (level.store == level.outer_store)
                level.store->finish();
        }
        if (level.store != level.outer_store)
            level.store->take_from(*level.outer_store, level.gather);
        above = &level;
    }
}

void Multigrid::apply(Part const& z, Part const& b, Reading reading) {
    levels_[0].outer_z = z;
    levels_[0].outer_b = b;
    cycle(0, reading);
}

void Multigrid::cycle(std::size_t number, Reading reading) {
    constexpr double over_relaxation = 1.1;
    auto& level = levels_[number];
    auto& mesh = *level.mesh;
    bool const is_gathered = level.mesh != level.outer;
    bool const is_coarsest = number + 1 == levels_.size();
    auto const& z = is_gathered ? level.z : level.outer_z;
    auto const& b = is_gathered ? level.b : level.outer_b;
    if (is_gathered)
        level.gather(b, level.outer_b);
    mesh.exchange({b}, level.depth);

    Weights const colours = level.colours;
    Relax relax{{},
                z.array(),
                level.store->matrix,
                reading,
                b.array(),
                {{colours.along[0], colours.along[1], colours.along[2]}, level.colour_count},
                0,
                reading == Reading::symmetric && !is_coarsest ? over_relaxation : 1,
                true};
    int const passes = level.colour_count * (is_coarsest ? 1 : level.sweeps);
    Index valid = 0; // This many layers of the halo of z are up to date.
    auto const provide = [&](Index needed, Index useful) {
        if (valid < needed)
            mesh.exchange({z}, valid = lesser(useful, level.depth));
    };
    auto const smooth = [&](int colour, Index needed_later) {
        relax.colour = colour;
        if (relax.starts_from_zero)
            valid = level.depth + 1;
        provide(1, needed_later + 1);
        mesh.add(relax, valid = lesser(valid - 1, needed_later));
        relax.starts_from_zero = false;
    };
    for (int pass = 0; pass < passes; ++pass)
        smooth(pass % level.colour_count, passes - 1 - pass + 2);

    if (!is_coarsest) {
        auto& next = levels_[number + 1];
        provide(2, 2);
        mesh.executor.add(
            &mesh,
            Restrict{
                {}, next.outer_b.array(), level.aggregates, relax.matrix, reading, relax.z, relax.b, next.outer->own()},
            mesh.executor.is_gpu() ? next.outer->own() : mesh.own());
        cycle(number + 1, reading);
        Index const depth = lesser(Index{passes}, lesser(level.depth, deep_halo - 1));
        next.outer->exchange({next.outer_z}, depth + 1);
        provide(depth, depth);
        mesh.add(Prolong{{}, relax.z, relax.matrix, level.aggregates, next.outer_z.array()}, valid = depth);
        for (int pass = passes - 1; pass >= 0; --pass)
            smooth(pass % level.colour_count, pass);
    }
    if (is_gathered)
        level.scatter(level.outer_z, z);
}

std::string Multigrid::describe() const {
    std::string text = "  levels:";
    for (auto const& level : levels_) {
        auto const& grid = *level.mesh->grid;
        text += join({" ", AnyVec{with_rank<4>(grid.cells()), levels_[0].mesh->grid->dimensions}});
        if (Index const ranks = product(grid.partition.parts); level.mesh != level.outer)
            text += join({" gathered on ", ranks, ranks == 1 ? " rank" : " ranks"});
        text += &level == &levels_.back() ? "\n" : ",";
    }
    return text;
}

} // namespace suri::detail::solver
