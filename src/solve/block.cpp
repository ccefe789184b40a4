// Turns the derivatives of a residual into a band or a multigrid hierarchy.
#include "block.hpp"

#include <suri/grid/metric_field.hpp>

#include <algorithm>
#include <cmath>

namespace suri::detail::solver {
namespace {

constexpr Index uncoupled = 1000; ///< This is the weakness of an axis that has no coupling.

Vec<3> periodic_axes_of(GridState const& grid, Box<3> const& region) {
    Vec<3> periodic;
    for (int axis = 0; axis < 3; ++axis)
        periodic[axis] = grid.axes[axis].periodic && region.extents()[axis] == grid.axes[axis].cells ? 1 : 0;
    return periodic;
}

} // namespace

Block::Block(Executor& executor, Executor& for_tables, FieldPart const& its_unknown,
             Shared<FieldState> const& its_residual, std::vector<autodiff::Coefficient> const& coefficients)
    : for_tables_(for_tables), region_(its_unknown.region), coefficients_(coefficients) {
    auto const& grid = *its_unknown->grid;
    auto const own = intersection(region_, its_unknown->held());
    mesh = Shared<Mesh>(std::in_place, executor, region_.extents(), periodic_axes_of(grid, region_),
                        moved_by(own, 0 - region_.lo));
    unknown = part_of(its_unknown);
    residual = part_of(its_residual);

    for (auto const& coefficient : coefficients) {
        reach_ = max(reach_, max(coefficient.offset, 0 - coefficient.offset));
        varying_ |= coefficient.axes;
        is_replicated_ &= !spans_all(coefficient.values->location);
    }
    for (int coupled = 0, axis = 0; axis < 3; ++axis) {
        if (reach_[axis] > 0 && mesh->cells()[axis] > 1)
            band_axis_ = ++coupled == 1 ? axis : -1;
        reach_[axis] = reach_[axis] > 0 ? greater(reach_[axis], its_unknown->fitted_points()[axis] - 1) : 0;
    }

    auto const volume_at = [&](int axis, Index i) {
        Metric const measure{MetricKind::measure, axis, staggered(its_unknown->location, axis)};
        bool const is_plain = !grid.is_stretched(axis) && !its_unknown->has_wall_faces(axis);
        return is_plain || !spans(its_unknown->location, axis)
                   ? 1
                   : metric_at(grid, measure, region_.lo[axis] + mesh->inside(axis, i));
    };
    ones_ = AxisTables(*mesh->grid, [](int, Index) { return 1; });
    volumes_ = AxisTables(*mesh->grid, volume_at);
    inverse_volumes_ = AxisTables(*mesh->grid, [&](int axis, Index i) { return 1 / volume_at(axis, i); });
    widths_ = AxisTables(*mesh->grid, [&](int axis, Index i) { return width_at(axis, mesh->inside(axis, i)); });
}

/// The width is relative to the axis's mean.
double Block::width_at(int axis, Index i) const {
    auto const& field = *unknown.field;
    auto const& geometry = field.grid->geometry[axis];
    return field.grid->is_stretched(axis)
               ? geometry.width(region_.lo[axis] + i, staggered(field.location, axis)) / geometry.spacing
               : 1;
}

Part Block::make_plain_part(std::string_view name) const {
    auto const field = field_like(*residual.field, name);
    lay_out(*field);
    return part_of(field);
}

Couplings Block::couplings() {
    auto const& field = *unknown.field;
    std::vector<Entry> entries;
    entries.reserve(coefficients_.size());
    for (auto const& coefficient : coefficients_)
        entries.push_back({Part{coefficient.values}.array(), coefficient.offset});
    entries_ = copy_to_device(*mesh->grid, entries, "the derivatives of", field.name);
    Couplings made{static_cast<Entry const*>(entries_->data()),
                   static_cast<int>(entries.size()),
                   {},
                   region_,
                   periodic_axes_of(*field.grid, region_)};
    for (int axis = 0; axis < 3; ++axis) {
        made.axes[axis] = global_axis(field, axis);
        if (auto const& weights = field.wall_weights[axis]; weights && weights->on_device)
            made.axes[axis].weights = static_cast<double const*>(weights->on_device->data());
    }
    return made;
}

Banded::Outcome Block::factorise() {
    if (!banded)
        banded = Shared<Banded>(std::in_place, mesh, band_axis_, reach_[band_axis_], varying_,
                                is_replicated_ ? &for_tables_ : nullptr);
    sign = -1;
    is_weighted_ = false;
    traits = {};
    return banded->factorise(couplings());
}

LevelCells Block::finest_cells() const {
    LevelCells cells;
    for (int axis = 0; auto& along : cells) {
        Index const count = mesh->cells()[axis];
        along.periodic = mesh->periodic()[axis] != 0;
        bool const varies = contains(varying_, axis) || unknown.field->grid->is_stretched(axis);
        // A wall changes the rows that reach it, and then `Detach` and `Complete` each change one more.
        Index const margin = varies ? count : along.periodic ? 0 : reach_[axis] + 3;
        double const scale =
            weakness_[axis] == uncoupled ? HUGE_VAL : std::exp2(static_cast<double>(weakness_[axis]) / 4);
        for (Index i = 0, next_class = 0; i < count; ++i) {
            along.widths.push_back(width_at(axis, i) * scale);
            next_class += i > 0 && (i <= margin || i >= count - margin) ? 1 : 0;
            along.classes.push_back(next_class);
        }
        ++axis;
    }
    return cells;
}

Executor* Block::tables_for_matrix() const {
    auto const cells = finest_cells();
    Index const rows = (cells[1].classes.back() + 1) * (cells[2].classes.back() + 1);
    return is_replicated_ && 2 * rows <= cells[1].count() * cells[2].count() ? &for_tables_ : nullptr;
}

void Block::assemble_once() {
    auto const given = couplings();
    auto sums = store_->build(Assemble{{}, matrix(), given, sign, weights()});
    // A tie goes to the positive sign, so that the result does not depend on the solve before.
    if (double const votes = sums[Assemble::votes]; votes < 0 || (votes == 0 && sign < 0)) {
        sign = -sign;
        sums = store_->build(Assemble{{}, matrix(), given, sign, weights()});
    }
    traits = {.is_finite = sums[Assemble::non_finite] == 0,
              .is_exact = sums[Assemble::inexact] == 0,
              .has_isolated_rows = sums[Assemble::isolated] > 0,
              .has_empty_rows = sums[Assemble::empty] > 0,
              .has_only_empty_rows = sums[Assemble::empty] == static_cast<double>(store_->stored_points())};
    store_->exchange(1);
    bool leaks = sums[Assemble::leaking] > 0;
    if (traits.has_isolated_rows) {
        leaks |= store_->build(Detach{{}, matrix()})[0] > 0;
        store_->exchange(1);
    }
    traits.is_singular = !leaks && sums[Assemble::isolated] < static_cast<double>(store_->stored_points());
}

void Block::assemble() {
    if (!store_) {
        store_ = Shared<MatrixStore>(std::in_place, mesh, finest_cells(), tables_for_matrix(), true);
        sign = -1; // Most residuals begin with a Laplacian.
    }
    is_weighted_ = true;
    assemble_once();
    auto const sums = store_->build(Survey{{}, matrix(), weights(), widths_});
    // The user has already multiplied by the cell's volume.
    if (sums[Survey::asymmetric] > 0 && sums[Survey::asymmetric_unweighted] == 0) {
        is_weighted_ = false;
        assemble_once();
    }
    traits.is_symmetric = sums[Survey::asymmetric] == 0 || !is_weighted_;

    auto const shares = sums.begin() + Survey::shares;
    double const greatest = *std::max_element(shares, shares + 3);
    for (int axis = 0; axis < 3 && traits.is_finite; ++axis)
        weakness_[axis] =
            shares[axis] > 0 ? lesser(std::lround(2 * std::log2(greatest / shares[axis])), uncoupled - 1) : uncoupled;
}

void Block::complete(bool is_symmetric, bool wants_multigrid) {
    store_->build(Complete{{}, matrix(), is_symmetric});
    store_->finish();
    auto const sum_of = [&](Weights const& terms) {
        mesh->add(SumActive{{}, {}, matrix(), terms});
        return mesh->executor.take_sums()[0];
    };
    if (traits.is_singular) {
        traits.active_points = sum_of(ones());
        traits.active_weight = sum_of(weights());
    }
    if (!wants_multigrid)
        return;
    if (!multigrid || planned_weakness_ != weakness_) {
        multigrid = {};
        multigrid = Shared<Multigrid>(std::in_place, mesh, store_, finest_cells(), tables_for_matrix());
        planned_weakness_ = weakness_;
    }
    multigrid->update();
}

} // namespace suri::detail::solver
