#pragma once

#include <suri/stencil/stage_state.hpp>

namespace suri::detail {

/// A stage's addresses and numbers for one sweep. Only constants index it, so it dissolves into registers.
template <class S>
struct Binding {
    using T = typename S::Precision;
    static constexpr auto size = static_cast<std::size_t>(S::count);
    static constexpr ArgumentSet written = footprint_of<S>.written;

    /// Fields of one precision share their pitches.
    template <int A>
    static constexpr int layout_of = std::same_as<typename S::template Element<A>, double> ? 1 : 0;

    SURI_ALWAYS_INLINE explicit Binding(StageState const& stage) {
        bind(stage.arguments.data(), typename S::Arguments{});
        bind_axis<0>(*stage.grid);
        bind_axis<1>(*stage.grid);
        bind_axis<2>(*stage.grid);
    }

    /// In elements of argument `A`.
    template <int A>
    SURI_FN Index offset(Index x, Index y, Index z) const {
        return x + (S::rank > 1 ? y * row_pitch[layout_of<A>] : 0) + (S::rank > 2 ? z * plane_pitch[layout_of<A>] : 0);
    }

    void const* inputs[size]{};
    void* outputs[size]{};
    Box<3> regions[size]{};
    T numbers[size]{};
    Index row_pitch[2]{};
    Index plane_pitch[2]{};
    T inverse_spacing[2][3]{}; ///< to the first and second power

private:
    template <int... A>
    SURI_ALWAYS_INLINE void bind(Argument const* arguments, std::integer_sequence<int, A...>) {
        (bind_argument<A>(arguments[A]), ...);
    }

    template <int A>
    SURI_ALWAYS_INLINE void bind_argument(Argument const& argument) {
        if constexpr (std::is_void_v<typename S::template Element<A>>) {
            numbers[A] = static_cast<T>(argument.number);
        } else {
            inputs[A] = argument.field->data();
            row_pitch[layout_of<A>] = argument.field->layout.pitches[1];
            plane_pitch[layout_of<A>] = argument.field->layout.pitches[2];
            if constexpr (contains(written, A)) {
                outputs[A] = argument.field->data(argument.swaps);
                regions[A] = argument.region;
            }
        }
    }

    template <int Axis>
    SURI_ALWAYS_INLINE void bind_axis(GridState const& grid) {
        double const inverse = static_cast<double>(grid.axes[Axis].cells) / grid.axes[Axis].length;
        inverse_spacing[0][Axis] = static_cast<T>(inverse);
        inverse_spacing[1][Axis] = static_cast<T>(inverse * inverse);
    }
};

} // namespace suri::detail
