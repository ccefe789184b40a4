// Allocates scalars, and copies them to and from the host.
#include <suri/grid/scalar.hpp>
#include <suri/grid/storage.hpp>

namespace suri::detail {

Shared<ScalarState> make_scalar_state(Shared<GridState> const& grid, std::string_view name, double value) {
    auto const memory = allocate_zeroed(*grid, sizeof value, "scalar", name);
    Shared<ScalarState> const scalar(std::in_place, grid, std::string(name), memory,
                                     static_cast<double*>(memory->data()));
    write_scalar(*scalar, value);
    scalar->provenance.note(*grid, Writer::set_up);
    return scalar;
}

Shared<ScalarState> scalar_of(Shared<GridState> const& grid, GridScalar which, int number) {
    constexpr Index count = static_cast<int>(GridScalar::results) + max_reductions;
    if (!grid->scalars)
        grid->scalars = allocate_zeroed(*grid, count * 8, "scalar", "time");
    constexpr char const* names[] = {"time", "time's residue", "step start", "result"};
    return Shared<ScalarState>(std::in_place, grid, std::string(names[static_cast<int>(which)]), grid->scalars,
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

} // namespace suri::detail
