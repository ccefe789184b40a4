// The formats that Suri reads.
#pragma once

#include "array_file.hpp"

#include <suri/io/arrays.hpp>

namespace suri::detail::input {

inline constexpr std::string_view npy_magic = "\x93NUMPY";

/// Opens a NetCDF or HDF5 file. It throws at any other, and names the format if it is a common one.
std::unique_ptr<ArrayFile> open_array_file(std::string const& path);

/// Throws if it is a grid of early GMT or GEBCO, whose rows lie end to end in one dimension.
void refuse_old_gmt_grid(ArrayFile const& file, std::string const& path);

std::unique_ptr<Variable> open_npy(std::string const& path);

/// `dimensions` serve if the layout gives no shape.
std::unique_ptr<Variable> open_raw(std::string const& path, io::RawLayout const& layout,
                                   std::vector<Variable::Dimension> dimensions);

/// Only in a build with HDF5.
std::unique_ptr<ArrayFile> open_hdf5(std::string const& path);

/// Whether an HDF5 file is NetCDF-4 that libnetcdf reads truly. It would give made-up dimensions to a dataset that h5py
/// has added, zeros for a virtual dataset's missing source, and stale memory for some unwritten values. Only in a build
/// with HDF5.
bool suits_libnetcdf(std::string const& path);

/// Null if libnetcdf cannot open the file, and `problem` then says why. Only in a build with libnetcdf.
std::unique_ptr<ArrayFile> open_netcdf(std::string const& path, std::string& problem);

/// Throws unless a classic NetCDF file holds all that its header claims.
void check_classic_size(std::string const& path);

} // namespace suri::detail::input
