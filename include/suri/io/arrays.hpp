// Fields from and to other programs' arrays.
#pragma once

#include <suri/grid/field.hpp>
#include <suri/run/pass.hpp>

namespace suri {
namespace io {

struct ReadOptions {
    /// The path of an HDF5 dataset, or the name of a NetCDF variable. By default it is the one with the field's name,
    /// or else the only one that fits.
    std::string dataset{};
    /// Whether the array is indexed `[x, y, z]`, and not `[z, y, x]`. It is not needed if the file names its axes.
    bool x_first = false;
};

} // namespace io

namespace detail {

void read_array(FieldPart const& field, std::string const& path, io::ReadOptions const& options);
void write_npy(Kernels const& kernels, FieldPart const& field, std::string const& path);

} // namespace detail

namespace io {

/// Sets the field's region from an array of numbers in a `.npy`, HDF5 or NetCDF-4 file. All ranks call it, and each
/// reads its own part. If the file does not suit, they all throw and the field keeps its values.
template <stencil::FieldElement T, int N, Backend Acc, stencil::Location L>
void read_array(std::string const& path, stencil::Field<T, N, Acc, L> const& field, ReadOptions const& options = {}) {
    detail::read_array(detail::state_of(field), path, options);
}

/// Writes the field's region as an array that is indexed `[z, y, x]`. All ranks call it.
template <stencil::FieldElement T, int N, Backend Acc, stencil::Location L>
void write_npy(std::string const& path, stencil::Field<T, N, Acc, L> const& field) {
    detail::write_npy(detail::kernels_of<Acc>(), detail::state_of(field), path);
}

} // namespace io
} // namespace suri
