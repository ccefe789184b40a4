// Searches for NaN. The search looks at every value on the host, so it is slow, but the same on all backends.
#include <suri/grid/boxes.hpp>
#include <suri/grid/host_copies.hpp>
#include <suri/kernel/bits.hpp>
#include <suri/ranks/collective.hpp>
#include <suri/run/diagnostics/nan_check.hpp>

#include <algorithm>
#include <limits>

namespace suri::detail {
namespace {

/// This looks at the bits, since compiler flags may let `std::isnan` assume the answer.
bool is_nan(double value) {
    return bit_cast<std::uint64_t>(value) << 1U > std::uint64_t{0x7ff} << 53U;
}

[[noreturn]] void fail_together(Pieces pieces) {
    throw CommonError(join(pieces));
}

/// Returns the index of the first NaN, or `count` if there is none.
template <class T>
Index first_nan(T const* values, Index count) {
    using Bits = std::conditional_t<sizeof(T) == 8, std::uint64_t, std::uint32_t>;
    constexpr Bits sign = Bits{1} << (8 * sizeof(T) - 1);
    auto const infinity = bit_cast<Bits>(std::numeric_limits<T>::infinity());
    Bits beyond = 0; // This loop has no branch, and so is vectorised.
    for (Index i = 0; i < count; ++i)
        beyond |= infinity - (bit_cast<Bits>(values[i]) & ~sign);
    return (beyond & sign) == 0 ? count : std::find_if(values, values + count, is_nan) - values;
}

template <class T>
std::optional<Vec<3>> find_own_nan(FieldState const& field, int buffer, Box<3> const& box) {
    std::optional<Vec<3>> found;
    std::vector<T> values;
    for_pieces(box, [&](Box<3> const& piece) {
        if (found)
            return;
        values.resize(static_cast<std::size_t>(product(piece.extents())));
        copy_now(field, {reinterpret_cast<std::byte*>(values.data()), piece.extents()}, field.bytes(piece, buffer));
        if (Index const first = first_nan(values.data(), std::ssize(values)); first < std::ssize(values))
            found = piece.lo + unflatten(first, piece.extents());
    });
    return found;
}

} // namespace

std::optional<Vec<3>> find_nan(FieldState const& field, int buffer, Box<3> const& box) {
    if (field.may_hold_nan || (field.type != ElementType::float64 && field.type != ElementType::float32))
        return {};
    auto* const search = field.type == ElementType::float64 ? find_own_nan<double> : find_own_nan<float>;
    auto const own = search(field, buffer, intersection(box, field.held()));

    auto const points = field.points();
    auto first = own ? ~static_cast<std::uint64_t>((*own)[0] + points[0] * ((*own)[1] + points[1] * (*own)[2])) : 0;
    first = largest_of_all(field.grid->ranks, first);
    return first == 0 ? std::nullopt : std::optional(unflatten(static_cast<Index>(~first), points));
}

void check_for_nan(Plan const& plan) {
    auto const& grid = *plan.grid;
    for (auto const& planned : plan.stages) {
        for (auto const& argument : planned.stage->arguments) {
            if (argument.role == Role::number && is_nan(argument.number))
                fail_together({"stage \"", planned.stage->name, "\" was given a NaN among its numbers"});
        }
    }
    // What a step overwrites before it reads it may hold anything.
    std::vector<double const*> set;
    for (auto const& planned : plan.stages) {
        for (auto const& argument : planned.stage->arguments) {
            if (!argument.scalar || std::ranges::count(set, argument.scalar->data) > 0)
                continue;
            set.push_back(argument.scalar->data);
            if (!argument.written && is_nan(read_scalar(*argument.scalar)))
                fail_together({"scalar \"", argument.scalar->name, "\" already holds a NaN when stage \"",
                               planned.stage->name, "\" is to read it in step ", grid.step});
        }
    }
    for (auto const& planned : plan.fields) {
        bool read = false;
        bool overwritten = false;
        for (auto stage = plan.stages.begin(); stage != plan.stages.end() && !read && !overwritten; ++stage) {
            for (auto const& argument : stage->stage->arguments) {
                if (!argument.field || &*argument.field != planned.field)
                    continue;
                read |= !argument.offsets.empty() || argument.evolves;
                overwritten |= argument.written;
            }
            if (auto const at = read ? find_nan(*planned.field, 0, planned.field->owned()) : std::nullopt)
                fail_together({"field \"", planned.field->name, "\" already holds a NaN at ", on_grid(grid, *at),
                               " when stage \"", stage->stage->name, "\" is to read it in step ", grid.step});
        }
    }
}

void check_for_nan(PlannedStage const& planned) {
    auto const& stage = *planned.stage;
    for (auto const& output : planned.outputs)
        if (auto const at = find_nan(*output.field, output.target, intersection(output.region, output.field->owned())))
            fail_together({"stage \"", stage.name, "\" wrote the first NaN to field \"", output.field->name, "\" at ",
                           on_grid(*stage.grid, *at), " in step ", stage.grid->step});
    for (auto const& argument : stage.arguments)
        if (argument.written && argument.scalar && is_nan(read_scalar(*argument.scalar)))
            fail_together({"stage \"", stage.name, "\" wrote the first NaN to scalar \"", argument.scalar->name,
                           "\" in step ", stage.grid->step});
}

} // namespace suri::detail
