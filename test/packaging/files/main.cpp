// Passes a field through a .npy file, which needs no library, and then through a checkpoint, which needs HDF5.
#include <suri/io.hpp>

#include <cstdio>

int main() try {
    namespace st = suri::stencil;
    auto const field = st::make_field<float>(st::make_grid<suri::AccDefault>(st::Axis{.cells = 21}), "two");
    st::assign(field, 2);
    suri::io::write_npy("two.npy", field);
    st::assign(field, 0);
    suri::io::read_array("two.npy", field);
    std::printf("%g ", st::sum(field));
    suri::io::save("two.h5", field);
    st::assign(field, 0);
    suri::io::load("two.h5", field);
    std::printf("%g\n", st::sum(field));
} catch (std::exception const& error) {
    std::puts(error.what());
}
