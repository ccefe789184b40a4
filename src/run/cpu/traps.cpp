// Holds floating-point traps back during a sweep, and finds out afterwards whether a kept result deserves one.
#include "traps.hpp"

#include <suri/kernel/bits.hpp>

#include <algorithm>
#include <cfenv>
#include <cfloat>
#include <optional>

namespace suri::detail {
namespace {

constexpr int harmful_exceptions = FE_INVALID | FE_DIVBYZERO | FE_OVERFLOW;

/// This looks at the bits, since compiler flags may let `std::isfinite` assume the answer.
bool has_finite_bits(double value) {
    return (~bit_cast<std::uint64_t>(value) >> 52U & 0x7ffU) != 0;
}

std::optional<Vec<3>> find_non_finite(ElementType type, void const* data, Vec<3> const& pitches, Box<3> const& box) {
    if (box.empty())
        return std::nullopt;
    Vec<3> at;
    do
        if (!has_finite_bits(load_element(type, data, dot(box.lo + at, pitches))))
            return box.lo + at;
    while (advance(at, box.extents()));
    return std::nullopt;
}

std::optional<Vec<3>> find_non_finite(FieldState const& field, int buffer, Box<3> box, Vec<3> const& shift) {
    auto const stored = field.stored();
    for (int axis = 0; axis < 3; ++axis) {
        Index const by = spans_all(field.location) ? shift[axis] : 0;
        box.lo[axis] = spans(field.location, axis) ? box.lo[axis] + by : 0;
        box.hi[axis] = spans(field.location, axis) ? box.hi[axis] + by : 1;
    }
    return find_non_finite(field.type, field.data(buffer), field.layout.pitches, intersection(box, stored));
}

/// Calls `work` with traps turned off. If the work raises an exception that would have trapped, `blame` names the
/// result that it has spoilt. Unless that name is empty, this warns and then traps.
void defer_traps(StageState const& stage, auto const& work, auto const& blame) {
    int const watched = FloatMode::of_this_thread().traps() & harmful_exceptions;
    int raised = 0;
    std::string result;
    {
        HeldTraps const held;
        std::feclearexcept(watched);
        work();
        raised = std::fetestexcept(watched);
        if (raised != 0 && !stage.has_non_finite_literal)
            result = blame();
        std::feclearexcept(watched);
    }
    if (result.empty())
        return;
    warn({"a floating-point exception in stage \"", stage.name, "\", in step ", stage.grid->step, ": ", result,
          " is not finite"});
    // The C library's feraiseexcept may use another unit of the processor than the one whose traps are on.
    double const volatile operand = (raised & (FE_INVALID | FE_DIVBYZERO)) != 0 ? 0 : 1 / DBL_MAX * 8;
    [[maybe_unused]] double const volatile quotient = ((raised & FE_INVALID) != 0 ? 0 : DBL_MAX) / operand;
}

} // namespace

// A result that is not finite may also have been passed on from an input, which must not trap.
void sweep_with_held_traps(StageState const& stage, Box<3> const& box, Vec<3> const& shift,
                           std::function<bool()> const& sweep) {
    auto const is_spoilt = [&](Argument const& input) {
        if (!input.field)
            return input.role != Role::reduction && !has_finite_bits(input.scalar ? *input.scalar->data : input.number);
        auto const offsets = input.evolves ? hull(input.offsets, {{}, Vec<3>::all(1)}) : input.offsets;
        return !offsets.empty() && find_non_finite(*input.field, 0, spread_by(box, offsets), shift).has_value();
    };
    auto const is_overwritten = [&](Argument const& input) {
        return input.field && std::ranges::any_of(stage.arguments, [&](Argument const& output) {
                   return output.written && output.field == input.field && output.target == 0;
               });
    };
    bool was_spoilt = false;
    bool totals_are_finite = true;
    auto const work = [&] {
        for (auto const& input : stage.arguments)
            was_spoilt = was_spoilt || (is_overwritten(input) && is_spoilt(input));
        totals_are_finite = sweep();
    };
    auto const blame = [&] {
        std::string result = totals_are_finite ? "" : "what a point gives to a reduction";
        for (auto const& output : stage.arguments) {
            if (!output.written || !output.field || output.field->may_hold_nan)
                continue;
            if (auto const at = find_non_finite(*output.field, output.target, intersection(box, output.region), shift))
                result = join({"point ", on_grid(*stage.grid, *at - shift), " of \"", output.field->name, "\""});
        }
        for (auto const& input : stage.arguments)
            was_spoilt = was_spoilt || (!result.empty() && !is_overwritten(input) && is_spoilt(input));
        return was_spoilt ? "" : result;
    };
    defer_traps(stage, work, blame);
}

void evaluate_with_held_traps(StageState const& formula, SiteArgument const* slots, Sites const& sites) {
    auto const blame = [&] {
        for (auto const* slot = slots; auto const& argument : formula.arguments) {
            if (argument.written && find_non_finite(ElementType::float64, slot->data, slot->pitches, sites.box))
                return argument.scalar ? join({"scalar \"", argument.scalar->name, "\""}) : "its result";
            ++slot;
        }
        return std::string();
    };
    defer_traps(formula, [&] { formula.code.evaluate(formula, slots, sites); }, blame);
}

} // namespace suri::detail
