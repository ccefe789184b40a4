// Another code's split and arrays, of random shapes.
#pragma once

#include <support/catch.hpp>
#include <support/model.hpp>

#include <algorithm>
#include <cmath>
#include <memory>

namespace test {

class HostArrays {
public:
    explicit HostArrays(unsigned seed) : random_(seed + 1000) {}

    /// Uneven cuts, some of which leave a rank nothing, and the ranks in another order than Suri's.
    template <int N>
    suri::Box<N> own_cells(st::Split const& split, suri::Vec<N> const& cells) {
        Index const parts[] = {std::max(split.x, 1), std::max(split.y, 1), std::max(split.z, 1)};
        Index place = st::rank_number(split.ranks);
        suri::Box<N> own;
        for (int axis = N - 1; axis >= 0; place /= parts[axis--]) {
            std::vector<Index> cuts{0, cells[axis]};
            for (Index part = 1; part < parts[axis]; ++part)
                cuts.push_back(draw(cells[axis] + 1));
            std::ranges::sort(cuts);
            own.lo[axis] = cuts[static_cast<std::size_t>(place % parts[axis])];
            own.hi[axis] = cuts[static_cast<std::size_t>(place % parts[axis] + 1)];
        }
        return own;
    }

    bool leaves_to_suri() { return draw(5) == 0; }

    /// A field of zeros, on an array that ends at its last ghost. Its ghosts and gaps begin as NaN, or as 255.
    template <class T, class Acc, int N, st::Location L>
    auto wrap(st::Grid<Acc, N> const& grid, char const* name, st::At<L> at, st::Walls const& walls) {
        auto const points = st::local_box(st::make_field<T>(grid, name, at)).extents();
        auto const cells = st::local_box(st::make_field<T>(grid, name)).extents();
        Index const kind = draw(8); // mostly with the others' strides, but also dense or interleaved
        auto const extents = points + 2 * ghosts_;
        suri::Vec<N> pitches = suri::Vec<N>::all(kind == 0 ? 2 : 1);
        for (int axis = 1; axis < N; ++axis)
            pitches[axis] = pitches[axis - 1] * (kind < 3 ? extents : cells + 2 * ghosts_ + 1)[axis - 1];
        auto const values = std::make_shared<std::vector<T>>(suri::detail::dot(extents - 1, pitches) + 1, blank<T>());
        auto const field = st::wrap(grid, name, suri::View<T, N>(values->data(), extents, pitches),
                                    {.ghosts = ghosts_, .walls = walls}, at);
        st::assign(field, 0);
        reloads_.emplace_back([=] {
            st::fetch(field);
            auto kept = *values;
            st::assign(field, 7);
            std::ranges::copy(kept, values->begin());
            st::mark_changed(field);
            for (suri::Vec<N> at_point; product(points) > 0;) {
                kept[static_cast<std::size_t>(suri::detail::dot(at_point, pitches))] = blank<T>();
                if (!suri::detail::advance(at_point, extents))
                    break;
            }
            CHECK(std::ranges::all_of(kept, [](T value) { return std::isnan(value) || value == blank<T>(); }));
        });
        return field;
    }

    /// Replaces each field's values with what its array holds, and checks that the gaps are untouched.
    void reload() const {
        for (auto const& action : reloads_)
            action();
    }

private:
    template <class T>
    static T blank() {
        return std::is_integral_v<T> ? std::numeric_limits<T>::max() : std::numeric_limits<T>::quiet_NaN();
    }

    Index draw(Index count) { return static_cast<Index>(random_()) % count; }

    std::mt19937 random_;
    Index ghosts_ = 2 + draw(3) * draw(6);
    std::vector<std::function<void()>> reloads_;
};

} // namespace test
