// Assembles and factorises bands on a CPU, for many columns at once.
#include "cpu_rows.hpp"

#include <suri/grid/boxes.hpp>

#include <span>

namespace suri::detail::solver {
namespace {

/// Returns the points whose stencils meet no wall, and fit into the band as they are.
Box<3> clear_of_walls(AssembleBand const& kernel) {
    auto const& couplings = kernel.couplings;
    Box<3> all{{}, couplings.region.extents()};
    auto clear = all;
    for (auto const& entry : std::span(couplings.entries, static_cast<std::size_t>(couplings.count)))
        clear = intersection(clear, moved_by(all, 0 - entry.offset));
    return kernel.band.is_periodic ? Box<3>{} : clear;
}

void assemble_row(AssembleBand const& kernel, Index j, Index k, PackRow const& row) {
    auto const& band = kernel.band;
    auto const& couplings = kernel.couplings;
    auto const diagonal = [&](Index by) {
        return band.diagonals[band.width + by].data + dot(Vec<3>(0, j, k), band.pitches);
    };
    for (Index by = -band.width; by <= band.width; ++by)
        row.assign(diagonal(by), [](AtPack /*at*/) { return Doubles(0); });
    for (auto const& [values, offset] : std::span(couplings.entries, static_cast<std::size_t>(couplings.count))) {
        double* const to = diagonal(offset[band.axis]);
        double const* const from = &values[couplings.region.lo + Vec<3>(0, j, k)];
        if (values.pitches[0] == 0)
            row.assign(to, [=, same = *from](AtPack at) { return at(to) - same; });
        else
            row.assign(to, [=](AtPack at) { return at(to) - at(from); });
    }
    Index faults = 0;
    for (Index by = -band.width; by <= band.width; ++by)
        row.each([&, values = diagonal(by)](Index i) { faults += is_finite(values[i]) ? 0 : 1; });
    row.sums.add(AssembleBand::non_finite, static_cast<double>(faults));
}

/// These columns stand side by side along x.
struct AdjacentColumns {
    SURI_FN static Doubles load(double const* from) { return Doubles::load(from); }
    SURI_FN static void store(double* to, Doubles value) { value.store(to); }
};

/// These columns run along x, in successive rows.
struct StackedColumns {
    SURI_FN Doubles load(double const* from) const {
        return load(from, std::make_integer_sequence<int, Doubles::width>{});
    }

    template <int... Lane>
    SURI_FN Doubles load(double const* from, std::integer_sequence<int, Lane...> /*lanes*/) const {
        return Doubles(typename Doubles::Lanes{from[Lane * pitch]...});
    }

    SURI_FN void store(double* to, Doubles value) const {
#pragma GCC unroll 8
        for (int lane = 0; lane < pack_width; ++lane)
            to[lane * pitch] = value[lane];
    }

    Index pitch;
};

/// Factorises `count` packs of columns that lie along the axis `across`. Taking turns hides the wait for each division.
template <int Width>
void factorise_packs(FactoriseBand const& given, auto columns, Vec<3> const& first, int across, Index count,
                     CpuSums& sums) {
    constexpr Index most_packs = 64;
    Index const at_once = across == 0 ? most_packs : 1;
    auto kernel = given;
    if (Width > 0)
        kernel.band.width = Width;
    Index const pitch = pack_width * kernel.band.pitches[across];
    for (Index done = 0; done < count; done += at_once) {
        FactoriseBand::Findings<Doubles> findings[most_packs];
        Index const packs = lesser(at_once, count - done);
        Index const start = dot(first, kernel.band.pitches) + done * pitch;
        for (Index place = 0; place < kernel.band.length; ++place)
            for (Index pack = 0; pack < packs; ++pack)
                kernel.eliminate(columns, start + pack * pitch, place, findings[pack]);
        for (Index pack = 0; pack < packs; ++pack)
            for (int lane = 0; lane < pack_width; ++lane)
                findings[pack].report(lane, sums);
    }
}

} // namespace

void sweep_rows(AssembleBand const& kernel, Box<3> const& box, CpuSums& sums) {
    auto const inner = intersection(box, clear_of_walls(kernel));
    if (inner.empty() || kernel.band.pitches[0] == 0)
        return sweep_rows<AssembleBand>(kernel, box, sums);
    for (Index k = inner.lo[2]; k < inner.hi[2]; ++k)
        for (Index j = inner.lo[1]; j < inner.hi[1]; ++j)
            assemble_row(kernel, j, k, {inner.lo[0], inner.hi[0], sums});
    for (auto const& rim : boxes_around(box, inner))
        sweep_rows<AssembleBand>(kernel, rim, sums);
}

void sweep_rows(FactoriseBand const& kernel, Box<3> const& box, CpuSums& sums) {
    int const across = kernel.band.axis == 0 ? 1 : 0;
    Index const packs = box.extents()[across] / pack_width;
    auto const factorise = [&](auto columns, Vec<3> const& first) {
        if (kernel.band.width == 1)
            factorise_packs<1>(kernel, columns, first, across, packs, sums);
        else
            factorise_packs<0>(kernel, columns, first, across, packs, sums);
    };
    for (Index k = box.lo[2]; k < box.hi[2]; ++k) {
        if (across == 1)
            factorise(StackedColumns{kernel.band.pitches[1]}, {0, box.lo[1], k});
        for (Index j = box.lo[1]; across == 0 && j < box.hi[1]; ++j)
            factorise(AdjacentColumns{}, {box.lo[0], j, k});
    }
    auto rest = box;
    rest.lo[across] += packs * pack_width;
    if (!rest.empty())
        sweep_rows<FactoriseBand>(kernel, rest, sums);
}

} // namespace suri::detail::solver
