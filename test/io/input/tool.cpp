// Suri's side of writers.py.
#include <suri/io.hpp>

#include <cstdio>

namespace {

namespace io = suri::io;
namespace st = suri::stencil;

using Words = std::vector<std::string>;

/// convert FROM TO NX NY NZ DATASET ORDER
void convert(Words const& words) {
    auto const axis = [&](std::size_t i) { return st::Axis{.cells = std::stol(words.at(i))}; };
    auto const bed = st::make_field<double>(st::make_grid<suri::AccDefault>(axis(3), axis(4), axis(5)), "bed");
    io::read_array(words.at(1), bed, {.dataset = words.at(6), .x_first = words.at(7) == "x_first"});
    io::write_npy(words.at(2), bed);
}

} // namespace

int main(int argc, char** argv) try { convert(Words(argv + 1, argv + argc)); } catch (std::exception const& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
}
