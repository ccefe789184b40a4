// Stages that work along an axis: reductions into profiles and slabs, and cumulative sums.
#pragma once

#include <suri/run/kernels.hpp>
#include <suri/run/step.hpp>
#include <suri/sweep/column_scan.hpp>

namespace suri {
namespace detail {

/// Describes a stage whose first argument gets the results, and whose second is read. A mean also reads the `measure`
/// of each axis that it reduces.
struct ColumnOperation {
    static constexpr std::string_view attachment_name = "column operation";

    Kernels kernels;
    ScanLaunch launch;
    Reduction kind = Reduction::sum;
    bool is_mean = false;
    int cumulative_axis = -1; ///< A reduction has none.
    bool descends = false;
};

Shared<StageState> make_column_stage(ColumnOperation const& operation, FieldPart const& to, FieldPart const& from);

/// Returns the sum of a mean's weights.
double total_measure(StageState const& stage);

template <stencil::Location To, stencil::Location From>
constexpr bool line_up(int except = -1) {
    for (int axis = 0; axis < 3; ++axis)
        if (axis != except && spans(To, axis) && (!spans(From, axis) || staggered(To, axis) != staggered(From, axis)))
            return false;
    return true;
}

template <Reduction Kind, bool IsMean = false>
struct ReduceInto {
    template <Real R, class T, int N, class Acc, stencil::Location To, stencil::Location From>
    stencil::Stage<Acc> operator()(stencil::Field<R, N, Acc, To> const& result,
                                   stencil::Field<T, N, Acc, From> const& field) const {
        static_assert(bits_of(To) >> 3 != bits_of(From) >> 3,
                      "the result must lack the axes to reduce; make it with along_x, along_xy or the like");
        static_assert(
            line_up<To, From>(),
            "along its own axes, the result must lie where the field does, as along_z(face_z) does for face_z");
        return stencil::Stage<Acc>(make_column_stage({kernels_of<Acc>(), scan_launch_of<Acc>(), Kind, IsMean},
                                                     state_of(result), state_of(field)));
    }
};

} // namespace detail

namespace stencil {

/// `sum_into(result, field)` makes a stage that sums the field's region along the axes that `result` lacks.
inline constexpr detail::ReduceInto<detail::Reduction::sum> sum_into;
inline constexpr detail::ReduceInto<detail::Reduction::min> min_into;
inline constexpr detail::ReduceInto<detail::Reduction::max> max_into;

/// A mean weighs each point by the width of its cell.
inline constexpr detail::ReduceInto<detail::Reduction::sum, true> mean_into;

/// Says at which end of its axis a cumulative sum begins.
enum class From : std::uint8_t { low, high };

/// Makes a stage that sets each point of `result` to the sum of the field's points from one end of the axis up to and
/// including that place. The two may be the same field, or lie half a cell apart along the axis.
template <Real R, FieldElement T, int N, Backend Acc, Location To, Location Of, int Axes>
Stage<Acc> cumulative_sum(Field<R, N, Acc, To> const& result, Field<T, N, Acc, Of> const& field,
                          detail::Along<Axes> /*axis*/, From start = From::low) {
    constexpr int axis = Axes / 2; // The bits 1, 2 and 4 stand for the axes 0, 1 and 2.
    static_assert(Axes == 1 << axis && axis < N && detail::spans(Of, axis),
                  "a cumulative sum goes along one axis of the field: along_x, along_y or along_z");
    static_assert(detail::bits_of(To) >> 3 == detail::bits_of(Of) >> 3 && detail::line_up<To, Of>(axis),
                  "along the other axes, the result must lie where the field does");
    return Stage<Acc>(detail::make_column_stage({.kernels = detail::kernels_of<Acc>(),
                                                 .launch = detail::scan_launch_of<Acc>(),
                                                 .cumulative_axis = axis,
                                                 .descends = start == From::high},
                                                detail::state_of(result), detail::state_of(field)));
}

} // namespace stencil
} // namespace suri
