#include "kernel_terms.hpp"
#include "../writer.hpp"

#include <suri/schedule/overlapped_tiling.hpp>

#include <algorithm>
#include <cmath>

namespace suri::detail::jit {

std::string plus(Index amount) {
    return amount == 0 ? "" : join({amount < 0 ? " - " : " + ", std::abs(amount)});
}

std::string both(std::string const& a, std::string const& b) {
    return a.empty() || b.empty() ? a + b : join({a, " & ", b});
}

KernelTerms::KernelTerms(PassLayout const& of)
    : layout(of), pass(of.pass), tiling(of.tiling), grid(*pass.plan.grid), changing_(changing_scalars(pass.plan)) {}

std::string KernelTerms::member(std::string const& type, Pieces name, Value const& value) {
    members[join(name)] = {type, value};
    return join({"a.", join(name)});
}

Index KernelTerms::number_of(FieldState const* field) const {
    return std::ranges::find(pass.plan.fields, field, &PlannedField::field) - pass.plan.fields.begin();
}

Index KernelTerms::number_of(PassCall const& call) const {
    return call.step * std::ssize(pass.stages) + call.stage;
}

std::string KernelTerms::buffer(FieldState const* field, int which) {
    return member(join({name_of(field->type), which == 0 ? " const*" : "*"}),
                  {which == 0 ? "in" : "out", number_of(field)},
                  [=](PassLaunch const&) { return bytes_in(field->data(which)); });
}

std::string KernelTerms::pitch(FieldState const* field, int axis) {
    bool const is_full = spans_all(field->location);
    return member("long long",
                  {is_full ? "pitch" : "own_pitch", is_full ? field->element_bytes : number_of(field), axis_name(axis)},
                  [=](PassLaunch const&) { return bytes_in(field->layout.pitches[axis]); });
}

std::string KernelTerms::scalar(PassCall const& call, double* data, Pieces name) {
    Index const which = std::ranges::find(changing_, data) - changing_.begin();
    if (which < std::ssize(changing_))
        return join({"__ldg(a.scalars + ", number_of(call) * std::ssize(changing_) + which, ")"});
    return join({"__ldg(", constant("double const*", name, data), ")"});
}

bool KernelTerms::has_tests(int axis) const {
    return form == Round::general || (form == Round::side && axis != pass.march_axis);
}

std::string KernelTerms::index(Point const& point, int axis) const {
    return axis == pass.march_axis     ? join({"front", plus(-point.lag)})
           : axis == layout.patch_axis ? join({axis_name(axis), plus(point.element)})
           : axis < grid.dimensions    ? axis_name(axis)
                                       : "0";
}

std::string KernelTerms::image(Point const& point, int axis) const {
    return has_tests(axis) && grid.axes[axis].periodic
               ? join({"wrapped(", index(point, axis), ", ", grid.axes[axis].cells, ")"})
               : index(point, axis);
}

std::string KernelTerms::lies_in(Point const& point, Box<3> const& box, Box<3> const& known) const {
    std::string test;
    for (int axis = 0; axis < grid.dimensions && has_tests(axis); ++axis)
        if (box.lo[axis] > greater(known.lo[axis], 0) ||
            box.hi[axis] < lesser(known.hi[axis], grid.axes[axis].cells + (grid.axes[axis].periodic ? 0 : 1)))
            test = both(test, join({"within(", image(point, axis), ", ", box.lo[axis], ", ", box.hi[axis], ")"}));
    return test;
}

std::string KernelTerms::in_reach(Point const& point) const {
    std::string test;
    for (int axis = 0; axis < grid.dimensions && has_tests(axis); ++axis)
        test = both(test, join({"within(", index(point, axis), ", a.reach_lo[", axis, "], a.reach_hi[", axis, "])"}));
    return test;
}

std::string KernelTerms::in_tile(Point const& point) const {
    return join({"writes", point.element, " & within(", index(point, pass.march_axis), ", first, last)"});
}

std::string KernelTerms::offset_in(FieldState const* field, Point const& point) {
    std::string text;
    for (int axis = 0; axis < grid.dimensions; ++axis) {
        bool const wraps = has_tests(axis) && grid.axes[axis].periodic && !grid.is_split(axis);
        Index const shift = axis == pass.march_axis ? -point.lag : axis == layout.patch_axis ? point.element : 0;
        auto const scale = axis == 0 ? "" : join({" * ", pitch(field, axis)});
        // The sum is spelt out, so that all points of a thread share its first terms.
        text += wraps ? join({" + ", image(point, axis), scale})
                      : join({" + ", axis == pass.march_axis ? "front" : axis_name(axis), scale,
                              shift == 0 ? "" : plus(shift) + scale});
    }
    return text;
}

std::string KernelTerms::variable(ValueId value, Index element, Index age) {
    return join({"v", static_cast<int>(value), "_", element, "_", age < 0 ? "early" : join({age})});
}

std::string KernelTerms::in_ring(ValueId value, Ring const& ring, Index back, Index row, Index thread) const {
    return join({"((", name_of(pass.values[value].field->type), "*)(memory + ring", ring.planes, "_", back, " + ",
                 ring.start, "))[thread", plus(row * product(tiling.threads) + thread), "]"});
}

std::string KernelTerms::fetch(ValueId value, Point const& point, Vec<3> const& offset) const {
    auto const [age, element, thread] = layout.locate(value, point.lag, offset, point.element);
    auto const& placed = layout.values[value];
    if (thread == 0)
        return variable(value, element, age);
    return in_ring(value, placed.ring, age - placed.published_age,
                   std::distance(placed.published.begin(), placed.published.find(element)), thread);
}

std::string KernelTerms::reflected(WallCase const& near_wall, ValueId value, Point const& point) {
    auto const [scale, offset] = near_wall.reflection;
    auto const type = pass.values[value].field->type;
    auto const anchor = scale == 0 ? "" : fetch(value, point, near_wall.offset);
    if (scale == 1 && offset == 0 && std::signbit(offset))
        return anchor;
    bool const is_float = type == ElementType::float32;
    auto const key = std::pair(bytes_in(offset), is_float);
    Index const number = wall_offsets_.try_emplace(key, std::ssize(wall_offsets_)).first->second;
    auto const sum = (is_float ? constant("float", {"wall", number}, static_cast<float>(offset))
                               : constant("double", {"wall", number}, offset)) +
                     (scale == 0 ? "" : join({scale > 0 ? " + " : " - ", anchor}));
    return is_float || type == ElementType::float64 ? sum : join({"(", name_of(type), ")(long long)(", sum, ")"});
}

std::string KernelTerms::from_profile(FieldState const* field, Point const& point, Vec<3> const& offset) {
    auto text = join({"__ldg(", buffer(field, 0)});
    for (int axis = 0; axis < grid.dimensions; ++axis) {
        if (!spans(field->location, axis))
            continue;
        Index const end = grid.axes[axis].periodic ? grid.axes[axis].cells : pass.domain.hi[axis];
        text += join({" + (",
                      has_tests(axis) ? join({"clamped(", image(point, axis), ", 0, ", end, ")"}) : index(point, axis),
                      plus(offset[axis]), ")", axis == 0 ? "" : join({" * ", pitch(field, axis)})});
    }
    return text + ")";
}

} // namespace suri::detail::jit
