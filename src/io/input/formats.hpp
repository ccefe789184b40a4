// Opens the file formats that Suri reads.
#pragma once

#include "array_file.hpp"

#include <suri/io/arrays.hpp>

namespace suri::detail::input {

inline constexpr std::string_view npy_magic = "\x93NUMPY";

/// Opens a NetCDF or HDF5 file. It throws for any other file, and names the format if that is a common one.
std::unique_ptr<ArrayFile> open_array_file(std::string const& path);

/// Throws if the file is an early GMT or GEBCO grid, whose rows lie end to end in one dimension.
void refuse_old_gmt_grid(ArrayFile const& file, std::string const& path);

/// Returns the variable that the options name, or else the one with the field's name, or else the only one that fits.
std::unique_ptr<Variable> choose_variable(ArrayFile const& file, std::string const& file_name, FieldPart const& field,
                                          io::ReadOptions const& options, Warnings& warnings);

std::unique_ptr<Variable> open_npy(std::string const& path);

/// Uses `dimensions` if the layout gives no shape.
std::unique_ptr<Variable> open_raw(std::string const& path, io::RawLayout const& layout,
                                   std::vector<Variable::Dimension> dimensions);

/// This is defined only in a build with HDF5.
std::unique_ptr<ArrayFile> open_hdf5(std::string const& path);

/// Returns whether an HDF5 file is NetCDF-4 that libnetcdf reads correctly. libnetcdf invents dimensions for a dataset
/// that h5py has added, reads zeros for a virtual dataset's missing source, and leaves stale memory for some unwritten
/// values. This is defined only in a build with HDF5.
bool suits_libnetcdf(std::string const& path);

/// Returns null if libnetcdf cannot open the file, and sets `problem`. This is defined only in a build with libnetcdf.
std::unique_ptr<ArrayFile> open_netcdf(std::string const& path, std::string& problem);

/// Throws unless a classic NetCDF file holds all that its header claims.
void check_classic_size(std::string const& path);

} // namespace suri::detail::input
