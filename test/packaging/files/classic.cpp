// Reads a classic NetCDF file, which needs libnetcdf.
#include "../../io/input/classic_file.hpp"

#include <suri/io.hpp>

#include <cstdio>
#include <fstream>

int main() try {
    namespace st = suri::stencil;
    auto const field = st::make_field<float>(st::make_grid<suri::AccDefault>(st::Axis{.cells = 2}), "v");
    std::ofstream("classic.nc", std::ios::binary) << test::classic_file({0, 1}, {40, 2});
    suri::io::read_array("classic.nc", field);
    std::printf("%g\n", st::sum(field));
} catch (std::exception const& error) {
    std::puts(error.what());
}
