// Sets a field from the host, to a number or to a function of position.
#pragma once

#include <suri/grid/vector_field.hpp>
#include <suri/grid/wrapped.hpp>

namespace suri {
namespace detail {

template <int N, stencil::Location L>
inline constexpr int spanned_axes = N - !spans(L, 0) - !spans(L, 1) - !spans(L, 2);

/// Sets `to`, which holds the field's points in `box`.
template <int N, stencil::Location L, class T, class Function>
void evaluate(GridState const& grid, Box<3> const& box, View<T, 3> const& to, Function& function) {
    for (Index k = 0; k < to.extents()[2]; ++k) {
        [[maybe_unused]] double const z = coordinate(grid, L, 2, box.lo[2] + k);
        for (Index j = 0; j < to.extents()[1]; ++j) {
            [[maybe_unused]] double const y = coordinate(grid, L, 1, box.lo[1] + j);
            for (Index i = 0; i < to.extents()[0]; ++i) {
                double const x = coordinate(grid, L, 0, box.lo[0] + i);
                double const first = spans(L, 0) ? x : spans(L, 1) ? y : z;
                if constexpr (spanned_axes<N, L> == 1)
                    to(i, j, k) = static_cast<T>(function(first));
                else if constexpr (spanned_axes<N, L> == 2)
                    to(i, j, k) = static_cast<T>(function(first, spans(L, 0) && spans(L, 1) ? y : z));
                else
                    to(i, j, k) = static_cast<T>(function(x, y, z));
            }
        }
    }
}

/// Wraps a function of position for code that is compiled once.
struct PointFunction {
    /// `to` is as `FieldState::bytes` gives it.
    void operator()(GridState const& grid, Box<3> const& box, View<std::byte, 3> const& to) const {
        call(function, grid, box, to);
    }

    void* function;
    void (*call)(void*, GridState const&, Box<3> const&, View<std::byte, 3> const&);
    bool is_mutable;
};

void assign_points(FieldPart const& part, PointFunction const& function);

} // namespace detail

namespace stencil {

/// Takes one coordinate for each of `N` axes, and gives a number.
template <class Function, int N>
concept FunctionOfPosition = (N == 1 && std::is_invocable_r_v<double, Function&, double>) ||
                             (N == 2 && std::is_invocable_r_v<double, Function&, double, double>) ||
                             (N == 3 && std::is_invocable_r_v<double, Function&, double, double, double>);

/// Sets every point of the region to `function` of its coordinates along the axes that the field has. The calling
/// thread calls it once for each point, x fastest, so it may be any host code. On several ranks, one with state must
/// be `mutable`. Wall faces that a boundary condition sets keep to that condition.
template <FieldElement T, int N, Backend Acc, Location L, FunctionOfPosition<detail::spanned_axes<N, L>> Function>
void assign(Field<T, N, Acc, L> const& field, Function&& function) {
    using Plain = std::remove_reference_t<Function>;
    auto* address = &function;
    auto const call = [](void* given, detail::GridState const& grid, Box<3> const& box, View<std::byte, 3> const& to) {
        View<T, 3> const values(reinterpret_cast<T*>(to.data()), to.extents(), to.pitches());
        detail::evaluate<N, L>(grid, box, values, **static_cast<Plain**>(given));
    };
    constexpr bool is_mutable = !FunctionOfPosition<std::add_const_t<Plain>, detail::spanned_axes<N, L>>;
    detail::assign_points(detail::state_of(field), {static_cast<void*>(&address), call, is_mutable});
}

/// Gives any other function an error that says what to write.
template <FieldElement T, int N, Backend Acc, Location L, class Function>
    requires(!Number<std::remove_cvref_t<Function>> && !FunctionOfPosition<Function, detail::spanned_axes<N, L>>)
void assign(Field<T, N, Acc, L> const& /*field*/, Function&& /*function*/) {
    constexpr int axes = detail::spanned_axes<N, L>;
    static_assert(axes != 1, "assign takes a number, or a function of this field's one coordinate that returns a "
                             "number; write [](double x) { return ...; }");
    static_assert(axes != 2, "assign takes a number, or a function of this field's two coordinates that returns a "
                             "number; write [](double x, double y) { return ...; }");
    static_assert(axes == 1 || axes == 2, "assign takes a number, or a function of this field's three coordinates that "
                                          "returns a number; write [](double x, double y, double z) { return ...; }");
}

/// Sets every point of the region to `value`.
template <FieldElement T, int N, Backend Acc, Location L>
void assign(Field<T, N, Acc, L> const& field, Number auto value) {
    auto const& state = detail::state_of(field);
    auto const& queue = detail::queue_of<Acc>(*state->grid);
    detail::check_fits(*state, static_cast<double>(value));
    state->mark_written_by(detail::Writer::set_up);
    if (auto const own = intersection(state.region, state->held()); !own.empty()) {
        fill(queue, subview(state->template view<T>(), own), static_cast<T>(value));
        detail::note_written(*state, own);
    }
}

/// Sets every component of a vector or tensor field to `value`.
template <detail::AnyCompound Fields>
void assign(Fields const& fields, Number auto value) {
    detail::each_field(fields, [&](auto const& field) {
        assign(field, value);
        return field;
    });
}

} // namespace stencil
} // namespace suri
