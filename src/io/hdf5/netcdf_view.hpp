#pragma once

#include "library.hpp"

namespace suri::detail::hdf5 {

/// Gives the root of a frame the variables, dimensions and coordinates that NetCDF-4 readers such as xarray look for.
/// The variables are soft links, so no field is stored twice.
void add_netcdf_view(hid_t file, Contents const& frame);

} // namespace suri::detail::hdf5
