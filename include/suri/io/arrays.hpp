// Fields from and to other programs' arrays.
#pragma once

#include <suri/grid/field.hpp>
#include <suri/run/kernels.hpp>

#include <bit>
#include <concepts>
#include <string>
#include <vector>

namespace suri {
namespace io {

/// A dimension of a file's array: its name, or its number as numpy counts axes, where -1 is the last.
struct FileDimension {
    FileDimension(char const* given) : name(given) {}
    FileDimension(std::string const& given) : name(given) {}
    template <std::integral Integer>
    FileDimension(Integer given) : number(static_cast<Index>(given)), is_numbered(true) {}

    std::string name{};
    Index number = 0;
    bool is_numbered = false;
};

/// One index of a dimension, as in xarray's `isel`: it counts in the file's order from 0, and -1 is the last.
struct Pick {
    template <std::integral Integer>
    Pick(FileDimension const& along, Integer given) : dimension(along), index(static_cast<Index>(given)) {}

    FileDimension dimension;
    Index index;
};

/// What interpolation does at a point beyond the file's coordinates.
enum class Outside : std::uint8_t { refuse, nan, nearest };

/// The contents of a file that holds bare numbers. Its size must be exactly what they add up to.
struct RawLayout {
    /// "float16", "float32", "float64", or "int8" to "int64" and "uint8" to "uint64".
    std::string type{};
    std::endian byte_order = std::endian::little;
    /// The last dimension is fastest. By default it is the shape that the field's region needs.
    std::vector<Index> shape{};
    /// What lies before and after the numbers, and is skipped.
    Index header_bytes = 0;
    Index trailer_bytes = 0;
};

struct ReadOptions {
    /// The path of an HDF5 dataset, or the name of a NetCDF variable. By default it is the data variable with the
    /// field's name, or else the only one that fits.
    std::string dataset{};
    /// Whether the array is indexed `[x, y, z]`, and not `[z, y, x]`. It is not needed if the file names its axes.
    bool x_first = false;
    /// Takes a slice of the array: `{{"time", 17}}`, or `{{0, 17}}`.
    std::vector<Pick> at{};
    /// The dimensions that run along the field's x, y and z, whatever the file says of them: `{"offset", "time"}`.
    std::vector<FileDimension> axes{};
    /// Whether to interpolate linearly from the file's coordinates to the positions of the field's points.
    bool interpolate = false;
    Outside outside = Outside::refuse;
    /// If it has a type, the file is raw binary.
    RawLayout raw{};
};

} // namespace io

namespace detail {

void read_array(FieldPart const& field, std::string const& path, io::ReadOptions const& options);
void write_npy(Kernels const& kernels, FieldPart const& field, std::string const& path);

} // namespace detail

namespace io {

/// Sets the field's region from an array of numbers in a NetCDF, HDF5, `.npy` or raw file. All ranks call it, and each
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
