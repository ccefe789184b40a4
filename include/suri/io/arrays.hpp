// Reads fields from other programs' arrays, and writes them as numpy arrays.
#pragma once

#include <suri/grid/field.hpp>
#include <suri/run/kernels.hpp>

#include <bit>
#include <concepts>
#include <string>
#include <vector>

namespace suri {
namespace io {

/// Identifies a dimension of a file's array by its name or its number. Numbers count as in numpy, so -1 is the last.
struct FileDimension {
    FileDimension(char const* given) : name(given) {}
    FileDimension(std::string const& given) : name(given) {}
    template <std::integral Integer>
    FileDimension(Integer given) : number(static_cast<Index>(given)), is_numbered(true) {}

    std::string name{};
    Index number = 0;
    bool is_numbered = false;
};

/// Selects one index of a dimension, like xarray's `isel`. It counts from 0 in the file's order, and -1 is the last.
struct Pick {
    template <std::integral Integer>
    Pick(FileDimension const& along, Integer given) : dimension(along), index(static_cast<Index>(given)) {}

    FileDimension dimension;
    Index index;
};

/// Says what interpolation does at a point beyond the file's coordinates.
enum class Outside : std::uint8_t { refuse, nan, nearest };

/// Describes a file that holds bare numbers. The file's size must be exactly what these members add up to.
struct RawLayout {
    /// The type is "float16", "float32", "float64", "int8" to "int64", or "uint8" to "uint64".
    std::string type{};
    std::endian byte_order = std::endian::little;
    /// The last dimension is fastest. By default it is the shape that the field's region needs.
    std::vector<Index> shape{};
    /// These bytes before and after the numbers are skipped.
    Index header_bytes = 0;
    Index trailer_bytes = 0;
};

struct ReadOptions {
    /// Gives the path of an HDF5 dataset, or the name of a NetCDF variable. The default is the data variable with the
    /// field's name, or else the only one that fits.
    std::string dataset{};
    /// If set, the array is indexed `[x, y, z]` instead of `[z, y, x]`. A file that names its axes does not need this.
    bool x_first = false;
    /// Takes a slice of the array: `{{"time", 17}}`, or `{{0, 17}}`.
    std::vector<Pick> at{};
    /// Names the dimensions that run along x, y and z, as in `{"offset", "time"}`. It overrides what the file says.
    std::vector<FileDimension> axes{};
    /// If set, values are interpolated linearly from the file's coordinates to the positions of the field's points.
    bool interpolate = false;
    Outside outside = Outside::refuse;
    /// If this layout has a type, the file is read as raw binary.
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
