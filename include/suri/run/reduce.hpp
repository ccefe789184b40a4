// Reductions over a field. The grid alone fixes the order of their operations, so the thread count changes no bit.
#pragma once

#include <suri/grid/field.hpp>
#include <suri/memory/copy.hpp>
#include <suri/run/pass.hpp>

#include <vector>

namespace suri {
namespace detail {

struct Sum {
    static constexpr double identity = 0;
    SURI_FN static auto merge(auto total, auto value) { return total + value; }
};

// A NaN replaces the total, and no comparison with it holds after that.
struct Least {
    static constexpr double identity = __builtin_huge_val();
    SURI_FN static auto merge(auto total, auto value) { return select(value < total || value != value, value, total); }
};

struct Greatest {
    static constexpr double identity = -__builtin_huge_val();
    SURI_FN static auto merge(auto total, auto value) { return select(value > total || value != value, value, total); }
};

/// Rows are cut into segments, and successive segments form groups. Each group is reduced into `lanes` partial results,
/// by one pack on a CPU, and by as many neighbouring threads on a GPU.
template <class Op, class Acc>
struct PartialReduce {
    static constexpr int width = pack_width<double, Acc>;
    static constexpr Index lanes = Acc::shape == Shape::gpu ? 32 : width;
    static constexpr Index segment = 4096;
    static constexpr Index max_groups = 4096;
    using Totals = Pack<double, width>;

    template <Accelerator A, class T>
    SURI_FN void operator()(A const& acc, View<T const, 3> field, Vec<3> segments, Index per_group,
                            View<double> partials) const {
        for (Index const pack : elements(acc, partials.extents() / width)) {
            Index const first = pack * width / lanes * per_group;
            Totals totals = Op::identity;
            auto at = unflatten(first, segments);
            for (Index left = lesser(per_group, product(segments) - first); left > 0; --left, advance(at, segments)) {
                T const* const row = &field(0, at[1], at[2]);
                Index const end = lesser((at[0] + 1) * segment, field.extents()[0]);
                Index x = at[0] * segment + pack * width % lanes;
                for (; x + width <= end; x += lanes)
                    totals = Op::merge(totals, Totals(Pack<T, width>::load(row + x)));
                if (width > 1 && x < end) {
                    Totals const rest(Pack<T, width>::load(row + x, static_cast<int>(end - x)));
                    totals = select(Totals::iota() < end - x, Op::merge(totals, rest), totals);
                }
            }
            totals.store(&partials[pack * width]);
        }
    }
};

/// Overwrites `totals`. Rounding errors grow only with the logarithm of the count.
template <class Op>
double merge_pairwise(double* totals, Index count) {
    for (; count > 1; count = ceil_div(count, 2))
        for (Index i = 0, half = ceil_div(count, 2); i + half < count; ++i)
            totals[i] = Op::merge(Pack<double, 1>(totals[i]), Pack<double, 1>(totals[i + half]))[0];
    return totals[0];
}

template <class Op, class T, int N, class Acc, stencil::Location L>
double reduce(stencil::Field<T, N, Acc, L> const& field) {
    using Kernel = PartialReduce<Op, Acc>;
    auto const& state = state_of(field);
    auto const& queue = queue_of<Acc>(*state->grid);
    auto const points = state->points();
    if (holds_nothing(points))
        return Op::identity;
    if constexpr (L != stencil::Location::cell)
        fill_ghosts(kernels_of<Acc>(), *state);

    Vec<3> const segments{ceil_div(points[0], Kernel::segment), points[1], points[2]};
    Index const per_group = ceil_div(product(segments), Kernel::max_groups);
    Index const count = ceil_div(product(segments), per_group) * Kernel::lanes;
    auto const partials = alloc<double>(queue, count);
    launch(queue, count / Kernel::width, Kernel{}, state->template view<T const>(), segments, per_group,
           partials.view());

    if constexpr (std::same_as<typename Acc::Memory, HostMemory>) {
        wait(queue);
        return merge_pairwise<Op>(partials.data(), count);
    } else {
        std::vector<double> host(static_cast<std::size_t>(count));
        copy(queue, host, partials);
        wait(queue);
        return merge_pairwise<Op>(host.data(), count);
    }
}

} // namespace detail

namespace stencil {

/// The sum over all the field's points, accumulated in double precision.
template <Real T, int N, Backend Acc, Location L>
double sum(Field<T, N, Acc, L> const& field) {
    return detail::reduce<detail::Sum>(field);
}

/// The least value: NaN if any point is NaN, and infinity if there are no points.
template <Real T, int N, Backend Acc, Location L>
T min(Field<T, N, Acc, L> const& field) {
    return static_cast<T>(detail::reduce<detail::Least>(field));
}

/// The greatest value: NaN if any point is NaN, and minus infinity if there are no points.
template <Real T, int N, Backend Acc, Location L>
T max(Field<T, N, Acc, L> const& field) {
    return static_cast<T>(detail::reduce<detail::Greatest>(field));
}

} // namespace stencil
} // namespace suri
