#include <suri/grid/coordinates.hpp>
#include <suri/grid/storage.hpp>

#include <cmath>

namespace suri::detail {

Shared<ScalarState> make_scalar_state(Shared<GridState> const& grid, std::string_view name, double value) {
    auto const memory = allocate_zeroed(*grid, sizeof value, "scalar", name);
    Shared<ScalarState> const scalar(std::in_place, grid, std::string(name), memory,
                                     static_cast<double*>(memory->data()));
    write_scalar(*scalar, value);
    return scalar;
}

Shared<ScalarState> scalar_of(Shared<GridState> const& grid, GridScalar which, int number) {
    constexpr Index count = static_cast<int>(GridScalar::results) + max_reductions;
    if (!grid->scalars)
        grid->scalars = allocate_zeroed(*grid, count * 8, "scalar", "time");
    char const* const name = which == GridScalar::time      ? "time"
                             : which == GridScalar::results ? "result"
                                                            : "step start";
    return Shared<ScalarState>(std::in_place, grid, std::string(name), grid->scalars,
                               static_cast<double*>(grid->scalars->data()) + static_cast<int>(which) + number);
}

double read_scalar(ScalarState const& scalar) {
    double value = 0;
    copy_now(*scalar.grid, &value, scalar.data, sizeof value);
    return value;
}

void write_scalar(ScalarState const& scalar, double value) {
    copy_now(*scalar.grid, scalar.data, &value, sizeof value);
}

void set_clock(Shared<GridState> const& grid, double time, Index step) {
    if (!std::isfinite(time) || step < 0)
        fail({"set_clock: time ", time, " and step ", step, "; the time must be finite, and the step 0 or more"});
    write_scalar(*scalar_of(grid, GridScalar::time), time);
    grid->step = step;
}

} // namespace suri::detail
