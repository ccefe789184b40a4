#include "placement.hpp"

#include <algorithm>
#include <cfloat>
#include <cmath>

namespace suri::detail::input {
namespace {

/// Returns whether the field's points lie at the longitudes from node `first` on, to within a cell and a half.
bool lies_at_longitudes(AxisPair const& pair, std::vector<Node> const& nodes, std::size_t first) {
    Index point = pair.field.region.lo[pair.axis];
    for (std::size_t i = 0; i < nodes.size(); ++i, ++point)
        if (std::abs(std::remainder(nodes[(first + i) % nodes.size()].position - pair.position(point), full_circle)) >
            1.5 * pair.width(point))
            return false;
    return true;
}

/// Warns if the grid is in degrees but begins at another longitude than the file, since the values would be rotated.
void warn_if_turned(AxisPair const& pair, std::vector<Node> const& nodes, Warnings& warnings) {
    double const start = pair.position(pair.field.region.lo[pair.axis]);
    auto const nearest = std::ranges::min_element(
        nodes, {}, [&](Node const& node) { return std::abs(std::remainder(node.position - start, full_circle)); });
    if (!lies_at_longitudes(pair, nodes, 0) &&
        lies_at_longitudes(pair, nodes, static_cast<std::size_t>(nearest - nodes.begin())))
        warnings.push_back(join({"the longitudes of ", pair.variable.description(), " begin at ", nodes[0].position,
                                 " and the points of \"", pair.field->name, "\" at ", start, ", but the values are ",
                                 "taken in order; set .interpolate to put them at their longitudes"}));
}

/// Longitudes that cross the seam keep their order. If they go all round the globe with no repeated column, sorting
/// leaves no jump either. They are then sorted, unless the grid begins where the file does.
std::vector<Node> ordered_nodes(AxisPair const& pair, Trend trend, bool is_longitude, Warnings& warnings) {
    auto nodes = nodes_of(*pair.meaning.coordinate, pair.dimension.size);
    // Two longitudes may either fall or cross the seam. The shorter way round the globe decides.
    if (trend == Trend::falling && (nodes.size() > 2 || nodes[0].position - nodes[1].position <= full_circle / 2))
        return {nodes.rbegin(), nodes.rend()};
    if (trend == Trend::rising)
        return nodes;
    auto sorted = nodes;
    sort_nodes(sorted);
    if (is_longitude && unwrap_longitudes(nodes) &&
        (!closes_circle(nodes) || nodes.back().position - nodes.front().position > full_circle - 1e-4 ||
         lies_at_longitudes(pair, nodes, 0)))
        return nodes;
    warnings.push_back(join({"the coordinates ", excerpt(pair.meaning.coordinate->path), " are not in order, so ",
                             pair.variable.description(), " is sorted by them"}));
    return sorted;
}

/// If a region lies on both sides of the seam, its sorted longitudes have a wide gap in the middle. This moves the gap
/// to their ends.
void open_at_widest_gap(std::vector<Node>& nodes) {
    if (nodes.size() < 2 || nodes.back().position - nodes.front().position >= full_circle)
        return;
    auto turned = nodes;
    std::size_t after = 1;
    for (std::size_t i = 2; i < nodes.size(); ++i)
        if (nodes[i].position - nodes[i - 1].position > nodes[after].position - nodes[after - 1].position)
            after = i;
    for (std::size_t i = after; i < nodes.size(); ++i)
        turned[i].position -= full_circle;
    sort_nodes(turned);
    if (closes_circle(nodes) && !closes_circle(turned))
        nodes = turned;
}

bool points_down(AxisPair const& pair) {
    return lower_text(*pair.meaning.coordinate, "positive") == "down";
}

/// A grid that goes round the globe several times is not in degrees.
bool wraps_round(AxisPair const& pair, CoordinateSummary const& coordinates) {
    auto const& axis = pair.field->grid->axes[pair.axis];
    return pair.meaning.is_longitude && coordinates.could_be_longitudes() &&
           greater(-axis.origin, axis.origin + axis.length) <= 3 * full_circle;
}

/// Returns a text such as `has coordinates "x" from 1 to 2 in "km"`.
std::string range_text(AxisPair const& pair, double least, double most) {
    auto const& coordinate = *pair.meaning.coordinate;
    auto const units = coordinate.attribute("units").text;
    return join({"has coordinates ", excerpt(coordinate.path), " from ", exactly(least), " to ", exactly(most),
                 units.empty() ? "" : " in " + excerpt(units)});
}

/// Having no point within the file's coordinates is almost certainly a mistake, so this warns even if `outside` allows
/// it.
void report_no_overlap(AxisPair const& pair, double least, double most, io::Outside outside, Warnings& warnings) {
    auto const& region = pair.field.region;
    auto const text =
        join({range_text(pair, least, most), ", but no point of \"", pair.field->name, "\" lies there: its ",
              axis_name(pair.axis), " runs from ", exactly(pair.position(region.lo[pair.axis])), " to ",
              exactly(pair.position(region.hi[pair.axis] - 1)),
              "; the grid must be in the file's units, since nothing is converted or projected"});
    if (outside == io::Outside::refuse)
        pair.variable.refuse({text});
    warnings.push_back(join({pair.variable.description(), " ", text}));
}

class Interpolation {
public:
    Interpolation(AxisPair const& pair, io::Outside outside, Warnings& warnings) : pair_(pair), outside_(outside) {
        auto const& coordinate = pair.meaning.coordinate;
        if (!coordinate)
            pair.variable.refuse({"has no coordinates along ", axis_name(pair.axis),
                                  " to interpolate from; it needs a ",
                                  "NetCDF coordinate variable or an HDF5 dimension scale for each dimension"});
        precision_ = coordinate->type.is_real() && coordinate->type.bytes <= 4 ? FLT_EPSILON : 4 * DBL_EPSILON;
        nodes_ = nodes_of(*coordinate, pair.dimension.size);
        auto const coordinates = summarise(*coordinate, pair.dimension.size);
        is_longitude_ = wraps_round(pair, coordinates);
        if (points_down(pair) && grid_has_heights(coordinates))
            for (auto& node : nodes_)
                node.position = 0 - node.position;
        put_in_order();
        check_range(warnings);
    }

    Bracket operator()(Index point) const {
        double const position = in_files_range(pair_.position(point));
        auto const above =
            std::ranges::upper_bound(nodes_.begin() + 1, nodes_.end() - 1, position, {}, &Node::position);
        Node const& low = above[-1];
        Node const& high = *above;
        double const gap = high.position - low.position;
        // A point that lies on a node to within rounding takes nothing from the next node, whose value may be missing.
        double const rounding =
            std::clamp(precision_ * greater(std::abs(low.position), std::abs(high.position)), 1e-9 * gap, 1e-2 * gap);
        if (position > low.position + rounding && position < high.position - rounding)
            return {low.index, high.index, (position - low.position) / gap};
        Index const nearest = position < low.position + gap / 2 ? low.index : high.index;
        return {nearest, nearest, outside_ == io::Outside::nan && is_outside(position) ? NAN : 0};
    }

private:
    /// Returns whether the grid's axis overlaps the depths more if they are negated. A gap counts as a negative
    /// overlap.
    bool grid_has_heights(CoordinateSummary const& depths) const {
        auto const& axis = pair_.field->grid->axes[pair_.axis];
        auto const overlap = [&](double least, double most) {
            return lesser(most, axis.origin + axis.length) - greater(least, axis.origin);
        };
        double const as_depths = overlap(depths.least, depths.most);
        double const as_heights = overlap(-depths.most, -depths.least);
        if (as_depths > 0 && as_heights > 0 && as_depths < 2 * as_heights && as_heights < 2 * as_depths)
            pair_.variable.refuse({range_text(pair_, depths.least, depths.most), " that are positive down, but the ",
                                   "grid's ", axis_name(pair_.axis), " from ", exactly(axis.origin), " to ",
                                   exactly(axis.origin + axis.length), " could be depth or height; save the ",
                                   "coordinates with the grid's sign, and without the attribute positive"});
        return as_heights > as_depths;
    }

    void put_in_order() {
        bool const is_monotonic = std::ranges::is_sorted(nodes_, {}, &Node::position) ||
                                  std::ranges::is_sorted(nodes_, std::greater{}, &Node::position);
        if (is_monotonic || !is_longitude_ || !unwrap_longitudes(nodes_))
            sort_nodes(nodes_);
        if (auto const twin = std::ranges::adjacent_find(nodes_, {}, &Node::position); twin != nodes_.end())
            pair_.meaning.coordinate->refuse({"has the coordinate ", twin->position, " twice, so there is no one ",
                                              "value to interpolate there; remove one, or save more digits"});
        if (!is_longitude_)
            return;
        open_at_widest_gap(nodes_);
        if (Node const again{nodes_[0].position + full_circle, nodes_[0].index};
            closes_circle(nodes_) && again.position > nodes_.back().position)
            nodes_.push_back(again);
    }

    /// Shifts a longitude outside the file's range by whole circles, to where it is nearest to that range.
    double in_files_range(double position) const {
        if (!is_longitude_ || !is_outside(position))
            return position;
        double const middle = (nodes_.front().position + nodes_.back().position) / 2;
        return position - full_circle * std::round((position - middle) / full_circle);
    }

    /// Coordinates are often printed with few digits, so the ends reach a little further.
    bool is_outside(double position) const {
        auto const slack = [&](Node const& end, Node const& next) {
            return greater(1e-3 * std::abs(next.position - end.position), precision_ * std::abs(end.position));
        };
        return position < nodes_[0].position - slack(nodes_[0], nodes_[1]) ||
               position > nodes_.back().position + slack(nodes_.back(), nodes_[nodes_.size() - 2]);
    }

    void check_range(Warnings& warnings) const {
        auto const& region = pair_.field.region;
        std::optional<double> stray;
        bool is_any_inside = false;
        for (Index i = region.lo[pair_.axis]; i < region.hi[pair_.axis]; ++i)
            if (!is_outside(in_files_range(pair_.position(i))))
                is_any_inside = true;
            else if (!stray)
                stray = pair_.position(i);
        if (stray && !is_any_inside)
            report_no_overlap(pair_, nodes_.front().position, nodes_.back().position, outside_, warnings);
        else if (stray && outside_ == io::Outside::refuse)
            pair_.variable.refuse({range_text(pair_, nodes_.front().position, nodes_.back().position), ", but \"",
                                   pair_.field->name, "\" has a point at ", axis_name(pair_.axis), " = ",
                                   exactly(*stray),
                                   "; move the grid, or set .outside to io::Outside::nearest or io::Outside::nan"});
    }

    AxisPair pair_;
    io::Outside outside_;
    bool is_longitude_ = false;
    double precision_ = 0;    ///< This is the relative rounding error of the coordinates.
    std::vector<Node> nodes_; ///< There are at least two nodes, and they ascend strictly.
};

} // namespace

Placement place_in_order(AxisPair const& pair, Warnings& warnings) {
    Index const first = pair.field.region.lo[pair.axis];
    Index const size = pair.dimension.size;
    auto const& coordinate = pair.meaning.coordinate;
    auto const found = coordinate ? summarise(*coordinate, size) : CoordinateSummary{};
    // An auxiliary coordinate may be any quantity along the dimension, so nothing is sorted by it.
    auto const trend = pair.meaning.is_auxiliary && found.trend == Trend::mixed ? Trend::rising : found.trend;
    bool const is_longitude = pair.meaning.is_longitude && found.could_be_longitudes();
    Placement placement = [=](Index point) {
        Index const index = trend == Trend::rising ? point - first : size - 1 - (point - first);
        return Bracket{index, index};
    };
    if (trend == Trend::mixed || (is_longitude && !found.has_gaps && size > 1)) {
        auto const nodes = ordered_nodes(pair, trend, is_longitude, warnings);
        if (is_longitude)
            warn_if_turned(pair, nodes, warnings);
        placement = [=](Index point) {
            Index const index = nodes[static_cast<std::size_t>(point - first)].index;
            return Bracket{index, index};
        };
    }
    if (pair.meaning.is_auxiliary && size > 1 && placement(first).low != 0)
        warnings.push_back(join({pair.variable.description(), " is reversed along ", axis_name(pair.axis),
                                 ", since its auxiliary coordinate ", excerpt(coordinate->path), " falls"}));
    return placement;
}

Placement place_by_position(AxisPair const& pair, io::Outside outside, Warnings& warnings) {
    return Interpolation(pair, outside, warnings);
}

Placement place_on_level(AxisPair const& pair, io::Outside outside, Warnings& warnings) {
    auto const& axis = pair.field->grid->axes[pair.axis];
    bool const is_default_axis = axis.cells == 1 && axis.origin == 0 && axis.length == 1;
    Bracket bracket;
    if (pair.meaning.coordinate && !is_default_axis) {
        auto const found = summarise(*pair.meaning.coordinate, 1);
        auto const is_in_cell = [&](double level) {
            double const distance = level - pair.position(pair.field.region.lo[pair.axis]);
            return std::abs(wraps_round(pair, found) ? std::remainder(distance, full_circle) : distance) <=
                   0.501 * pair.width(pair.field.region.lo[pair.axis]) + FLT_EPSILON * std::abs(level);
        };
        if (!found.has_gaps && !is_in_cell(found.least) && !(points_down(pair) && is_in_cell(-found.least))) {
            report_no_overlap(pair, found.least, found.most, outside, warnings);
            bracket.weight = outside == io::Outside::nan ? NAN : 0;
        }
    }
    return [=](Index /*point*/) { return bracket; };
}

} // namespace suri::detail::input
