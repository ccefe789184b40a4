// What sources and receivers share.
#pragma once

#include <suri/grid/storage.hpp>
#include <suri/run/points.hpp>

#include <algorithm>
#include <span>
#include <tuple>

namespace suri::detail {

/// The order of points in memory.
inline auto place_of(Vec<3> const& point) {
    return std::tuple(point[2], point[1], point[0]);
}

template <class T>
Shared<Allocation> upload(FieldState const& field, std::vector<T> const& values) {
    auto const bytes = static_cast<Index>(values.size() * sizeof(T));
    auto const memory = allocate_zeroed(*field.grid, greater(bytes, 8), "the points of field", field.name);
    copy_now(*field.grid, memory->data(), values.data(), bytes);
    return memory;
}

class PointAction : public Action {
public:
    PointOrigin origin;
    Index sites;
    Index values_per_run; ///< one for each source, or for each tap of a receiver

protected:
    /// `taps` are those of all ranks. A source adds up those of each point, and a receiver keeps each apart.
    PointAction(PointSet const& points, std::vector<InterpolationWeight> taps, bool injects);
    ~PointAction() = default;

    /// `values` has one for each site that a tap names.
    void apply(FieldState const& field, double* values) const;

    /// By point. A source has those of all ranks, since in fused steps they compute each other's halos.
    std::vector<InterpolationWeight> ordered_taps;

private:
    bool injects_;
    Index groups_ = 0;
    Shared<Allocation> taps_;
    Shared<Allocation> starts_;
};

/// One run of sources or receivers in a batch, where each tile serves the taps that lie in it. It keeps the field's
/// buffer as it is now.
class BoxWeights : public BoxAction {
protected:
    BoxWeights(FieldState const& field, std::span<InterpolationWeight const> taps)
        : type(field.type), data(field.data()), taps_(taps), pitches_(field.layout.pitches) {}

    ~BoxWeights() = default;

    /// `use(tap, offset)` gets each one in the box, and where its point lies.
    void for_taps(Box<3> const& box, Vec<3> const& shift, auto const& use) const {
        auto const first_from = [&](auto start, Vec<3> const& point) {
            return std::ranges::lower_bound(start, taps_.end(), place_of(point), {},
                                            [](InterpolationWeight const& other) { return place_of(other.point); });
        };
        auto const last = place_of(box.hi - 1);
        for (auto tap = first_from(taps_.begin(), box.lo); tap != taps_.end() && place_of(tap->point) <= last;) {
            auto const [x, y, z] = tap->point;
            if (box.contains(tap->point)) {
                use(*tap, tap->offset(pitches_) + dot(shift, pitches_));
                ++tap;
            } else if (y >= box.hi[1]) {
                tap = first_from(tap, {box.lo[0], box.lo[1], z + 1});
            } else {
                tap = first_from(tap, {box.lo[0], greater(x < box.lo[0] ? y : y + 1, box.lo[1]), z});
            }
        }
    }

    ElementType type;
    void* data;

private:
    std::span<InterpolationWeight const> taps_;
    Vec<3> pitches_;
};

/// Completes a stage of sources or receivers.
Shared<StageState> point_stage(StageBuilder& builder, Shared<PointAction> const& action,
                               std::vector<double> const& samples = {});

} // namespace suri::detail
