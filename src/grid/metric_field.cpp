// Computes metrics from the coordinates of an axis. An operator's weights are exact for polynomials in the true
// coordinate, so it keeps its order on any smooth stretching.
#include <suri/grid/metric_field.hpp>
#include <suri/grid/polynomials.hpp>
#include <suri/grid/storage.hpp>

#include <cmath>

namespace suri::detail {
namespace {

/// Measures distances from one point of an axis.
struct Ruler {
    /// Returns the signed distance to the place that lies so many half cells further on.
    double to(Index half_cells) const { return geometry.place(entry + half_cells) - geometry.place(entry); }

    /// Returns the distances to `count` places that lie `stride` half cells apart.
    Abscissas to_each(int first, int count, int stride = 2) const {
        Abscissas all;
        for (int nth = 0; nth < count; ++nth)
            all.add(to(first + nth * stride));
        return all;
    }

    AxisGeometry const& geometry;
    Index entry;
};

double operator_weight(Metric const& metric, Ruler const& ruler) {
    auto const points = ruler.to_each(2 * metric.first_point(), metric.points());
    double const x = metric.moves() ? ruler.to(metric.on_faces ? 1 : -1) : 0;
    int const nth = metric.nth;
    switch (metric.kind) {
    case MetricKind::mean:
        return lagrange_weights(points, x, 0)[nth];
    case MetricKind::series_mean:
        return lagrange_weights(points, x, 0)[1 - nth];
    case MetricKind::second: // At second order, this is a difference of fluxes, so that it conserves.
        return metric.order == 2 ? 1 / (std::abs(points[nth]) * (ruler.to(1) - ruler.to(-1)))
                                 : lagrange_weights(points, x, 2)[nth];
    case MetricKind::upwind_centre:
    case MetricKind::upwind_bias: {
        double const backward = nth < metric.order ? lagrange_weights(points.part(0, metric.order), x, 1)[nth] : 0;
        double const forward = nth > 0 ? lagrange_weights(points.part(1, metric.order), x, 1)[nth - 1] : 0;
        return (metric.kind == MetricKind::upwind_centre ? forward + backward : forward - backward) / 2;
    }
    default:
        return lagrange_weights(points, x, 1)[nth];
    }
}

double weno_coefficient(Metric const& metric, Ruler const& ruler) {
    int const r = (metric.order + 1) / 2;
    int const downwind = metric.kind == MetricKind::weno_left ? 2 : -2;
    int const face = metric.on_faces ? 1 : -1;
    return weno_coefficients(ruler.to_each(face - r * downwind, 2 * r, downwind), r)[metric.nth];
}

double measure_at(AxisGeometry const& geometry, Index index, bool on_faces) {
    bool const is_on_wall = on_faces && geometry.period == 0 && (index == 0 || index == geometry.cells);
    return geometry.width(index, on_faces) / geometry.spacing / (is_on_wall ? 2 : 1);
}

std::string name_of(Metric const& metric) {
    return join({metric.kind == MetricKind::position ? "position along " : "metric along ", axis_name(metric.axis)});
}

} // namespace

double metric_at(GridState const& grid, Metric const& metric, Index index) {
    auto const& geometry = grid.geometry[metric.axis];
    index = geometry.wrapped(index);
    Ruler const ruler{geometry, 2 * index + (metric.on_faces ? 0 : 1)};
    switch (metric.kind) {
    case MetricKind::position:
        return geometry.coordinate(index, metric.on_faces);
    case MetricKind::width:
        return geometry.width(index, metric.on_faces);
    case MetricKind::inverse_width:
        return 1 / geometry.width(index, metric.on_faces);
    case MetricKind::measure:
        return measure_at(geometry, index, metric.on_faces);
    case MetricKind::to_edge:
        return std::abs(ruler.to(2 * metric.nth - 1));
    case MetricKind::weno_left:
    case MetricKind::weno_right:
        return weno_coefficient(metric, ruler);
    default:
        return operator_weight(metric, ruler);
    }
}

FieldPart make_metric_field(Shared<GridState> const& grid, Metric const& metric, bool in_float) {
    auto const type = in_float && metric.kind != MetricKind::position ? ElementType::float32 : ElementType::float64;
    auto const field =
        field_without_storage(grid, name_of(metric), profile_along(metric.axis, metric.on_faces), type, {});
    field->metric = metric.key();
    lay_out(*field);
    return {field, field->all_points()};
}

void tabulate_metric(FieldState const& field) {
    auto const metric = Metric::of(field.metric);
    auto const box = field.stored();
    with_element(field.type, [&]<class T>(T) {
        std::vector<T> values;
        for (Index index = box.lo[metric.axis]; index < box.hi[metric.axis]; ++index)
            values.push_back(static_cast<T>(metric_at(*field.grid, metric, index)));
        if (!box.empty())
            copy_now(field, field.bytes(box), {reinterpret_cast<std::byte*>(values.data()), box.extents()});
    });
}

} // namespace suri::detail
