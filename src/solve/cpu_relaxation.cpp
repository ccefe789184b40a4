// Relaxes a matrix with constant coefficients two rows at a time. With two colours, one row has the pass's colour at
// its even indices, and the other row at its odd ones. So the points of both fill one pack, and no lane is wasted.
#include "cpu_rows.hpp"

namespace suri::detail::solver {
namespace {

using AllLanes = std::make_integer_sequence<int, Doubles::width>;

/// Takes the even lanes of one pack and the odd lanes of another.
template <int... Lane>
SURI_FN Doubles interleave(Doubles even, Doubles odd, std::integer_sequence<int, Lane...> /*lanes*/) {
    return Doubles(__builtin_shufflevector(even.lanes(), odd.lanes(), (Lane + Lane % 2 * pack_width)...));
}

/// Returns the pack that begins at the lane `First` of `low`, and goes on into `high`.
template <int First, int... Lane>
SURI_FN Doubles slide(Doubles low, Doubles high, std::integer_sequence<int, Lane...> /*lanes*/) {
    return Doubles(__builtin_shufflevector(low.lanes(), high.lanes(), (First + Lane)...));
}

/// Relaxes the row `in` and the next row, which must have the same coefficients. `Parity` is that of the indices that
/// the first row relaxes.
template <bool HasZ, int Parity>
SURI_FN void relax_pair(MatrixRow<double> in, double const* right, Index right_pitch, double weight, Index lo,
                        Index hi) {
    auto const merge = [](Doubles of_first, Doubles of_second) SURI_ALWAYS_INLINE {
        return Parity == 0 ? interleave(of_first, of_second, AllLanes{}) : interleave(of_second, of_first, AllLanes{});
    };
    auto const load = [merge](double const* from, Index pitch)
                          SURI_ALWAYS_INLINE { return merge(Doubles::load(from), Doubles::load(from + pitch)); };
    Index const row = in.pitches[1];
    Index const plane = in.pitches[2];
    double* const first = in.centre;
    double* const second = first + row;

    // The points of the other colour are each point's neighbours along x, and one of its neighbours along y.
    Index i = lo & -pack_width;
    Doubles others_before = merge(second[i - 1], first[i - 1]);
    Doubles in_first = Doubles::load(first + i);
    Doubles in_second = Doubles::load(second + i);
    auto const relax = [&](Doubles next_in_first, Doubles next_in_second, auto store) SURI_ALWAYS_INLINE {
        auto const others = merge(in_second, in_first);
        Doubles below[] = {slide<pack_width - 1>(others_before, others, AllLanes{}),
                           merge(Doubles::load(first + i - row), in_first), HasZ ? load(first + i - plane, row) : 0};
        Doubles above[] = {slide<1>(others, merge(next_in_second, next_in_first), AllLanes{}),
                           merge(in_second, Doubles::load(second + i + row)), HasZ ? load(first + i + plane, row) : 0};
        in.has_z = HasZ;
        auto const value =
            Relax::relaxed(merge(in_first, in_second), Doubles::load(in.inverse + i),
                           load(right + i, right_pitch) + in.neighbours(AtPack{i}, below, above), weight);
        store(merge(value, in_first), first + i);
        store(merge(in_second, value), second + i);
        others_before = others;
        in_first = next_in_first;
        in_second = next_in_second;
        i += pack_width;
    };
    auto const in_part = [&](Doubles value, double* to) SURI_ALWAYS_INLINE {
        value.store(to, static_cast<int>(greater(lo - i, 0)), static_cast<int>(lesser(hi - i, pack_width)));
    };
    auto const in_full = [](Doubles value, double* to) SURI_ALWAYS_INLINE { value.store(to); };
    if (i < lo && i + pack_width < hi)
        relax(Doubles::load(first + i + pack_width), Doubles::load(second + i + pack_width), in_part);
    while (i + pack_width < hi)
        relax(Doubles::load(first + i + pack_width), Doubles::load(second + i + pack_width), in_full);
    relax(first[i + pack_width], second[i + pack_width], in_part);
}

/// Says whether the rows j and j + 1 have the same coefficients. A symmetric or transposed reading takes some
/// of them from the rows on either side, so those must be alike too.
bool is_like_next_row(Matrix const& matrix, Index j) {
    Index const* const rows = matrix.rows[0] + j;
    return rows[-1] == rows[0] && rows[1] == rows[0] && rows[2] == rows[0];
}

template <bool HasZ>
void relax_in_pairs(Relax const& kernel, Box<3> const& box, CpuSums& sums) {
    for (Index k = box.lo[2]; k < box.hi[2]; ++k) {
        for (Index j = box.lo[1]; j < box.hi[1];) {
            auto const has_pair = [&] { return j + 1 < box.hi[1] && is_like_next_row(kernel.matrix, j); };
            if (!has_pair()) {
                kernel(j++, k, PackRow{box.lo[0], box.hi[0], sums});
                continue;
            }
            auto in = uniform(row_of(kernel.matrix, kernel.reading, kernel.z, j, k));
            bool const begins_even = kernel.wanted_along_x(j, k) == 0;
            Index const pitch = kernel.b.pitches[1];
            for (; has_pair(); j += 2, in.centre += 2 * in.pitches[1]) {
                if (begins_even)
                    relax_pair<HasZ, 0>(in, kernel.b.row(j, k), pitch, kernel.over_relaxation, box.lo[0], box.hi[0]);
                else
                    relax_pair<HasZ, 1>(in, kernel.b.row(j, k), pitch, kernel.over_relaxation, box.lo[0], box.hi[0]);
            }
        }
    }
}

} // namespace

void sweep_rows(Relax const& kernel, Box<3> const& box, CpuSums& sums) {
    if (kernel.starts_from_zero || !kernel.matrix.has_uniform_rows || kernel.colours.count != 2)
        return sweep_rows<Relax>(kernel, box, sums);
    (kernel.matrix.dimensions == 3 ? relax_in_pairs<true> : relax_in_pairs<false>)(kernel, box, sums);
}

} // namespace suri::detail::solver
