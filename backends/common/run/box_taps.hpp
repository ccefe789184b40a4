// Sources and receivers in a batch, where each tile serves the points that lie in it.
#pragma once

#include <suri/run/points.hpp>

#include <algorithm>
#include <functional>
#include <tuple>

namespace suri::detail {

/// The order of points in memory.
inline auto place_of(Vec<3> const& point) {
    return std::tuple(point[2], point[1], point[0]);
}

/// Taps in the order of their points, with the field's buffer as it is now.
class BoxTaps : public BoxAction {
protected:
    BoxTaps(FieldState const& field, std::vector<Tap> taps)
        : type(field.type), data(field.data()), taps_(std::move(taps)), pitches_(field.layout.pitches) {}

    ~BoxTaps() = default;

    /// `use(tap, offset)` gets each one in the box, and where its point lies.
    void for_taps(Box<3> const& box, Vec<3> const& shift, auto const& use) const {
        auto tap = std::ranges::lower_bound(taps_, place_of(box.lo), {},
                                            [](Tap const& other) { return place_of(other.point); });
        for (; tap != taps_.end() && place_of(tap->point) <= place_of(box.hi - 1); ++tap)
            if (box.contains(tap->point))
                use(*tap, dot(tap->point + shift, pitches_));
    }

    ElementType type;
    void* data;

private:
    std::vector<Tap> taps_;
    Vec<3> pitches_;
};

/// Each tap's weight is all that its point gets.
class BoxSource final : public BoxTaps {
public:
    BoxSource(FieldState const& field, std::vector<Tap> const& totals) : BoxTaps(field, totals) {}

    void run(Box<3> const& box, Vec<3> const& shift) override {
        for_taps(box, shift, [&](Tap const& tap, Index at) { add_element(type, data, at, tap.weight); });
    }
};

/// Fills a row, and hands it to `keep` at the end.
class BoxReceivers final : public BoxTaps {
public:
    BoxReceivers(FieldState const& field, std::vector<Tap> const& taps, Index width,
                 std::function<void(std::vector<double> const&)> keep)
        : BoxTaps(field, taps), row_(static_cast<std::size_t>(width)), keep_(std::move(keep)) {}

    void run(Box<3> const& box, Vec<3> const& shift) override {
        for_taps(box, shift, [&](Tap const& tap, Index at) {
            row_[static_cast<std::size_t>(tap.site)] = load_element(type, data, at);
        });
    }

    void finish() override { keep_(row_); }

private:
    std::vector<double> row_;
    std::function<void(std::vector<double> const&)> keep_;
};

} // namespace suri::detail
