// Sources and receivers. Each lies anywhere in the grid, and is tied to the nearest points of its field by the weights
// of linear interpolation along each axis.
#pragma once

#include <suri/kernel/math.hpp>
#include <suri/run/run.hpp>

namespace suri {
namespace detail {

/// Ties a site to a point of a field. On the device, a site is either a source or a single weight of a receiver.
struct InterpolationWeight {
    SURI_FN Index offset(Vec<3> const& pitches) const { return dot(point + Vec<3>(beyond), pitches); }

    Vec<3> point;
    Index site;
    double factor;
    Vec<3, int> beyond{}; ///< This leads from the point to the ghost that a receiver reads in its place.
};

/// The weights come in groups that each have one result, so that no two threads add to one place, and the order of each
/// sum is fixed.
struct WeightGroups {
    InterpolationWeight const* weights;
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
            InterpolationWeight const* const first = groups.weights + groups.starts[group];
            double total = 0;
            for (InterpolationWeight const* weight = first; weight != groups.weights + groups.starts[group + 1];
                 ++weight)
                total = fma(weight->factor,
                            groups.injects ? groups.sites[weight->site]
                                           : load_element(groups.type, groups.field, weight->offset(groups.pitches)),
                            total);
            if (!groups.injects)
                groups.sites[first->site] = total;
            else
                add_element(groups.type, groups.field, first->offset(groups.pitches), total);
        }
    }
};

template <Backend Acc>
void launch_weights(GridState const& grid, WeightGroups const& groups) {
    launch(queue_of<Acc>(grid), groups.count, ApplyWeights{}, groups);
}

struct PointSet {
    template <class T, int N, class Acc, stencil::Location L>
    PointSet(stencil::Field<T, N, Acc, L> const& of, std::vector<Vec<N, double>> const& at)
        : field(state_of(of)), walled(field), kernels(kernels_of<Acc>()), launch(&launch_weights<Acc>) {
        static_assert(spans_all(L), "a source or receiver needs a whole field, and not a profile or a slab");
        positions.reserve(at.size());
        for (auto const& position : at)
            positions.push_back(with_rank<3>(position, 0));
    }

    FieldPart field;
    /// The weights obey this field's boundary conditions. It differs from `field` in a derivative.
    Shared<FieldState> walled;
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
/// Replaces the samples on this rank alone.
void replace_recorded(StageState const& receivers, std::vector<double> const& samples);
Index receiver_count(StageState const& receivers);

/// Records what a stage of sources or receivers was made from.
struct PointOrigin {
    PointSet points;
    Shared<StageState> formula{};
    Box<3> box{};                       ///< This is the hull of the points that have a weight.
    std::vector<Vec<3, int>> offsets{}; ///< This lists each `beyond` that any weight has.
};

PointOrigin const& origin_of(StageState const& stage);

/// Returns the weights that a time block on this rank applies, in the order of their points in memory.
std::vector<InterpolationWeight> const& weights_of(StageState const& stage);

/// Makes the transpose of receivers. That is a source which, at each run, adds one row of the samples that it was fed,
/// starting with the last row. It has only those weights of the receivers that read at `offset` from their points, and
/// it adds to the points themselves.
Shared<StageState> make_feeder(PointSet const& points, Vec<3, int> const& offset);
void feed(StageState const& feeder, std::vector<double> const& samples);

} // namespace detail

namespace stencil {

/// Makes a stage that adds what `functor(args...)` returns to the field, at each of the positions. Among `args`,
/// `position` is the source's position, and the x of `point_index` is the source's number.
template <Real T, int N, Backend Acc, Location L, std::copy_constructible Functor, std::copy_constructible... Args>
    requires(!std::same_as<Functor, std::vector<double>>)
Stage<Acc> sources(Field<T, N, Acc, L> const& field, std::type_identity_t<std::vector<Vec<N, double>>> const& positions,
                   Functor const& /*functor*/, Args const&... args) {
    return Stage<Acc>(detail::make_source(
        {field, positions},
        detail::make_formula<detail::Use::source, Acc, N, 0, Functor>(detail::state_of(field)->grid, args...)));
}

/// Makes sources from a table that has a row for each step number, with a sample for each source. Steps beyond the
/// table add nothing.
template <Real T, int N, Backend Acc, Location L>
Stage<Acc> sources(Field<T, N, Acc, L> const& field, std::type_identity_t<std::vector<Vec<N, double>>> const& positions,
                   std::vector<double> const& samples) {
    return Stage<Acc>(detail::make_source({field, positions}, samples));
}

/// This stage records a field at some positions each time that it runs.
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

/// Returns, on every rank, a row for each time that the stage has run, with a sample for each receiver.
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
