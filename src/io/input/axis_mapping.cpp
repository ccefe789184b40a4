#include "axis_mapping.hpp"

#include <algorithm>

namespace suri::detail::input {
namespace {

/// Lists the axes along which the field varies, in the order of an unnamed array's dimensions.
std::vector<int> spanned_axes(FieldPart const& field, bool x_first) {
    std::vector<int> axes;
    for (int axis = 0; axis < field->grid->dimensions; ++axis)
        if (spans(field->location, axis))
            axes.insert(x_first ? axes.end() : axes.begin(), axis);
    return axes;
}

/// Returns a text such as "[y, x]".
std::string order_text(std::vector<int> const& axes) {
    return join({"[", join_each(axes, ", ", axis_name), "]"});
}

class AxisMapper {
public:
    AxisMapper(Variable const& variable, FieldPart const& field, io::ReadOptions const& options, AxisMapping& mapping)
        : variable_(variable), field_(field), options_(options), extents_(field.region.extents()), mapping_(mapping),
          is_picked_(variable.dimensions.size()) {}

    /// Returns the problem, if there is one.
    std::string assign_roles() {
        mapping_.roles.resize(variable_.dimensions.size());
        if (auto problem = apply_picks(); !problem.empty())
            return problem;
        for (std::size_t i = 0; i < is_picked_.size(); ++i)
            if (!is_picked_[i] && size_of(i) != 1)
                free_.push_back(i);
        return options_.axes.empty() ? find_axes() : apply_given_axes();
    }

private:
    /// Gives the grid's axis for each dimension in `free_`.
    using Order = std::vector<int>;

    Index size_of(std::size_t dimension) const { return variable_.dimensions[dimension].size; }
    Direction direction_of(std::size_t dimension) const { return mapping_.meanings[dimension].direction; }
    std::string has_shape() const { return "has shape " + shape_text(variable_.dimensions); }

    std::string name_of(std::size_t dimension) const {
        auto const& name = variable_.dimensions[dimension].name;
        return dimension_text(name.empty() ? io::FileDimension(dimension) : name);
    }

    /// "x", "y", "z" and "time" also find the only dimension that has that direction.
    std::optional<std::size_t> find(io::FileDimension const& wanted) const {
        auto const ndims = std::ssize(variable_.dimensions);
        if (wanted.is_numbered && wanted.number >= -ndims && wanted.number < ndims)
            return static_cast<std::size_t>((wanted.number + ndims) % ndims);
        constexpr std::string_view directions[] = {"x", "y", "z", "time", ""};
        std::vector<std::size_t> by_name;
        std::vector<std::size_t> by_meaning;
        for (std::size_t i = 0; i < variable_.dimensions.size() && !wanted.name.empty(); ++i) {
            auto const& coordinate = mapping_.meanings[i].coordinate;
            if (variable_.dimensions[i].name == wanted.name)
                by_name.push_back(i);
            if ((coordinate && last_name(coordinate->path) == wanted.name) ||
                directions[static_cast<int>(direction_of(i))] == wanted.name)
                by_meaning.push_back(i);
        }
        auto const& found = by_name.empty() ? by_meaning : by_name;
        return found.size() == 1 ? std::optional(found[0]) : std::nullopt;
    }

    std::string lacks(io::FileDimension const& wanted, char const* option) const {
        return join({has_shape(), ", with no single dimension ", dimension_text(wanted), " for ", option,
                     "; give one of its dimensions by name, or by number from 0"});
    }

    std::string apply_picks() {
        for (auto const& [wanted, index] : options_.at) {
            auto const found = find(wanted);
            if (!found)
                return lacks(wanted, ".at");
            Index const size = size_of(*found);
            if (is_picked_[*found])
                return join({"has its dimension ", name_of(*found), " twice in .at; pick one index"});
            if (index < -size || index >= size)
                return join({"has ", size, " indices along dimension ", name_of(*found), ", but .at asks for ", index,
                             "; they count from 0"});
            is_picked_[*found] = true;
            mapping_.roles[*found].index = index < 0 ? index + size : index;
        }
        return "";
    }

    std::string apply_given_axes() {
        auto axes = spanned_axes(field_, true);
        if (options_.axes.size() < axes.size())
            std::erase_if(axes, [&](int axis) { return extents_[axis] == 1; });
        if (options_.axes.size() != axes.size())
            return join({"is given ", std::ssize(options_.axes), " dimensions in .axes, but \"", field_->name,
                         "\" has ", std::ssize(axes), " axes; give one for each, x first"});
        std::vector<int> given(variable_.dimensions.size(), -1);
        for (std::size_t i = 0; i < axes.size(); ++i) {
            auto const found = find(options_.axes[i]);
            if (!found)
                return lacks(options_.axes[i], ".axes");
            if (is_picked_[*found] || given[*found] >= 0)
                return join({"has its dimension ", name_of(*found), " twice in .at and .axes; give it once"});
            given[*found] = axes[i];
            if (size_of(*found) == 1 && extents_[axes[i]] != 1)
                return mismatch_along(*found, axes[i]) + advice_on_axes();
            if (size_of(*found) == 1)
                mapping_.roles[*found].flat_axis = axes[i];
        }
        Order order;
        for (auto const i : free_) {
            if (given[i] < 0)
                return mismatch(how_to_pick(i));
            order.push_back(given[i]);
        }
        return has_sizes_for(order) ? adopt(order) : mismatch_in(order) + advice_on_axes();
    }

    std::string advice_on_axes() const {
        return !options_.raw.type.empty() && options_.raw.shape.empty() ? "; give its true shape in .raw.shape"
                                                                        : "; check .axes";
    }

    std::string find_axes() {
        for (auto const i : free_)
            if (direction_of(i) == Direction::time)
                return join({has_shape(), ", whose dimension ", name_of(i), " is a time axis, and not one of space",
                             how_to_pick(i), ", or lay it along an axis of the grid with .axes"});
        auto const axes = axes_to_fill(options_.x_first);
        if (free_.size() != axes.size())
            return mismatch(free_.size() > axes.size() ? how_to_pick(first_spare(axes)) : "");

        // `x_first` and the array's shape both override a guess from a name.
        auto const guessed = place(axes, true);
        auto const unguessed = place(axes, false);
        auto const order =
            has_sizes_for(guessed) && !(options_.x_first && has_sizes_for(unguessed)) ? guessed : unguessed;
        if (!has_sizes_for(order))
            return (order == axes ? mismatch("") : mismatch_in(order)) + advice_on_sizes();
        // In a square vertical section, the dimension named y could also be meant to lie along the grid's y.
        bool const moves_y = !options_.interpolate && is_section() && has_sizes_for(unguessed) &&
                             std::ranges::any_of(free_, [&](auto i) { return direction_of(i) == Direction::y; });
        if (auto const& other = order == guessed && moves_y ? unguessed : guessed; order != other)
            mapping_.warnings.push_back(
                join({variable_.description(), " ", has_shape(), " and is read as ", order_text(order),
                      ", though its names suggest ", order_text(other), "; say which with .axes"}));
        note_flat_axes(order);
        auto const doubt = doubt_about(order);
        mapping_.is_unclear = !doubt.empty();
        return mapping_.is_unclear ? doubt : adopt(order);
    }

    bool is_section() const {
        return field_->grid->dimensions == 2 && free_.size() == 2 &&
               (direction_of(free_[0]) == Direction::z) != (direction_of(free_[1]) == Direction::z);
    }

    void note_flat_axes(Order const& order) {
        for (int const axis : spanned_axes(field_, true))
            for (std::size_t i = 0; i < is_picked_.size(); ++i) {
                bool const runs_along =
                    direction_of(i) == static_cast<Direction>(axis) ||
                    (direction_of(i) == Direction::z && axis == 1 && field_->grid->dimensions == 2 &&
                     std::ranges::count(mapping_.meanings, Direction::y, &DimensionMeaning::direction) == 0);
                if (runs_along && !is_picked_[i] && size_of(i) == 1 && std::ranges::count(order, axis) == 0)
                    mapping_.roles[i].flat_axis = axis;
            }
    }

    /// Leaves out axes along which the region is one point thick, unless a longer dimension is interpolated along them.
    std::vector<int> axes_to_fill(bool x_first) const {
        auto axes = spanned_axes(field_, x_first);
        if (options_.interpolate && axes.size() == free_.size())
            return axes;
        std::erase_if(axes, [&](int axis) {
            auto const runs_along = [&](std::size_t i) { return direction_of(i) == static_cast<Direction>(axis); };
            return extents_[axis] == 1 && !(options_.interpolate && std::ranges::any_of(free_, runs_along));
        });
        return axes;
    }

    /// Assigns each dimension the axis of its direction. The other dimensions take the remaining axes, in order.
    Order place(std::vector<int> rest, bool with_guesses) const {
        Order order(free_.size(), -1);
        auto const claim = [&](auto const& axis_of) {
            for (std::size_t k = 0; k < order.size(); ++k)
                if (int const axis = axis_of(mapping_.meanings[free_[k]]); order[k] < 0 && std::erase(rest, axis) > 0)
                    order[k] = axis;
        };
        // The vertical dimension of a section lies along the grid's y, whichever way the section runs.
        if (with_guesses && is_section())
            claim([](auto const& it) { return it.direction == Direction::z ? 1 : -1; });
        claim([](auto const& it) { return it.is_guess ? -1 : static_cast<int>(it.direction); });
        if (with_guesses)
            claim([](auto const& it) { return static_cast<int>(it.direction); });
        auto next = rest.begin();
        for (int& axis : order)
            axis = axis < 0 ? *next++ : axis;
        return order;
    }

    bool suits(std::size_t dimension, int axis) const {
        return options_.interpolate ? size_of(dimension) > 0 : size_of(dimension) == extents_[axis];
    }

    /// Returns the index in `free_` of the first dimension that does not suit its axis, or else the size of `free_`.
    std::size_t first_mismatch(Order const& order) const {
        std::size_t k = 0;
        while (k < order.size() && suits(free_[k], order[k]))
            ++k;
        return k;
    }

    bool has_sizes_for(Order const& order) const { return first_mismatch(order) == order.size(); }

    /// Returns a problem if two named dimensions could be swapped, because neither their sizes nor their names decide.
    std::string doubt_about(Order const& order) const {
        for (std::size_t k = 0; k < order.size(); ++k)
            for (std::size_t l = k + 1; l < order.size(); ++l) {
                auto const a = free_[k];
                auto const b = free_[l];
                if ((options_.interpolate || size_of(a) == size_of(b)) && !options_.x_first &&
                    are_in_doubt(a, order[k], b, order[l])) {
                    auto usual = order;
                    usual[k] = greater(order[k], order[l]);
                    usual[l] = lesser(order[k], order[l]);
                    return join({has_shape(), ", and neither that nor the names say which of the dimensions ",
                                 name_of(a), " and ", name_of(b), " is ", axis_name(usual[l]), "; write ",
                                 axes_option(usual), " if it is ", name_of(b), ", as in an array that is indexed ",
                                 order_text(usual), ", or else swap the two"});
                }
            }
        return "";
    }

    bool are_in_doubt(std::size_t a, int axis_of_a, std::size_t b, int axis_of_b) const {
        auto const first = direction_of(a);
        auto const second = direction_of(b);
        if (name_of(a) == name_of(b))
            return false;
        if (first != Direction::unknown && second != Direction::unknown)
            return first == second || (first < second) != (axis_of_a < axis_of_b);
        auto const is_settled = [&](Direction direction, int axis) {
            return direction == static_cast<Direction>(axis) ||
                   (direction == Direction::z && axis == 1 && field_->grid->dimensions == 2);
        };
        return !is_settled(first, axis_of_a) && !is_settled(second, axis_of_b) &&
               (mapping_.meanings[a].is_named || mapping_.meanings[b].is_named);
    }

    std::string adopt(Order const& order) {
        for (std::size_t k = 0; k < order.size(); ++k)
            mapping_.roles[free_[k]].axis = order[k];
        return "";
    }

    std::string mismatch(std::string const& advice) const {
        auto left = variable_.dimensions;
        for (auto i = left.size(); i-- > 0;)
            if (is_picked_[i])
                left.erase(left.begin() + static_cast<Index>(i));
        return join({has_shape(), options_.at.empty() ? "" : ", of which .at leaves " + shape_text(left), ", but ",
                     wanted_shape(field_, options_), advice});
    }

    std::string mismatch_along(std::size_t dimension, int axis) const {
        return join({has_shape(), ", whose dimension ", name_of(dimension), " runs along ", axis_name(axis),
                     " and has length ", size_of(dimension), ", but \"", field_->name, "\" has length ", extents_[axis],
                     " along ", axis_name(axis)});
    }

    std::string mismatch_in(Order const& order) const {
        auto const k = first_mismatch(order);
        return mismatch_along(free_[k], order[k]);
    }

    std::string how_to_pick(std::size_t dimension) {
        mapping_.spare = dimension;
        return join({"; pick one index with .at = {{", name_of(dimension), ", 0}}"});
    }

    /// Returns the dimension that the user most likely wants one index of.
    std::size_t first_spare(std::vector<int> const& axes) const {
        auto const spare = std::ranges::find_if(
            free_, [&](std::size_t i) { return std::ranges::count(axes, static_cast<int>(direction_of(i))) == 0; });
        return spare == free_.end() ? free_[0] : *spare;
    }

    std::string advice_on_sizes() const {
        if (has_sizes_for(place(axes_to_fill(!options_.x_first), false)))
            return "; its transpose would fit";
        if (auto const axes = axes_to_fill(options_.x_first); has_sizes_for(axes))
            return join({"; to ignore the names and read it as ", order_text(axes), ", write ", axes_option(axes)});
        bool const has_coordinates =
            std::ranges::all_of(free_, [&](std::size_t i) { return mapping_.meanings[i].coordinate != nullptr; });
        return has_coordinates && !options_.interpolate ? "; change the grid, or set .interpolate" : "";
    }

    std::string axes_option(Order const& order) const {
        std::string text;
        for (int axis = 0; axis < 3; ++axis)
            for (std::size_t k = 0; k < order.size(); ++k)
                text += order[k] == axis ? join({text.empty() ? "" : ", ", name_of(free_[k])}) : "";
        return ".axes = {" + text + "}";
    }

    Variable const& variable_;
    FieldPart const& field_;
    io::ReadOptions const& options_;
    Vec<3> extents_;
    AxisMapping& mapping_;
    std::vector<bool> is_picked_;
    std::vector<std::size_t> free_; ///< These dimensions are neither picked nor of length one.
};

} // namespace

AxisMapping map_to_field(Variable const& variable, ArrayFile const* file, FieldPart const& field,
                         io::ReadOptions const& options) {
    AxisMapping mapping{meanings_of(variable, file)};
    mapping.problem = AxisMapper(variable, field, options, mapping).assign_roles();
    return mapping;
}

bool fits_with_picks(Variable const& variable, ArrayFile const* file, FieldPart const& field, io::ReadOptions options) {
    for (;;) {
        auto const mapping = map_to_field(variable, file, field, options);
        if (!mapping.spare)
            return mapping.problem.empty() || mapping.is_unclear;
        options.at.emplace_back(*mapping.spare, 0);
    }
}

std::vector<Variable::Dimension> dimensions_for(FieldPart const& field, bool x_first) {
    std::vector<Variable::Dimension> dimensions;
    for (int const axis : spanned_axes(field, x_first))
        dimensions.push_back({field.region.extents()[axis]});
    return dimensions;
}

std::string wanted_shape(FieldPart const& field, io::ReadOptions const& options) {
    auto const order = order_text(spanned_axes(field, options.x_first));
    if (options.interpolate)
        return join({"\"", field->name, "\" needs dimensions ", order, " to interpolate in"});
    return join({"\"", field->name, "\" needs shape ", shape_text(dimensions_for(field, options.x_first)), ", indexed ",
                 order});
}

std::string dimension_text(io::FileDimension const& dimension) {
    return dimension.is_numbered ? join({dimension.number}) : excerpt(dimension.name);
}

} // namespace suri::detail::input
