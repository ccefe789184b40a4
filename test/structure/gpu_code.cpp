// Sweeps whose GPU code gpu_code.cmake reads.
#include "../../example/equations/ice.hpp"
#include "../../example/equations/mhd.hpp"

namespace st = suri::stencil;

template <class Tag>
struct Diffuse {
    SURI_FN constexpr void operator()(auto T, auto dt) const { next(T) = T + 0.5 * dt * laplace(T); }
};

template <class Tag, class T>
void diffuse(st::Field<T, 3, suri::AccDefault> const& field) {
    st::run(st::make_step(st::stage(Diffuse<Tag>{}, field, 0.1)));
}

template void diffuse<struct InFloat>(st::Field<float, 3, suri::AccDefault> const&);
template void diffuse<struct InDouble>(st::Field<double, 3, suri::AccDefault> const&);

struct OnPlane;

void relax(st::Field<double, 2, suri::AccDefault> const& field) {
    st::make_step(st::stage(Diffuse<OnPlane>{}, field, 0.1));
}

void solve(st::Grid<suri::AccDefault, 3> const& cube, st::Field<double, 2, suri::AccDefault> const& H,
           st::Grid<suri::AccDefault, 2> const& map) {
    mhd::make_step(mhd::make_state(cube), {}, 1);
    ice::make_step(map, H, H, st::make_scalar(map, "dt"), {}, 1, 1);
}
