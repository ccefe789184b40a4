// Fills ghosts in patches that each need only one reflection, so that the loops over them are simple.
#include <suri/boundary/cpu_fill.hpp>
#include <suri/simd/instructions.hpp>

#include <cmath>

namespace suri::detail {
namespace {

/// A processor fetches the lines of stores one after another, so the ghosts at the ends of rows are prefetched.
constexpr Index rows_ahead = 12;

/// A patch is a box of ghosts whose anchors lie a fixed distance away.
struct Patch {
    Box<3> box;
    Index distance = 0;  ///< This counts elements.
    bool varies = false; ///< If a formula or a fitted wall is involved, no one reflection serves all ghosts.
    Reflection reflection{};

    /// A periodic copy must not flush a subnormal number, since a number that travels to another rank is not flushed
    /// either.
    bool copies() const { return reflection.scale == 1 && reflection.offset == 0 && std::signbit(reflection.offset); }
};

template <class T>
T* first_ghost(Ghosts const& ghosts, Patch const& patch) {
    return static_cast<T*>(ghosts.data) + dot(patch.box.lo, ghosts.pitches);
}

/// Returns the patch's ghosts at index `i` along the axis, whose anchors lie at index `anchor`.
[[gnu::always_inline]] inline Patch layer_of(Ghosts const& ghosts, Patch const& patch, int axis, Index i,
                                             Index anchor) {
    auto const& along = ghosts.axes[axis];
    auto const with = [&](Vec<3> const& corner, Index index) {
        return Vec<3>{axis == 0 ? index : corner[0], axis == 1 ? index : corner[1], axis == 2 ? index : corner[2]};
    };
    bool const varies = patch.varies || along.values(i) != nullptr || along.is_fitted(i);
    return {{with(patch.box.lo, i), with(patch.box.hi, i + 1)},
            patch.distance + (anchor - i) * ghosts.pitches[axis],
            varies,
            varies ? patch.reflection : patch.reflection.then(along.reflection(i))};
}

template <class T>
[[gnu::noinline]] void fill_patch(Ghosts const& ghosts, Patch const& patch, auto const reflection) {
    auto const [nx, ny, nz] = patch.box.extents();
    Index const row = ghosts.pitches[1];
    Index const plane = ghosts.pitches[2];
    Index const distance = patch.distance;
    T* const first = first_ghost<T>(ghosts, patch);
    for (Index z = 0; z < nz; ++z) {
        T* to = first + z * plane;
        if (nx == 1) {
#pragma GCC unroll 2
            for (Index y = 0; y < ny; ++y, to += row) {
                prefetch(to, rows_ahead * row * Index{sizeof(T)});
                *to = reflection(to[distance]);
            }
            continue;
        }
        for (Index y = 0; y < ny; ++y, to += row) {
            T* __restrict const ghost = to;
            T const* __restrict const anchor = to + distance;
            for (Index x = 0; x < nx; ++x)
                ghost[x] = reflection(anchor[x]);
        }
    }
}

/// Fills a layer of ghosts at both ends of the same rows in one go. The end of one row shares its cache line with the
/// start of the next.
template <class T>
[[gnu::noinline]] void fill_both_ends(Ghosts const& ghosts, Patch const& low, auto const from_low, Patch const& high,
                                      auto const from_high) {
    auto const [nx, ny, nz] = low.box.extents();
    Index const row = ghosts.pitches[1];
    Index const plane = ghosts.pitches[2];
    Index const low_anchor = low.distance;
    Index const high_ghost = high.box.lo[0] - low.box.lo[0];
    Index const high_anchor = high_ghost + high.distance;
    T* const first = first_ghost<T>(ghosts, low);
    for (Index z = 0; z < nz; ++z) {
        T* to = first + z * plane;
#pragma GCC unroll 2
        for (Index y = 0; y < ny; ++y, to += row) {
            prefetch(to, rows_ahead * row * Index{sizeof(T)});
            T const at_low = from_low(to[low_anchor]);
            to[high_ghost] = from_high(to[high_anchor]);
            to[0] = at_low;
        }
    }
}

/// Fills a layer of fitted ghosts that lie beyond one wall only, with the same bits as `Ghosts::fill` gives.
template <class T>
void fill_fitted_layer(Ghosts const& ghosts, Box<3> const& box, int axis) {
    auto const& along = ghosts.axes[axis];
    Index const layer = box.lo[axis];
    int const terms = along.terms(layer);
    double const* const weights = along.row(layer) + 1;
    Index const inwards = layer < along.first ? ghosts.pitches[axis] : -ghosts.pitches[axis];
    Index const outermost = (along.source(layer, 0) - layer) * ghosts.pitches[axis];
    bool const has_formula = along.values(layer) != nullptr;
    double const offset = along.offset(layer, box.lo);
    for (Index z = box.lo[2]; z < box.hi[2]; ++z) {
        for (Index y = box.lo[1]; y < box.hi[1]; ++y) {
            T* const row = static_cast<T*>(ghosts.data) + y * ghosts.pitches[1] + z * ghosts.pitches[2];
            if (axis == 0)
                prefetch(row + layer + outermost, rows_ahead * ghosts.pitches[1] * Index{sizeof(T)});
            for (Index x = box.lo[0]; x < box.hi[0]; ++x) {
                double sum = has_formula ? along.offset(layer, {x, y, z}) : offset;
                for (int nth = 0; nth < terms; ++nth)
                    if (weights[nth] != 0)
                        sum += GhostAxis::times(weights[nth], row[x + outermost + nth * inwards]);
                row[x] = static_cast<T>(sum);
            }
        }
    }
}

/// Calls `use` with a function that applies the patch's reflection.
void with_reflection(Patch const& patch, auto const& use) {
    if (patch.copies())
        use([](auto value) { return value; });
    else
        use(patch.reflection);
}

void fill(Ghosts const& ghosts, Patch const& patch) {
    if (patch.varies) {
        Vec<3> at;
        do
            ghosts.fill(patch.box.lo + at);
        while (advance(at, patch.box.extents()));
    } else {
        with_element(ghosts.type, [&]<class T>(T) {
            with_reflection(patch, [&](auto reflection) { fill_patch<T>(ghosts, patch, reflection); });
        });
    }
}

void fill(Ghosts const& ghosts, Patch const& low, Patch const& high) {
    with_element(ghosts.type, [&]<class T>(T) {
        with_reflection(low, [&](auto from_low) {
            with_reflection(high, [&](auto from_high) { fill_both_ends<T>(ghosts, low, from_low, high, from_high); });
        });
    });
}

/// Fills the ghosts along `Axis` and later axes that are anchored in the patch.
template <int Axis>
void fill_around(Ghosts const& ghosts, Patch const& patch) {
    if constexpr (Axis < 3) {
        auto const& along = ghosts.axes[Axis];
        auto const is_anchored = [&](Index i) {
            return i >= along.lo && i < along.hi && along.anchor(i) >= patch.box.lo[Axis] &&
                   along.anchor(i) < patch.box.hi[Axis];
        };
        auto const layer = [&](Index i) { return layer_of(ghosts, patch, Axis, i, along.anchor(i)); };
        for (Index depth = 0; depth < greater(along.first - along.lo, along.hi - along.last); ++depth) {
            Index const ends[] = {along.first - 1 - depth, along.last + depth};
            bool const together = Axis == 0 && is_anchored(ends[0]) && is_anchored(ends[1]) &&
                                  along.low_values == nullptr && along.high_values == nullptr &&
                                  along.low.points + along.high.points == 0;
            if (together)
                fill(ghosts, layer(ends[0]), layer(ends[1]));
            for (Index const i : ends) {
                if (!is_anchored(i))
                    continue;
                auto const side = layer(i);
                if (along.is_fitted(i) && intersection(patch.box, ghosts.owned()) == patch.box)
                    (ghosts.type == ElementType::float32 ? fill_fitted_layer<float>
                                                         : fill_fitted_layer<double>)(ghosts, side.box, Axis);
                else if (!together)
                    fill(ghosts, side);
                fill_around<Axis + 1>(ghosts, side);
            }
        }
        fill_around<Axis + 1>(ghosts, patch);
    }
}

} // namespace

void fill_box(Ghosts const& ghosts, Box<3> const& box) {
    // Each layer of ghosts along x touches the ends of all rows, and the ends of this many rows stay in cache.
    constexpr Index slice_rows = 256;
    auto const anchors = intersection(box, ghosts.owned());
    if (anchors.empty())
        return;
    if (auto const& along = ghosts.axes[0]; along.first - along.lo <= 1 && along.hi - along.last <= 1)
        return fill_around<0>(ghosts, {anchors});
    int const axis = anchors.extents()[2] > 1 ? 2 : 1;
    Index const thickness = axis == 2 ? ceil_div(slice_rows, anchors.extents()[1]) : slice_rows;
    for (auto slice = anchors; slice.lo[axis] < anchors.hi[axis]; slice.lo[axis] += thickness) {
        slice.hi[axis] = lesser(slice.lo[axis] + thickness, anchors.hi[axis]);
        fill_around<0>(ghosts, {slice});
    }
}

} // namespace suri::detail
