#include "solver.hpp"

#include <suri/stencil.hpp>

namespace st = suri::stencil;

std::string describe() {
    auto const field = st::make_field<float>(st::make_grid<suri::AccDefault>(st::Axis{.cells = 21}), "two");
    st::assign(field, 2);
    return std::string(suri::AccDefault::name) + " " + std::to_string(static_cast<int>(st::sum(field)));
}
