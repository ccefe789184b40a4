// Lays out the bands, and moves columns between the ranks.
#include "banded.hpp"

#include <algorithm>
#include <cmath>

namespace suri::detail::solver {

Banded::Banded(Shared<Mesh> const& mesh, int axis, Index reach, unsigned varying, Executor* for_tables)
    : mesh_(mesh), whole_(mesh) {
    band_.axis = axis;
    band_.length = mesh->cells()[axis];
    band_.is_periodic = mesh->periodic()[axis] != 0;
    band_.width = lesser(band_.is_periodic ? 2 * reach : reach, band_.length - 1);
    if (mesh->grid->is_split(axis)) {
        auto across = mesh->cells();
        across[axis] = 1;
        whole_ = mesh->split_into(min(choose_parts(across, {}, mesh->grid->ranks->count, {}), across));
        gather_ = Redistribution(*whole_, *mesh);
        scatter_ = Redistribution(*mesh, *whole_);
        gathered_ = whole_->make_part("the columns of solve");
    }
    assembled_on_ = mesh_;
    factorised_on_ = whole_;
    if (for_tables != nullptr) {
        auto size = mesh->cells();
        for (int other = 0; other < 3; ++other)
            size[other] = other == axis || contains(varying, other) ? size[other] : 1;
        assembled_on_ = factorised_on_ = Shared<Mesh>(std::in_place, *for_tables, size, Vec<3>{}, Box<3>{{}, size});
    }
    assembled_band_ = band_ = allocate(*factorised_on_, factors_);
    if (assembled_on_ != factorised_on_)
        assembled_band_ = allocate(*assembled_on_, assembled_);
}

Band Banded::allocate(Mesh const& on, Diagonals& diagonals) const {
    auto band = band_;
    Index const count = 2 * band.width + 1;
    for (Index nth = 0; nth < count; ++nth)
        diagonals.parts.push_back(on.make_part("a band of solve"));
    diagonals.pointers = Table<Array>(*on.grid, count, [&](Index nth) {
        return diagonals.parts[static_cast<std::size_t>(std::clamp(nth, Index{0}, count - 1))].array();
    });
    band.diagonals = diagonals.pointers.data();
    band.pitches = diagonals.parts[0].array().pitches;
    for (int axis = 0; axis < 3; ++axis)
        band.pitches[axis] *= on.cells()[axis] > 1 ? 1 : 0;
    return band;
}

Box<3> Banded::first_layer(Box<3> box) const {
    box.hi[band_.axis] = box.empty() ? 0 : 1;
    return box;
}

std::vector<Array> Banded::varying_factors() const {
    std::vector<Array> arrays;
    for (auto const& part : factors_.parts)
        if (assembled_on_ == mesh_ && (!band_.is_symmetric || std::ssize(arrays) <= band_.width))
            arrays.push_back(part.array());
    return arrays;
}

Banded::Outcome Banded::factorise(Couplings const& couplings) {
    auto& executor = assembled_on_->executor;
    executor.run(AssembleBand{{}, assembled_band_, couplings}, assembled_on_->own());
    auto const faults = executor.take_sums();
    is_exact = faults[AssembleBand::inexact] == 0;
    if (faults[AssembleBand::non_finite] > 0)
        return Outcome::not_finite;
    for (std::size_t nth = 0; nth < assembled_.parts.size(); ++nth)
        gather_(factors_.parts[nth], assembled_.parts[nth]);
    executor.run(FactoriseBand{{}, band_}, first_layer(factorised_on_->own()));
    auto const sums = executor.take_sums();
    band_.is_symmetric = sums[FactoriseBand::asymmetric] == 0;
    condition = std::pow(sums[FactoriseBand::conditions], 1.0 / FactoriseBand::power);
    return sums[FactoriseBand::vanished] > 0 ? Outcome::singular : Outcome::factorised;
}

void Banded::apply(Part const& z, Part const& b, bool is_transposed) {
    if (has_whole_columns())
        return mesh_->executor.run(substitution(z.array(), b.array(), is_transposed), first_layer(mesh_->own()));
    gather_(gathered_, b);
    whole_->executor.run(substitution(gathered_.array(), gathered_.array(), is_transposed), first_layer(whole_->own()));
    scatter_(z, gathered_);
}

} // namespace suri::detail::solver
