#include <suri/stencil.hpp>

#include <cstdio>

namespace st = suri::stencil;

int main() { // NOLINT(bugprone-exception-escape): that fails the test
    auto const grid = st::make_grid<suri::AccSerial>(st::Axis{.cells = 64, .length = 2, .origin = -1});
    auto const T = st::make_field<double>(grid, "T");
    st::assign(T, [](double x) { return x; });
    double const least = st::min(T);
    double const greatest = st::max(T);
    if (st::is_root())
        std::printf("%d ranks: %g to %g\n", st::rank_count(), least, greatest);
}
