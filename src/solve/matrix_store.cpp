// Allocates a matrix, and tabulates where its rows lie.
#include "matrix_store.hpp"

#include <algorithm>

namespace suri::detail::solver {

MatrixStore::MatrixStore(Shared<Mesh> const& mesh, LevelCells const& cells, Executor* for_tables, bool has_pivots)
    : storage_(mesh), is_table_(for_tables != nullptr) {
    if (is_table_) {
        Vec<3> const size{cells[0].count(), std::ranges::max(cells[1].classes) + 1,
                          std::ranges::max(cells[2].classes) + 1};
        storage_ = Shared<Mesh>(std::in_place, *for_tables, size, Vec<3>(mesh->periodic()[0], 0, 0), Box<3>{{}, size});
    }
    matrix.cells = mesh->cells();
    matrix.periodic = mesh->periodic();
    matrix.dimensions = mesh->grid->dimensions;
    auto const make_array = [&] { return arrays_.emplace_back(storage_->make_part("a matrix of solve")).array().data; };
    for (int axis = 0; axis < matrix.dimensions; ++axis)
        for (auto*& side : matrix.conductances[axis])
            side = make_array();
    matrix.mass = make_array();
    matrix.diagonal = make_array();
    matrix.inverse = make_array();
    matrix.pivot = has_pivots ? make_array() : nullptr;
    matrix.pitches = is_table_ ? Vec<3>{} : arrays_[0].array().pitches;

    for (int axis = 1; axis < 3; ++axis) {
        auto const& classes = cells[static_cast<std::size_t>(axis)].classes;
        Index const pitch = arrays_[0].array().pitches[axis];
        // The row below a table's first holds zeros, and serves for all that lies beyond a wall.
        auto const offset_of = [&](Index i) {
            if (!is_table_)
                return i * pitch;
            if (i = mesh->grid->geometry[axis].wrapped(i); i >= 0 && i < std::ssize(classes))
                return classes[static_cast<std::size_t>(i)] * pitch;
            return axis < storage_->grid->dimensions ? -pitch : 0;
        };
        std::vector<Index> firsts;
        for (Index i = 0; Index const its_class : classes) {
            if (its_class == std::ssize(firsts))
                firsts.push_back(i);
            ++i;
        }
        auto const representative = [&](Index stored) {
            return is_table_ ? firsts[static_cast<std::size_t>(std::clamp(stored, Index{0}, std::ssize(firsts) - 1))]
                             : stored;
        };
        rows_[axis - 1] = Table<Index>(*mesh->grid, matrix.cells[axis], offset_of);
        representatives_[axis - 1] = Table<Index>(*mesh->grid, storage_->cells()[axis], representative);
        matrix.rows[axis - 1] = rows_[axis - 1].data();
        matrix.representatives[axis - 1] = representatives_[axis - 1].data();
    }
}

void MatrixStore::finish() {
    exchange(deep_halo);
    matrix.has_uniform_rows = is_table_ && !storage_->executor.is_gpu() && matrix.cells[0] > 2;
    auto const rows = storage_->cells();
    for (Index number = 0; number < rows[1] * rows[2] && matrix.has_uniform_rows; ++number) {
        auto const start = matrix.point_at({0, number % rows[1], number / rows[1]});
        for (int axis = 0; axis < matrix.dimensions; ++axis) {
            for (int side = 0; side < 2; ++side) {
                double const* const row = matrix.conductances[axis][side] + matrix[start];
                for (Index i = 0; i < rows[0]; ++i)
                    matrix.has_uniform_rows &= row[i] == row[1] || (axis == 0 && matrix.is_wall({i, 0, 0}, 0, side));
            }
        }
    }
}

void MatrixStore::take_from(MatrixStore const& other, Redistribution const& move) {
    for (std::size_t nth = 0; nth < arrays_.size(); ++nth)
        move(arrays_[nth], other.arrays_[nth]);
    finish();
}

} // namespace suri::detail::solver
