// Sources and receivers. Each lies anywhere in the grid, and is tied to the nearest points of its field by the weights
// of linear interpolation along each axis.
#pragma once

#include <suri/kernel/math.hpp>
#include <suri/run/run.hpp>

namespace suri {
namespace detail {

/// Ties a site to a point. On the device, a site is a source, or one tap of a receiver.
struct InterpolationWeight {
    SURI_FN Index offset(Vec<3> const& pitches) const { return dot(point + Vec<3>(beyond), pitches); }

    Vec<3> point;
    Index site;
    double weight;
    Vec<3, int> beyond{}; ///< the way from the point to the ghost that a receiver reads in its place
};

/// The taps come in groups that each have one result, so that no two threads add to one place, and the order is fixed.
struct WeightGroups {
    InterpolationWeight const* taps;
    Index const* starts;
    Index count;
    bool injects;
    double* sites;
    void* field;
    ElementType type;
    Vec<3> pitches;
};

SURI_FN void add_element(ElementType type, void* field, Index at, double amount) {
    if (type == ElementType::float32)
        static_cast<float*>(field)[at] += static_cast<float>(amount);
    else
        static_cast<double*>(field)[at] += amount;
}

struct ApplyWeights {
    template <Accelerator A>
    SURI_FN void operator()(A const& acc, WeightGroups const& groups) const {
        for (Index const group : elements(acc, groups.count)) {
            InterpolationWeight const* const first = groups.taps + groups.starts[group];
            double total = 0;
            for (InterpolationWeight const* tap = first; tap != groups.taps + groups.starts[group + 1]; ++tap)
                total = fma(tap->weight,
                            groups.injects ? groups.sites[tap->site]
                                           : load_element(groups.type, groups.field, tap->offset(groups.pitches)),
                            total);
            if (!groups.injects)
                groups.sites[first->site] = total;
            else
                add_element(groups.type, groups.field, first->offset(groups.pitches), total);
        }
    }
};

template <Backend Acc>
void launch_taps(GridState const& grid, WeightGroups const& groups) {
    launch(queue_of<Acc>(grid), groups.count, ApplyWeights{}, groups);
}

struct PointSet {
    template <class T, int N, class Acc, stencil::Location L>
    PointSet(stencil::Field<T, N, Acc, L> const& of, std::vector<Vec<N, double>> const& at)
        : field(state_of(of)), walled(field), kernels(kernels_of<Acc>()), launch(&launch_taps<Acc>) {
        static_assert(spans_all(L), "a source or receiver needs a whole field, and not a profile or a slab");
        positions.reserve(at.size());
        for (auto const& position : at)
            positions.push_back(with_rank<3>(position, 0));
    }

    FieldPart field;
    Shared<FieldState> walled; ///< the field whose boundary conditions the taps obey; a derivative may use another
    Kernels kernels;
    void (*launch)(GridState const&, WeightGroups const&);
    std::vector<Vec<3, double>> positions;
};

Shared<StageState> make_source(PointSet const& points, Shared<StageState> const& formula);
Shared<StageState> make_source(PointSet const& points, std::vector<double> const& samples);
Shared<StageState> make_receivers(PointSet const& points);
std::vector<double> const& recorded(StageState const& receivers);
std::vector<double> copy_of_recorded(StageState const& receivers);
void forget_recorded(StageState const& receivers);
/// It involves no other rank.
void replace_recorded(StageState const& receivers, std::vector<double> const& samples);
Index receiver_count(StageState const& receivers);

/// What a source or receivers were made from.
struct PointOrigin {
    PointSet points;
    Shared<StageState> formula{};
    Box<3> box{};                       ///< the hull of the taps' points
    std::vector<Vec<3, int>> offsets{}; ///< each `beyond` that a tap has
};

PointOrigin const& origin_of(StageState const& stage);

/// The transpose of receivers: a source that adds a row of the samples that it was fed at each run, the last row first.
/// It has those of their taps that read at `offset` from their points, and adds to the points themselves.
Shared<StageState> make_feeder(PointSet const& points, Vec<3, int> const& offset);
void feed(StageState const& feeder, std::vector<double> const& samples);

} // namespace detail

namespace stencil {

/// A stage that adds what `functor(args...)` returns to the field, at each of the positions. Among `args`, `position`
/// is the source's own, and the x of `point_index` its number.
template <Real T, int N, Backend Acc, Location L, std::copy_constructible Functor, std::copy_constructible... Args>
    requires(!std::same_as<Functor, std::vector<double>>)
Stage<Acc> sources(Field<T, N, Acc, L> const& field, std::type_identity_t<std::vector<Vec<N, double>>> const& positions,
                   Functor const& /*functor*/, Args const&... args) {
    return Stage<Acc>(detail::make_source(
        {field, positions},
        detail::make_formula<detail::Use::source, Acc, N, Functor>(detail::state_of(field)->grid, args...)));
}

/// Likewise, from a table with a row for each step number, and in it a sample for each source. Later steps add nothing.
template <Real T, int N, Backend Acc, Location L>
Stage<Acc> sources(Field<T, N, Acc, L> const& field, std::type_identity_t<std::vector<Vec<N, double>>> const& positions,
                   std::vector<double> const& samples) {
    return Stage<Acc>(detail::make_source({field, positions}, samples));
}

/// A stage that records a field at some positions, each time that it runs.
template <Backend Acc>
class Receivers : public Stage<Acc> {
public:
    using Stage<Acc>::Stage;
};

template <Real T, int N, Backend Acc, Location L>
Receivers<Acc> receivers(Field<T, N, Acc, L> const& field,
                         std::type_identity_t<std::vector<Vec<N, double>>> const& positions) {
    return Receivers<Acc>(detail::make_receivers({field, positions}));
}

/// On every rank, a row for each time that the stage has run, and in it a sample for each receiver.
template <Backend Acc>
std::vector<double> traces(Receivers<Acc> const& stage) {
    return detail::copy_of_recorded(*detail::state_of(stage));
}

template <Backend Acc>
void clear_traces(Receivers<Acc> const& stage) {
    detail::forget_recorded(*detail::state_of(stage));
}

} // namespace stencil
} // namespace suri
