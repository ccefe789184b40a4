// Metrics, which are the coefficients that vary along a stretched axis. A stage holds each metric that it uses as a
// hidden profile, so sweeps, generated code and gradients read it like any other field.
#pragma once

#include <suri/core/macros.hpp>

#include <cstdint>

namespace suri::detail {

enum class MetricKind : std::uint8_t {
    position,
    width,
    inverse_width,
    /// This is the point's weight in a mean: its width within the walls, over the axis's mean spacing.
    measure,
    /// This is the distance to the next place below (0) or above (1), which is half a cell away.
    to_edge,
    // These are the weights of an operator's points.
    mean,
    series_mean, ///< Each of two points counts by its own part of the distance between them.
    staggered,
    centred,
    second,
    upwind_centre,
    upwind_bias,
    // These are the `weno_coefficients` of the state below or above a face.
    weno_left,
    weno_right
};

/// Names one coefficient. Its entry `i` serves the result at index `i`.
struct Metric {
    /// Packs the name into a template argument. Successive coefficients of an operator have successive keys.
    SURI_FN constexpr int key() const {
        return nth | order << 4 | static_cast<int>(kind) << 8 | (on_faces ? 1 << 12 : 0) | axis << 13;
    }

    SURI_FN static constexpr Metric of(int key) {
        return {static_cast<MetricKind>(key >> 8 & 15), key >> 13, (key >> 12 & 1) != 0, key >> 4 & 15, key & 15};
    }

    /// Says whether the operator moves its result by half a cell.
    SURI_FN constexpr bool moves() const {
        return kind == MetricKind::mean || kind == MetricKind::series_mean || kind == MetricKind::staggered;
    }

    /// The operator reads this many points, from the offset `first_point` on.
    SURI_FN constexpr int points() const { return moves() ? order : order + 1; }
    SURI_FN constexpr int first_point() const { return (moves() && on_faces ? 1 : 0) - order / 2; }

    MetricKind kind;
    int axis;
    bool on_faces; ///< This is where the operand lies.
    int order = 0;
    int nth = 0;
};

/// Gives each metric a slot after the stage's own arguments, when it is first used.
template <int Axes>
struct MetricSlots {
    static constexpr int axes = Axes;
    static constexpr int capacity = 128;

    SURI_FN constexpr int slot_of(int key) {
        int nth = 0;
        while (nth < count && keys[nth] != key)
            ++nth;
        if (nth == count && count < capacity)
            keys[count++] = key;
        return first + nth;
    }

    int first = 0;
    int count = 0;
    int keys[capacity]{};
};

/// A grid with equal cells has no metrics.
template <>
struct MetricSlots<0> {
    static constexpr int axes = 0;
};

} // namespace suri::detail
