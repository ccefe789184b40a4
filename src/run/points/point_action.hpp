// The base classes of sources and receivers, which apply interpolation weights to a field.
#pragma once

#include <suri/grid/storage.hpp>
#include <suri/run/points.hpp>

#include <algorithm>
#include <span>
#include <tuple>

namespace suri::detail {

/// Returns a key that sorts points into their order in memory.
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
    Index values_per_run; ///< There is one value for each source, or for each weight of a receiver.
    /// These are sorted by point. A source has the weights of all ranks, since in a time block the ranks compute each
    /// other's halos.
    std::vector<InterpolationWeight> ordered_weights;

protected:
    /// `weights` are those of all ranks. A source adds up the weights of each point, and a receiver keeps each weight
    /// apart.
    PointAction(PointSet const& points, std::vector<InterpolationWeight> weights, bool injects);
    ~PointAction() = default;

    /// `values` has an entry for each site that a weight names.
    void apply(FieldState const& field, double* values) const;

private:
    bool injects_;
    Index groups_ = 0;
    Shared<Allocation> weights_;
    Shared<Allocation> starts_;
};

/// Represents one run of sources or receivers in a time block, where each tile serves the weights that lie in it. It
/// keeps the buffer that is the field's first when it is made.
class BoxWeights : public BoxAction {
protected:
    BoxWeights(FieldState const& field, std::span<InterpolationWeight const> weights)
        : type(field.type), data(field.data()), weights_(weights), pitches_(field.layout.pitches) {}

    ~BoxWeights() = default;

    /// Calls `use(weight, offset)` for each weight in the box, with the offset of its point in the buffer.
    void for_weights(Box<3> const& box, Vec<3> const& shift, auto const& use) const {
        auto const first_from = [&](auto start, Vec<3> const& point) {
            return std::ranges::lower_bound(start, weights_.end(), place_of(point), {},
                                            [](InterpolationWeight const& other) { return place_of(other.point); });
        };
        auto const last = place_of(box.hi - 1);
        for (auto weight = first_from(weights_.begin(), box.lo);
             weight != weights_.end() && place_of(weight->point) <= last;) {
            auto const [x, y, z] = weight->point;
            if (box.contains(weight->point)) {
                use(*weight, weight->offset(pitches_) + dot(shift, pitches_));
                ++weight;
            } else if (y >= box.hi[1]) {
                weight = first_from(weight, {box.lo[0], box.lo[1], z + 1});
            } else {
                weight = first_from(weight, {box.lo[0], greater(x < box.lo[0] ? y : y + 1, box.lo[1]), z});
            }
        }
    }

    ElementType type;
    void* data;

private:
    std::span<InterpolationWeight const> weights_;
    Vec<3> pitches_;
};

/// Completes a stage of sources or receivers.
Shared<StageState> point_stage(StageBuilder& builder, Shared<PointAction> const& action,
                               std::vector<double> const& samples = {});

} // namespace suri::detail
