// Reductions whose results go to the host. Sums are exact until they are rounded to double, once, and a NaN at any
// point makes any reduction NaN.
#pragma once

#include <suri/run/run.hpp>

#include <array>

namespace suri {
namespace detail {

double reduce_over_ranks(stencil::Ranks const& ranks, double value, Reduction kind);

double reduce_in_tiles(Kernels const& kernels, FieldPart const& field, Reduction kind);

void run_reduction(Kernels const& kernels, Shared<StageState> const& stage, double* results);

template <class Acc, class S>
auto results_of(stencil::Stage<Acc, S> const& stage) {
    constexpr int count = S::template having<Role::reduction>;
    static_assert(count > 0, "reduce needs sum_over, min_over or max_over among its arguments");
    std::array<double, std::size_t{count}> results{};
    run_reduction(kernels_of<Acc>(), state_of(stage), results.data());
    return results;
}

/// Reduces over the region of the first argument.
template <Reduction Kind, class Functor, class First, class... Args>
double reduce_functor(First const& first, Args const&... args) {
    return results_of(make_stage<Use::blocking, Returning<Functor>, Functor>(Over<Kind>{}(first), first, args...))[0];
}

struct Values {
    SURI_FN constexpr auto operator()(auto field) const { return field; }
};

template <Reduction Kind, class T, int N, class Acc, stencil::Location L, int Form>
double reduce_field(stencil::Field<T, N, Acc, L, Form> const& field) {
    if constexpr (Acc::shape == Shape::gpu)
        return reduce_functor<Kind, Values>(field);
    else
        return reduce_in_tiles(kernels_of<Acc>(), state_of(field), Kind);
}

} // namespace detail

namespace stencil {

/// Runs `functor` as a stage, and returns a `std::array` of the results of the reductions among `args`.
template <std::copy_constructible Functor, std::copy_constructible... Args>
auto reduce(Functor const& /*functor*/, Args const&... args) {
    return detail::results_of(detail::make_stage<detail::Use::blocking, Functor>(args...));
}

/// Returns the sum over the field's region.
template <FieldElement T, int N, Backend Acc, Location L, int Form>
double sum(Field<T, N, Acc, L, Form> const& field) {
    return detail::reduce_field<detail::Reduction::sum>(field);
}

/// Returns the least value, or infinity if there are no points. For an integer field, the result is a double.
template <FieldElement T, int N, Backend Acc, Location L, int Form>
auto min(Field<T, N, Acc, L, Form> const& field) {
    return static_cast<std::conditional_t<Real<T>, T, double>>(detail::reduce_field<detail::Reduction::min>(field));
}

/// Returns the greatest value, or minus infinity if there are no points.
template <FieldElement T, int N, Backend Acc, Location L, int Form>
auto max(Field<T, N, Acc, L, Form> const& field) {
    return static_cast<std::conditional_t<Real<T>, T, double>>(detail::reduce_field<detail::Reduction::max>(field));
}

/// Sums what `functor(field, args...)` returns over the field's region.
template <std::copy_constructible Functor, FieldElement T, int N, Backend Acc, Location L, int Form,
          std::copy_constructible... Args>
double sum_of(Functor const& /*functor*/, Field<T, N, Acc, L, Form> const& field, Args const&... args) {
    return detail::reduce_functor<detail::Reduction::sum, Functor>(field, args...);
}

template <std::copy_constructible Functor, FieldElement T, int N, Backend Acc, Location L, int Form,
          std::copy_constructible... Args>
double min_of(Functor const& /*functor*/, Field<T, N, Acc, L, Form> const& field, Args const&... args) {
    return detail::reduce_functor<detail::Reduction::min, Functor>(field, args...);
}

template <std::copy_constructible Functor, FieldElement T, int N, Backend Acc, Location L, int Form,
          std::copy_constructible... Args>
double max_of(Functor const& /*functor*/, Field<T, N, Acc, L, Form> const& field, Args const&... args) {
    return detail::reduce_functor<detail::Reduction::max, Functor>(field, args...);
}

/// These three reduce one number from each rank, and all ranks get the result.
inline double sum_over_ranks(double value, Ranks const& ranks = all_ranks()) {
    return detail::reduce_over_ranks(ranks, value, detail::Reduction::sum);
}

inline double min_over_ranks(double value, Ranks const& ranks = all_ranks()) {
    return detail::reduce_over_ranks(ranks, value, detail::Reduction::min);
}

inline double max_over_ranks(double value, Ranks const& ranks = all_ranks()) {
    return detail::reduce_over_ranks(ranks, value, detail::Reduction::max);
}

} // namespace stencil
} // namespace suri
