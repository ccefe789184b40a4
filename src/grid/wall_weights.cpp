// Fits polynomials to a wall's condition and to the points next to it, which gives the weights of the ghosts.
#include <suri/grid/polynomials.hpp>
#include <suri/grid/storage.hpp>

#include <cmath>

namespace suri::detail {
namespace {

int points_to_fit(Condition const& wall) {
    switch (wall.kind) {
    case Wall::Kind::dirichlet:
        // With five points, the wall's error does not blur the fourth order. More than six would give a second
        // derivative complex eigenvalues, so the higher orders take no more than they need.
        return wall.order == 2 ? 0 : wall.order / 2 + 3;
    case Wall::Kind::neumann:
        return wall.order == 2 ? 0 : wall.order;
    case Wall::Kind::robin:
    case Wall::Kind::extrapolate:
        return wall.order;
    default:
        return 0;
    }
}

/// Computes the rows of one wall.
class WallFit {
public:
    WallFit(FieldState const& field, int axis, int side)
        : field_(field), axis_(axis), side_(side), wall_(field.walls[axis][side]),
          outermost_(side == 0 ? field.owned().lo[axis] : field.owned().hi[axis] - 1) {}

    void write_row(int depth, double* row) const {
        double const ghost = distance(-1 - depth);
        if (wall_.points == 0) {
            // A mirror needs only the way from the anchor to the ghost.
            row[0] = ghost == 0 ? -distance(0) : 2 * ghost;
            return;
        }
        Abscissas points;
        for (int nth = 0; nth < wall_.points; ++nth)
            points.add(distance(nth));
        auto const through_points = lagrange_weights(points, ghost, 0);
        auto const on_wall = lagrange_weights(points, 0, 0);
        auto const slope = lagrange_weights(points, 0, 1);
        row[0] = wall_.kind == Wall::Kind::extrapolate ? 0 : correction(points, ghost);
        for (int nth = 0; nth < points.count; ++nth)
            row[1 + nth] = through_points[nth] - row[0] * (of_value() * on_wall[nth] + of_slope() * slope[nth]);
    }

private:
    double of_value() const { return wall_.kind == Wall::Kind::dirichlet ? 1 : wall_.of_value; }
    double of_slope() const { return wall_.kind == Wall::Kind::neumann ? 1 : wall_.of_slope; }

    /// Returns the signed distance from the wall to the point that lies `nth` points inside the outermost owned one.
    double distance(int nth) const {
        auto const& geometry = field_.grid->geometry[axis_];
        Index const index = side_ == 0 ? outermost_ + nth : outermost_ - nth;
        bool const on_faces = staggered(field_.location, axis_);
        Index const wall = side_ * geometry.cells;
        return geometry.places != nullptr ? geometry.coordinate(index, on_faces) - geometry.coordinate(wall, true)
                                          : cells_from_origin(index - wall, on_faces) * geometry.spacing;
    }

    /// Evaluates the polynomial that is zero at the points, and that meets the condition with the value 1.
    double correction(Abscissas const& points, double x) const {
        double relative = 1;
        double slope = 0;
        for (int nth = 0; nth < points.count; ++nth) {
            relative *= 1 - x / points[nth];
            slope -= 1 / points[nth];
        }
        double const on_wall = of_value() + of_slope() * slope;
        if (std::abs(on_wall) <= 1e-6 * std::abs(of_value()))
            fail({"make_field: the Robin condition of \"", field_.name, "\" cannot be met on the ",
                  side_ == 0 ? "low " : "high ", axis_name(axis_),
                  " wall with cells of this width; its derivative is along the positive axis, so check its signs"});
        return relative / on_wall;
    }

    FieldState const& field_;
    int axis_;
    int side_;
    Condition const& wall_;
    Index outermost_;
};

} // namespace

void provide_wall_weights(FieldState& field, int axis) {
    auto const& grid = *field.grid;
    bool needs_weights = false;
    for (auto& wall : field.walls[axis]) {
        wall.points = static_cast<std::uint8_t>(points_to_fit(wall));
        needs_weights |= wall.points > 0 || (wall.kind == Wall::Kind::neumann && grid.is_stretched(axis));
        if (wall.points > 0 && field.type != ElementType::float64 && field.type != ElementType::float32)
            fail({"make_field: \"", field.name, "\" holds integers, so its walls cannot fit a polynomial; use even, ",
                  "outside, or dirichlet or neumann with no order"});
        if (Index const owned = field.owned().extents()[axis]; wall.points > owned)
            fail({"make_field: a condition on the ", axis_name(axis), " walls of \"", field.name, "\" needs ",
                  int{wall.points}, " points between them, but there are ", owned,
                  "; use more cells, or a lower order"});
    }
    if (!needs_weights)
        return;
    WallWeights weights{std::vector<double>(std::size_t{2} * WallWeights::depth * WallWeights::row_size)};
    double* row = weights.rows.data();
    for (int depth = 0; depth < WallWeights::depth; ++depth)
        for (int side = 0; side < 2; ++side, row += WallWeights::row_size)
            WallFit(field, axis, side).write_row(depth, row);
    if (grid.is_gpu())
        weights.on_device = copy_to_device(grid, weights.rows, "the walls of field", field.name);
    field.wall_weights[axis] = Shared<WallWeights>(std::in_place, weights);
}

} // namespace suri::detail
